package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	clusterv1 "github.com/statehook/statehook/api/v1alpha1"
)

// ObjectStore describes an archive, which Clusters of its namespace name in spec.plugins or in
// spec.externalClusters. It has no status: each Cluster reports what is wrong with an ObjectStore that it needs.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:printcolumn:name=Destination,type=string,JSONPath=`.spec.configuration.destinationPath`
// +kubebuilder:printcolumn:name=Retention,type=string,JSONPath=`.spec.retentionPolicy`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ObjectStore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the archive.
	Spec ObjectStoreSpec `json:"spec"`
}

// ObjectStoreSpec describes an archive. Its fields have the same names as those of CloudNativePG's Barman Cloud plugin.
type ObjectStoreSpec struct {
	// Configuration says where the archive is, and how to log in to it. It has no serverName: that is a parameter of
	// each Cluster's plugin.
	// +kubebuilder:validation:XValidation:rule="!has(self.serverName)",fieldPath=".serverName",message="write serverName into the parameters of the Cluster's plugin"
	Configuration clusterv1.ObjectStore `json:"configuration"`
	// RetentionPolicy is the backup.retentionPolicy of each Cluster that archives here, such as 30d, 4w or 6m.
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]*[dwm]$`
	// +optional
	RetentionPolicy string `json:"retentionPolicy,omitempty"`
	// InstanceSidecarConfiguration has settings for the archive client. statehook runs that in PostgreSQL's container,
	// and has no sidecar.
	// +optional
	InstanceSidecarConfiguration SidecarConfiguration `json:"instanceSidecarConfiguration,omitzero"`
}

// SidecarConfiguration has what the Barman Cloud plugin gives to its sidecar. The CRD names the refused fields, so that
// the API server does not drop them silently.
type SidecarConfiguration struct {
	// Env is added to spec.env of each Cluster that archives here, so a change restarts its instances. A Cluster that
	// only recovers from here gives it to the recovery's Job. It replaces a variable of the same name. A
	// configMapKeyRef is refused.
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty"`
	// Resources is a field of the plugin that statehook refuses. Add them to the Cluster's resources.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; add them to the Cluster's resources: the archive client runs in PostgreSQL's container"
	Resources *api.Refused `json:"resources,omitempty"`
	// RetentionPolicyIntervalSeconds is a field of the plugin that statehook refuses. The policy is applied after each
	// Backup.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=integer
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; remove it: the policy is applied after each Backup"
	RetentionPolicyIntervalSeconds *api.Refused `json:"retentionPolicyIntervalSeconds,omitempty"`
	// LogLevel is a field of the plugin that statehook refuses. The archive client has one level.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; remove it: the archive client has one level"
	LogLevel *api.Refused `json:"logLevel,omitempty"`
	// AdditionalContainerArgs is a field of the plugin that statehook refuses. There is no sidecar to take them.
	// +optional
	// +kubebuilder:validation:XValidation:rule="size(self) == 0",message="statehook does not support this field of CloudNativePG's; remove it: there is no sidecar"
	AdditionalContainerArgs []string `json:"additionalContainerArgs,omitempty"`
}

// Default implements [api.Parent]. An ObjectStore has no defaults of its own.
func (*ObjectStore) Default() {}
