package v1alpha1

import "github.com/statehook/statehook/api"

// UnsupportedFields are fields of CloudNativePG that must not be dropped silently, because the manifest would then do
// something quite different. The CRD gives each the type that it has in CloudNativePG, so that kubectl shows the advice
// and not a mismatch of types.
type UnsupportedFields struct {
	// Certificates is a field of CloudNativePG that statehook refuses. The certificates always come from the Cluster's
	// own CA.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; remove it, and have clients trust ca.crt of the Secret NAME-ca"
	Certificates *api.Refused `json:"certificates,omitempty"`
	// ImageCatalogRef is a field of CloudNativePG that statehook refuses. Use imageName.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; write imageName"
	ImageCatalogRef *api.Refused `json:"imageCatalogRef,omitempty"`
	// Managed is a field of CloudNativePG that statehook refuses. To get a login, create a Database. Create further
	// Services yourself.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; make a Database for each login, and Services of your own"
	Managed *api.Refused `json:"managed,omitempty"`
	// MaxSyncReplicas is a field of CloudNativePG that statehook refuses. Use postgresql.synchronous.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=integer
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; write postgresql.synchronous"
	MaxSyncReplicas *api.Refused `json:"maxSyncReplicas,omitempty"`
	// MinSyncReplicas is a field of CloudNativePG that statehook refuses. Use postgresql.synchronous.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=integer
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; write postgresql.synchronous"
	MinSyncReplicas *api.Refused `json:"minSyncReplicas,omitempty"`
	// Monitoring is a field of CloudNativePG that statehook refuses. The Pods export no metrics.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; remove it: the Pods export no metrics"
	Monitoring *api.Refused `json:"monitoring,omitempty"`
	// Plugins has no effect.
	//
	// Deprecated: Use [ClusterSpec.PluginConfigurations].
	Plugins *api.Refused `json:"-"`
	// Replica is a field of CloudNativePG that statehook refuses. A Cluster cannot be a replica of another one.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:XValidation:rule="false",message="statehook does not support this field of CloudNativePG's; write bootstrap.pg_basebackup for a single copy"
	Replica *api.Refused `json:"replica,omitempty"`
}
