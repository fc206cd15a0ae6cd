// +kubebuilder:object:generate=true

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SchemeGroupVersion is the API group and version of this package's kinds.
var SchemeGroupVersion = schema.GroupVersion{Group: "statehook.dev", Version: "v1alpha1"}

// AddToScheme registers this package's kinds and their lists, so that client-go can read and write them.
// It registers no defaults: a client should send only what its user wrote.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion,
		&Cluster{}, &ClusterList{},
		&Backup{}, &BackupList{},
		&ScheduledBackup{}, &ScheduledBackupList{},
		&Database{}, &DatabaseList{},
		&DatabaseRole{}, &DatabaseRoleList{},
		&Pooler{}, &PoolerList{},
		&Publication{}, &PublicationList{},
		&Subscription{}, &SubscriptionList{},
		&ImageCatalog{}, &ImageCatalogList{},
		&ClusterImageCatalog{}, &ClusterImageCatalogList{},
	)
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}

// ClusterList is a list of Clusters.
//
// +kubebuilder:object:root=true
type ClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Cluster `json:"items"`
}

// BackupList is a list of Backups.
//
// +kubebuilder:object:root=true
type BackupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Backup `json:"items"`
}

// ScheduledBackupList is a list of ScheduledBackups.
//
// +kubebuilder:object:root=true
type ScheduledBackupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ScheduledBackup `json:"items"`
}

// DatabaseList is a list of Databases.
//
// +kubebuilder:object:root=true
type DatabaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Database `json:"items"`
}

// DatabaseRoleList is a list of DatabaseRoles.
//
// +kubebuilder:object:root=true
type DatabaseRoleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DatabaseRole `json:"items"`
}

// PoolerList is a list of Poolers.
//
// +kubebuilder:object:root=true
type PoolerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Pooler `json:"items"`
}

// PublicationList is a list of Publications.
//
// +kubebuilder:object:root=true
type PublicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Publication `json:"items"`
}

// SubscriptionList is a list of Subscriptions.
//
// +kubebuilder:object:root=true
type SubscriptionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Subscription `json:"items"`
}

// ImageCatalogList is a list of ImageCatalogs.
//
// +kubebuilder:object:root=true
type ImageCatalogList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ImageCatalog `json:"items"`
}

// ClusterImageCatalogList is a list of ClusterImageCatalogs.
//
// +kubebuilder:object:root=true
type ClusterImageCatalogList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterImageCatalog `json:"items"`
}
