package v1alpha1

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
	clusterv1 "github.com/statehook/statehook/api/v1alpha1"
)

// sidecarAdvice says what to write in place of each refused field, by its path.
var sidecarAdvice = map[string]string{
	"spec.instanceSidecarConfiguration.additionalContainerArgs": "remove it: there is no sidecar",
	"spec.instanceSidecarConfiguration.logLevel":                "remove it: the archive client has one level",
	"spec.instanceSidecarConfiguration.resources": "add them to the Cluster's resources: " +
		"the archive client runs in PostgreSQL's container",
	"spec.instanceSidecarConfiguration.retentionPolicyIntervalSeconds": "remove it: " +
		"the policy is applied after each Backup",
}

// Validate implements [api.Parent].
func (o *ObjectStore) Validate() field.ErrorList {
	path := field.NewPath("spec")
	store := &o.Spec.Configuration
	storePath := path.Child("configuration")
	return slices.Concat(
		store.ValidateAt(storePath),
		store.ValidateReferencesAt(storePath),
		valid.If(store.ServerName == "", storePath.Child("serverName"), store.ServerName,
			"write serverName into the parameters of the Cluster's plugin"),
		clusterv1.ValidateRetentionPolicy(path.Child("retentionPolicy"), o.Spec.RetentionPolicy),
		o.Spec.InstanceSidecarConfiguration.validate(path.Child("instanceSidecarConfiguration")))
}

// ExplainField implements [api.FieldExplainer].
func (*ObjectStore) ExplainField(path string) string {
	below, isInStore := strings.CutPrefix(path, "spec.configuration.")
	if !isInStore {
		return ""
	}
	return new(clusterv1.Cluster).ExplainField("spec.backup.barmanObjectStore." + below)
}

func (s *SidecarConfiguration) validate(path *field.Path) field.ErrorList {
	refused := api.ValidateRefused(*s, path)
	if len(s.AdditionalContainerArgs) > 0 {
		refused = append(refused, field.Forbidden(path.Child("additionalContainerArgs"), ""))
	}
	for _, err := range refused {
		err.Detail = "statehook does not support this field of CloudNativePG's; " + sidecarAdvice[err.Field]
	}
	return slices.Concat(refused,
		clusterv1.ValidateEnv(path.Child("env"), s.Env),
		valid.Each(path.Child("env"), s.Env, refuseConfigMap))
}

// refuseConfigMap is needed because a Cluster watches only the ConfigMaps that its own spec names.
func refuseConfigMap(path *field.Path, variable corev1.EnvVar) field.ErrorList {
	isFromConfigMap := variable.ValueFrom != nil && variable.ValueFrom.ConfigMapKeyRef != nil
	return valid.If(!isFromConfigMap, path.Child("valueFrom", "configMapKeyRef"), valid.Omitted,
		"write this variable into the Cluster's spec.env")
}
