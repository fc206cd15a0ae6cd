package v1alpha1

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// The reclaim policies of a DatabaseRole, a Publication and a Subscription.
const (
	ReclaimRetain = "retain"
	ReclaimDelete = "delete"
)

// LogicalAdoptAnnotation on a Publication or a Subscription hands it the object of that name which exists in
// PostgreSQL without its ownership mark. Its value repeats spec.name.
const LogicalAdoptAnnotation = api.KeyPrefix + "adopt"

// maxLogicalName leaves room for the ending of the request's name.
const maxLogicalName = 230

// LogicalObject says where a publication or a subscription is. None of its fields can change.
type LogicalObject struct {
	// Cluster names the Cluster, in the same namespace. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.cluster cannot change"
	Cluster api.LocalRef `json:"cluster"`
	// DBName names the database in that Cluster. It cannot change.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.dbname cannot change"
	DBName string `json:"dbname"`
	// Name is the name in PostgreSQL. It cannot change.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.name cannot change"
	Name string `json:"name"`
}

// LogicalStatus is the status of a Publication or of a Subscription.
type LogicalStatus struct {
	api.Status `json:",inline"`

	// Applied is true if PostgreSQL has the object as declared. Only Ready says whether a subscription replicates.
	// +optional
	Applied *bool `json:"applied,omitempty"`
	// Message says why applied is false.
	// +optional
	Message string `json:"message,omitempty"`
}

func (o *LogicalObject) validate(path *field.Path) field.ErrorList {
	return slices.Concat(
		valid.Name(path.Child("cluster", "name"), o.Cluster.Name),
		validateRequiredSQLName(path.Child("dbname"), o.DBName),
		validateRequiredSQLName(path.Child("name"), o.Name))
}

func validateLogicalMetadata(metadata *metav1.ObjectMeta, name string) field.ErrorList {
	path := field.NewPath("metadata")
	adopted, adopts := metadata.Annotations[LogicalAdoptAnnotation]
	return slices.Concat(
		valid.MaxLength(path.Child("name"), metadata.Name, maxLogicalName),
		valid.If(!adopts || adopted == name, path.Child("annotations").Key(LogicalAdoptAnnotation), adopted,
			"must repeat spec.name"))
}

// ParseBoolean reads a parameter's value as PostgreSQL does in a WITH clause.
func ParseBoolean(text string) (value, isBoolean bool) {
	switch strings.ToLower(text) {
	case "true", "on", "1":
		return true, true
	case "false", "off", "0":
		return false, true
	}
	return false, false
}

// parameterCheck names what is wrong with the value of a parameter.
type parameterCheck func(path *field.Path, value string) field.ErrorList

var publicationParameters = map[string]parameterCheck{
	"publish":                    validateOperations,
	"publish_via_partition_root": booleanOr(),
	"publish_generated_columns":  wordOf("none", "stored"),
}

var subscriptionParameters = map[string]parameterCheck{
	"binary":             booleanOr(),
	"connect":            booleanOr(),
	"copy_data":          booleanOr(),
	"create_slot":        booleanOr(),
	"disable_on_error":   booleanOr(),
	"enabled":            booleanOr(),
	"failover":           booleanOr(),
	"origin":             wordOf("any", "none"),
	"password_required":  booleanOr(),
	"run_as_owner":       booleanOr(),
	"slot_name":          validateSubscriptionSlot,
	"streaming":          booleanOr("parallel"),
	"synchronous_commit": booleanOr("local", "remote_write", "remote_apply"),
	"two_phase":          booleanOr(),
}

func validateLogicalParameters(
	path *field.Path, parameters map[string]string, checks map[string]parameterCheck,
) (errs field.ErrorList) {
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		check, isKnown := checks[name]
		if !isKnown {
			errs = append(errs, field.NotSupported(path, name, slices.Sorted(maps.Keys(checks))))
			continue
		}
		errs = append(errs, check(path.Key(name), parameters[name])...)
	}
	return errs
}

func booleanOr(words ...string) parameterCheck {
	return func(path *field.Path, value string) field.ErrorList {
		if _, isBoolean := ParseBoolean(value); isBoolean {
			return nil
		}
		return wordOf(append([]string{"true", "false"}, words...)...)(path, value)
	}
}

func wordOf(words ...string) parameterCheck {
	return func(path *field.Path, value string) field.ErrorList {
		return valid.OneOf(path, strings.ToLower(value), words...)
	}
}

// validateOperations accepts an empty list, which publishes nothing after the first copy.
func validateOperations(path *field.Path, list string) (errs field.ErrorList) {
	if strings.TrimSpace(list) == "" {
		return nil
	}
	for operation := range strings.SplitSeq(list, ",") {
		errs = append(errs, wordOf("insert", "update", "delete", "truncate")(path, strings.TrimSpace(operation))...)
	}
	return errs
}

func validateSubscriptionSlot(path *field.Path, name string) field.ErrorList {
	if strings.EqualFold(name, "none") {
		return valid.Invalid(path, name, "must name a slot, because a subscription without one cannot replicate")
	}
	return valid.Matching(path, name, logicalSlotName)
}
