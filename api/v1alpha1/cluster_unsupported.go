package v1alpha1

import "github.com/statehook/statehook/api"

// UnsupportedFields are fields of CloudNativePG that must not be dropped silently, because the manifest would then do
// something quite different. The CRD gives each the type that it has in CloudNativePG, so that kubectl shows the advice
// and not a mismatch of types.
type UnsupportedFields struct {
	// Certificates has no effect.
	//
	// Deprecated: Use [ClusterSpec.OwnCertificates].
	Certificates *api.Refused `json:"-"`
	// ImageCatalogRef has no effect.
	//
	// Deprecated: Use [ClusterSpec.ImageCatalog].
	ImageCatalogRef *api.Refused `json:"-"`
	// Managed has no effect.
	//
	// Deprecated: Use [ClusterSpec.ManagedObjects].
	Managed *api.Refused `json:"-"`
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
	// Monitoring has no effect.
	//
	// Deprecated: Use [ClusterSpec.Metrics].
	Monitoring *api.Refused `json:"-"`
	// Plugins has no effect.
	//
	// Deprecated: Use [ClusterSpec.PluginConfigurations].
	Plugins *api.Refused `json:"-"`
	// Replica has no effect.
	//
	// Deprecated: Use [ClusterSpec.ReplicaCluster].
	Replica *api.Refused `json:"-"`
}
