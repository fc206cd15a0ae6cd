package v1alpha1

import "github.com/statehook/statehook/api"

// UnsupportedFields are those of CloudNativePG without which a manifest would do something quite different.
type UnsupportedFields struct {
	// Certificates is refused.
	// +optional
	Certificates *api.Refused `json:"certificates,omitempty"`
	// ImageCatalogRef is refused.
	// +optional
	ImageCatalogRef *api.Refused `json:"imageCatalogRef,omitempty"`
	// Managed is refused.
	// +optional
	Managed *api.Refused `json:"managed,omitempty"`
	// MaxSyncReplicas is refused.
	// +optional
	MaxSyncReplicas *api.Refused `json:"maxSyncReplicas,omitempty"`
	// MinSyncReplicas is refused.
	// +optional
	MinSyncReplicas *api.Refused `json:"minSyncReplicas,omitempty"`
	// Monitoring is refused.
	// +optional
	Monitoring *api.Refused `json:"monitoring,omitempty"`
	// Plugins is refused.
	// +optional
	Plugins *api.Refused `json:"plugins,omitempty"`
	// Replica is refused.
	// +optional
	Replica *api.Refused `json:"replica,omitempty"`
}
