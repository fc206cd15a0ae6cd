package v1alpha1

import "github.com/statehook/statehook/api"

// UnsupportedFields are those of CloudNativePG without which a manifest would do something quite different.
type UnsupportedFields struct {
	// Certificates is refused. They always come from the Cluster's own authority.
	// +optional
	Certificates *api.Refused `json:"certificates,omitempty"`
	// ImageCatalogRef is refused. Use ImageName.
	// +optional
	ImageCatalogRef *api.Refused `json:"imageCatalogRef,omitempty"`
	// Managed is refused. Make a Database for a login, and your own Services.
	// +optional
	Managed *api.Refused `json:"managed,omitempty"`
	// MaxSyncReplicas is refused. Use postgresql.synchronous.
	// +optional
	MaxSyncReplicas *api.Refused `json:"maxSyncReplicas,omitempty"`
	// MinSyncReplicas is refused. Use postgresql.synchronous.
	// +optional
	MinSyncReplicas *api.Refused `json:"minSyncReplicas,omitempty"`
	// Monitoring is refused. The Pods export no metrics.
	// +optional
	Monitoring *api.Refused `json:"monitoring,omitempty"`
	// Plugins is refused. For an archive, use backup.barmanObjectStore.
	// +optional
	Plugins *api.Refused `json:"plugins,omitempty"`
	// Replica is refused. A Cluster cannot follow another one.
	// +optional
	Replica *api.Refused `json:"replica,omitempty"`
}
