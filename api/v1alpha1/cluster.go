package v1alpha1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
)

// Cluster is a PostgreSQL primary and its replicas, with their volumes, certificates and Services.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=pgc,categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.instances,statuspath=.status.instances
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Instances,type=integer,JSONPath=`.status.readyInstances`
// +kubebuilder:printcolumn:name=Primary,type=string,JSONPath=`.status.currentPrimary`
// +kubebuilder:printcolumn:name="Recoverable From",type=string,JSONPath=`.status.firstRecoverabilityPoint`
// +kubebuilder:printcolumn:name=Until,type=string,JSONPath=`.status.lastRecoverabilityPoint`
// +kubebuilder:printcolumn:name="Last Backup",type=date,JSONPath=`.status.lastSuccessfulBackup`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,48}[a-z0-9])?$') && self.metadata.name != 'kube-system'",message="metadata.name must be at most 50 lowercase letters, digits and dashes, start with a letter, and not be kube-system"
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the PostgreSQL servers that you want.
	Spec ClusterSpec `json:"spec"`
	// Status reports what exists.
	// +optional
	Status ClusterStatus `json:"status,omitzero"`
}

// ClusterSpec describes the PostgreSQL servers that you want. Its fields have the same names as CloudNativePG's.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.walStorage) || has(self.walStorage)",message="walStorage cannot be removed"
type ClusterSpec struct {
	// Description is free text for people. It has no effect.
	// +optional
	Description string `json:"description,omitempty"`
	// Instances is the number of PostgreSQL servers. One is the primary, and the others are its streaming replicas.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=32
	// +optional
	Instances *int32 `json:"instances,omitempty"`
	// ImageName is a container image of PostgreSQL 13 or later. If it is not set, a new Cluster takes the default image
	// of the statehook installation, and keeps it even if that default changes. A change restarts the instances. A
	// higher major version starts a major upgrade.
	// +optional
	ImageName string `json:"imageName,omitempty"`
	// ImageCatalog takes the image from an ImageCatalog or a ClusterImageCatalog, in place of imageName.
	// +optional
	ImageCatalog *ImageCatalogRef `json:"imageCatalogRef,omitempty"`
	// PostgresMajorVersion is the major version of PostgreSQL in imageName, such as 17. Set it if the image's tag or
	// digest does not show the version.
	// +kubebuilder:validation:Minimum=13
	// +optional
	PostgresMajorVersion int32 `json:"postgresMajorVersion,omitempty"`
	// ImagePullPolicy says when a node pulls the PostgreSQL image.
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	// +optional
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`
	// PostgresUID is the ID of the user that PostgreSQL runs as. The image need not know that user. It cannot change.
	// Where statehook is installed with assignedUsers, a new Cluster that leaves both this and postgresGID at 26 runs
	// as the user of its namespace.
	// +kubebuilder:default=26
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="postgresUID cannot change; if the Cluster has no data yet, delete it and apply it again"
	// +optional
	PostgresUID *int64 `json:"postgresUID,omitempty"`
	// PostgresGID is the ID of the group that PostgreSQL runs as. It cannot change.
	// +kubebuilder:default=26
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="postgresGID cannot change; if the Cluster has no data yet, delete it and apply it again"
	// +optional
	PostgresGID *int64 `json:"postgresGID,omitempty"`
	// Storage describes the volume that holds each instance's data directory.
	Storage Storage `json:"storage"`
	// WalStorage puts each instance's write-ahead log (WAL) on a volume of its own. It can be added later, but not
	// removed.
	// +optional
	WalStorage *Storage `json:"walStorage,omitempty"`
	// Tablespaces are PostgreSQL tablespaces, each on a volume of its own. They can be added later, but not removed.
	// +listType=map
	// +listMapKey=name
	// +optional
	Tablespaces []Tablespace `json:"tablespaces,omitempty"`
	// Bootstrap says where a new Cluster gets its data from. Once the Cluster has data, a change has no effect on that
	// data.
	// +optional
	Bootstrap Bootstrap `json:"bootstrap,omitzero"`
	// PostgreSQL holds the server's configuration: its parameters, its rules for logins, and synchronous replication.
	// +optional
	PostgreSQL PostgreSQL `json:"postgresql,omitzero"`
	// ExternalClusters are other PostgreSQL servers, or their archives, that bootstrap can take data from.
	// +listType=map
	// +listMapKey=name
	// +optional
	ExternalClusters []ExternalCluster `json:"externalClusters,omitempty"`
	// Backup says where the write-ahead log (WAL) is archived, and where Backups of this Cluster are stored.
	// +optional
	Backup BackupSettings `json:"backup,omitzero"`
	// Plugins name an ObjectStore as the archive, in place of backup.barmanObjectStore. The only plugin is
	// barman-cloud.cloudnative-pg.io.
	// +optional
	PluginConfigurations []Plugin `json:"plugins,omitempty"`
	// Restore takes the Cluster back to a time or a backup in its own archive. New instances are restored beside the
	// present ones, and then take their place. The former volumes are kept. Each request is carried out once.
	// +optional
	Restore *Restore `json:"restore,omitempty"`
	// ReplicaCluster makes the Cluster a copy that follows one of externalClusters, and accepts no writes.
	// +optional
	ReplicaCluster *ReplicaCluster `json:"replica,omitempty"`
	// Databases says which other namespaces may have Databases on this Cluster, and which extensions Databases may
	// ask for.
	// +optional
	Databases DatabaseSettings `json:"databases,omitzero"`
	// ManagedObjects are roles in PostgreSQL, and further Services.
	// +optional
	ManagedObjects Managed `json:"managed,omitzero"`
	// OwnCertificates name certificates of your own, in place of the generated ones, and further names of the server.
	// +optional
	OwnCertificates Certificates `json:"certificates,omitzero"`
	// Metrics says what the instances serve to Prometheus, on port 9187.
	// +optional
	Metrics Monitoring `json:"monitoring,omitzero"`
	// EnableSuperuserAccess gives the superuser, postgres, a password. It is in the Secret NAME-superuser, where NAME
	// is the Cluster's name.
	// +optional
	EnableSuperuserAccess bool `json:"enableSuperuserAccess,omitempty"`
	// SuperuserSecret names a Secret of your own that has the superuser's password under the key password. It is used
	// in place of the generated Secret NAME-superuser.
	// +optional
	SuperuserSecret *api.LocalRef `json:"superuserSecret,omitempty"`
	// EnablePDB adds a PodDisruptionBudget. It lets a drain evict one instance at a time, and only while all the others
	// could stand in for it. The only instance of a Cluster is evicted only in a nodeMaintenanceWindow.
	// +kubebuilder:default=true
	// +optional
	EnablePDB *bool `json:"enablePDB,omitempty"`
	// InheritedMetadata holds labels and annotations for every object that statehook makes for this Cluster.
	// +optional
	InheritedMetadata InheritedMetadata `json:"inheritedMetadata,omitzero"`

	PrimaryUpdate     `json:",inline"`
	Failover          `json:",inline"`
	NodeLoss          `json:",inline"`
	ServerSettings    `json:",inline"`
	PodSettings       `json:",inline"`
	UnsupportedFields `json:",inline"`

	// DeletionPolicy says what deleting the Cluster does to its volumes and generated Secrets. Retain keeps them, and
	// Delete deletes them.
	// +kubebuilder:default=Retain
	// +optional
	DeletionPolicy api.DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Managed holds what statehook keeps up for a Cluster beside its instances.
type Managed struct {
	// Roles are roles in PostgreSQL. One that is taken off this list stays as it is.
	// +optional
	Roles []ManagedRole `json:"roles,omitempty"`
	// Services add Services for the instances, or leave out default ones.
	// +optional
	Services ManagedServices `json:"services,omitzero"`
}

// InheritedMetadata holds labels and annotations for every object that statehook makes for a Cluster.
type InheritedMetadata struct {
	// Labels are added to each of those objects. Keys that statehook sets itself are refused.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to each of those objects. Keys that statehook sets itself are refused.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ClusterStatus reports what exists. It is only for people and tools to read: statehook decides nothing by it.
type ClusterStatus struct {
	api.Status `json:",inline"`
	// Instances counts the instances that have a data volume.
	// +optional
	Instances int32 `json:"instances"`
	// ReadyInstances counts the instances that accept connections.
	// +optional
	ReadyInstances int32 `json:"readyInstances"`
	// CurrentPrimary is the name of the Pod that accepts writes. In a replica cluster, it is the one that follows the
	// source.
	// +optional
	CurrentPrimary string `json:"currentPrimary,omitempty"`
	// Image is the PostgreSQL image that the Cluster runs. That is spec.imageName, or else the default image that the
	// Cluster started with.
	// +optional
	Image string `json:"image,omitempty"`
	// HealthyPVC lists the PVCs that a Pod uses.
	// +optional
	HealthyPVC []string `json:"healthyPVC,omitempty"`
	// ResizingPVC lists the PVCs that a Pod uses and that are being expanded.
	// +optional
	ResizingPVC []string `json:"resizingPVC,omitempty"`
	// InitializingPVC lists the PVCs that a Job has yet to fill with data.
	// +optional
	InitializingPVC []string `json:"initializingPVC,omitempty"`
	// DanglingPVC lists the PVCs that hold data, but have no Pod.
	// +optional
	DanglingPVC []string `json:"danglingPVC,omitempty"`
	// UnusablePVC lists the PVCs that cannot be used because another PVC of the same instance is lost.
	// +optional
	UnusablePVC []string `json:"unusablePVC,omitempty"`
	// KeptPVC lists the PVCs that a restore in place has set aside. They stay until you delete them.
	// +optional
	KeptPVC []string `json:"keptPVC,omitempty"`
	// FirstRecoverabilityPoint is the earliest time that a recovery can reach. The primary has checked that the store
	// has a backup for it, and all WAL from there to lastRecoverabilityPoint.
	// +optional
	FirstRecoverabilityPoint *metav1.Time `json:"firstRecoverabilityPoint,omitempty"`
	// LastRecoverabilityPoint is the latest time that a recovery could reach when the store was last checked.
	// +optional
	LastRecoverabilityPoint *metav1.Time `json:"lastRecoverabilityPoint,omitempty"`
	// LastSuccessfulBackup is the end of the newest backup that can be restored.
	// +optional
	LastSuccessfulBackup *metav1.Time `json:"lastSuccessfulBackup,omitempty"`

	SiteStatus    `json:",inline"`
	UpgradeStatus `json:",inline"`
}

const (
	defaultPostgresID = 26
	// Crash recovery and a final checkpoint can both take long on a large database.
	defaultStartDelay = 3600
	defaultStopDelay  = 1800
)

// Default implements [api.Parent].
func (c *Cluster) Default() {
	spec := &c.Spec
	spec.Instances = cmp.Or(spec.Instances, new(int32(1)))
	spec.PostgresUID = cmp.Or(spec.PostgresUID, new(int64(defaultPostgresID)))
	spec.PostgresGID = cmp.Or(spec.PostgresGID, new(int64(defaultPostgresID)))
	spec.DeletionPolicy = cmp.Or(spec.DeletionPolicy, api.Retain)
	spec.EnablePDB = cmp.Or(spec.EnablePDB, new(true))
	spec.StartDelay = cmp.Or(spec.StartDelay, defaultStartDelay)
	spec.StopDelay = cmp.Or(spec.StopDelay, defaultStopDelay)
	spec.Bootstrap.setDefaults()
	spec.ReplicaCluster.setDefaults(c.Name)
	spec.PostgreSQL.Synchronous.setDefaults()
	spec.PostgreSQL.copyLibrariesToParameter()
}
