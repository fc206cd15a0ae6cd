package v1alpha1

import (
	"cmp"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// Subscription is a subscription in one of a Cluster's databases.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name=Subscription,type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Subscription struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what is subscribed to, and where.
	Spec SubscriptionSpec `json:"spec"`
	// Status says whether the subscription replicates.
	// +optional
	Status LogicalStatus `json:"status,omitzero"`
}

// SubscriptionSpec says what is subscribed to, and where.
type SubscriptionSpec struct {
	LogicalObject `json:",inline"`

	// ExternalClusterName names the publisher, which is an entry of the Cluster's spec.externalClusters.
	ExternalClusterName string `json:"externalClusterName"`
	// PublicationName is the name of the publication in the publisher's PostgreSQL.
	PublicationName string `json:"publicationName"`
	// PublicationDBName is the publisher's database. The default is the external cluster's parameter dbname.
	// +optional
	PublicationDBName string `json:"publicationDBName,omitempty"`
	// Parameters are those of the WITH clause of CREATE SUBSCRIPTION, such as copy_data, slot_name and streaming.
	// One that is removed goes back to PostgreSQL's default.
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`
	// ReclaimPolicy says what becomes of the subscription when this object is deleted. With retain, the default, it
	// goes on. With delete, it is dropped, along with its slot on the publisher. The tables keep their rows.
	// +kubebuilder:default=retain
	// +kubebuilder:validation:Enum=retain;delete
	// +optional
	ReclaimPolicy string `json:"subscriptionReclaimPolicy,omitempty"`
}

// Slot is the name of the subscription's replication slot on the publisher.
func (s *SubscriptionSpec) Slot() string { return cmp.Or(s.Parameters["slot_name"], s.Name) }

// Default implements [api.Parent].
func (s *Subscription) Default() {
	s.Spec.ReclaimPolicy = cmp.Or(s.Spec.ReclaimPolicy, ReclaimRetain)
}

// Validate implements [api.Parent].
func (s *Subscription) Validate() field.ErrorList {
	return slices.Concat(validateLogicalMetadata(&s.ObjectMeta, s.Spec.Name), s.Spec.Validate())
}

var logicalSlotName = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)

// Validate names every field of a defaulted spec that cannot work.
func (s *SubscriptionSpec) Validate() field.ErrorList {
	path := field.NewPath("spec")
	_, namesSlot := s.Parameters["slot_name"]
	connects, isDeclared := ParseBoolean(s.Parameters["connect"])
	createsSlot, _ := ParseBoolean(s.Parameters["create_slot"])
	return slices.Concat(
		s.validate(path),
		valid.If(connects || !isDeclared || !createsSlot, path.Child("parameters").Key("create_slot"),
			s.Parameters["create_slot"], "cannot be true while connect is false"),
		valid.If(namesSlot || s.Name == "" || logicalSlotName.MatchString(s.Name), path.Child("name"), s.Name,
			"also names the slot, so it may have only a-z, 0-9 and _, unless you set the parameter slot_name"),
		valid.Matching(path.Child("externalClusterName"), s.ExternalClusterName, serverNamePattern),
		validateRequiredSQLName(path.Child("publicationName"), s.PublicationName),
		validateSQLName(path.Child("publicationDBName"), s.PublicationDBName),
		validateLogicalParameters(path.Child("parameters"), s.Parameters, subscriptionParameters),
		valid.OneOf(path.Child("subscriptionReclaimPolicy"), s.ReclaimPolicy, ReclaimRetain, ReclaimDelete))
}
