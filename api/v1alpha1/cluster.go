package v1alpha1

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
)

// Cluster is a PostgreSQL server with its volumes, certificates and Services.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=pgc,categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Instances,type=integer,JSONPath=`.status.readyInstances`
// +kubebuilder:printcolumn:name=Primary,type=string,JSONPath=`.status.currentPrimary`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,48}[a-z0-9])?$') && self.metadata.name != 'kube-system'",message="metadata.name must be at most 50 lowercase letters, digits and dashes, start with a letter, and not be kube-system"
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the server that you ask for.
	Spec ClusterSpec `json:"spec"`
	// Status reports what exists.
	// +optional
	Status ClusterStatus `json:"status,omitzero"`
}

// ClusterSpec uses CloudNativePG's field names.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.walStorage) || has(self.walStorage)",message="walStorage cannot be removed"
type ClusterSpec struct {
	// Instances is the number of PostgreSQL servers. Only 1 is supported.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1
	// +optional
	Instances *int32 `json:"instances,omitempty"`
	// ImageName is a PostgreSQL image whose tag starts with its version, 13 or later.
	// A change restarts the instance. The major version cannot change.
	// +kubebuilder:validation:MinLength=1
	ImageName string `json:"imageName"`
	// ImagePullPolicy is the pull policy for ImageName.
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	// +optional
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`
	// PostgresUID is the user that PostgreSQL runs as. The image must know it.
	// +kubebuilder:default=26
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="postgresUID cannot change"
	// +optional
	PostgresUID *int64 `json:"postgresUID,omitempty"`
	// PostgresGID is the group that PostgreSQL runs as.
	// +kubebuilder:default=26
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="postgresGID cannot change"
	// +optional
	PostgresGID *int64 `json:"postgresGID,omitempty"`
	// Storage is the volume of the data directory.
	Storage Storage `json:"storage"`
	// WalStorage puts the write-ahead log on a volume of its own. It can be added, but not removed.
	// +optional
	WalStorage *Storage `json:"walStorage,omitempty"`
	// Tablespaces each get a volume. They can be added, but not removed.
	// +listType=map
	// +listMapKey=name
	// +optional
	Tablespaces []Tablespace `json:"tablespaces,omitempty"`
	// Bootstrap says how the first data directory is made. Later changes have no effect on the data.
	// +optional
	Bootstrap Bootstrap `json:"bootstrap,omitzero"`
	// PostgreSQL is the server's configuration.
	// +optional
	PostgreSQL PostgreSQL `json:"postgresql,omitzero"`
	// Resources apply to every container, in Jobs too. A change restarts the instance.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	// DeletionPolicy says whether the volumes and generated Secrets outlive the Cluster (Retain) or not (Delete).
	// +kubebuilder:default=Retain
	// +optional
	DeletionPolicy api.DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Storage describes one volume of each instance.
type Storage struct {
	// Size is the capacity to request. A larger one grows the volume, and a smaller one is skipped with a warning.
	Size *resource.Quantity `json:"size"`
	// StorageClass is used for new volumes. Without it, they get the default class.
	// +optional
	StorageClass *string `json:"storageClass,omitempty"`
}

// Tablespace is a PostgreSQL tablespace on a volume of its own.
type Tablespace struct {
	// Name is the tablespace's name in SQL.
	// +kubebuilder:validation:Pattern=`^[a-zA-Z_][a-zA-Z0-9_$]*$`
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Storage is its volume.
	Storage Storage `json:"storage"`
}

// Bootstrap holds the way in which the first data directory is made.
type Bootstrap struct {
	// InitDB makes an empty one.
	// +optional
	InitDB *InitDB `json:"initdb,omitempty"`
}

// InitDB makes an empty data directory with one database for the application.
type InitDB struct {
	// Database is the application's database. The default is app.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Database string `json:"database,omitempty"`
	// Owner is the role that owns it. The default is the database's name.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Owner string `json:"owner,omitempty"`
}

// PostgreSQL is the configuration of the server.
type PostgreSQL struct {
	// Parameters go into postgresql.conf. They are reloaded, or the server restarts if they need that.
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`
	// PgHBA lines go into pg_hba.conf, before the rule that lets any role log in with its password.
	// +optional
	PgHBA []string `json:"pg_hba,omitempty"`
}

// ClusterStatus is a report. Nothing depends on it.
type ClusterStatus struct {
	api.Status `json:",inline"`
	// Instances counts the instances that have a data volume.
	// +optional
	Instances int32 `json:"instances"`
	// ReadyInstances counts those that accept connections.
	// +optional
	ReadyInstances int32 `json:"readyInstances"`
	// CurrentPrimary is the Pod that accepts writes.
	// +optional
	CurrentPrimary string `json:"currentPrimary,omitempty"`
}

const defaultPostgresID = 26

// Default implements [api.Parent].
func (c *Cluster) Default() {
	spec := &c.Spec
	spec.Instances = cmp.Or(spec.Instances, new(int32(1)))
	spec.PostgresUID = cmp.Or(spec.PostgresUID, new(int64(defaultPostgresID)))
	spec.PostgresGID = cmp.Or(spec.PostgresGID, new(int64(defaultPostgresID)))
	spec.DeletionPolicy = cmp.Or(spec.DeletionPolicy, api.Retain)
	spec.Bootstrap.InitDB = cmp.Or(spec.Bootstrap.InitDB, &InitDB{})
	initdb := spec.Bootstrap.InitDB
	initdb.Database = cmp.Or(initdb.Database, "app")
	initdb.Owner = cmp.Or(initdb.Owner, initdb.Database)
}

var versionTag = regexp.MustCompile(`^[^@\s]+:(\d{1,3})([^\d/@\s][^/@\s]*)?(@\S+)?$`)

// MajorVersion is PostgreSQL's major version according to the image's tag, or 0 if the tag has none.
func (s *ClusterSpec) MajorVersion() int {
	match := versionTag.FindStringSubmatch(s.ImageName)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(match[1])
	return major
}

// VolumeName is the tablespace's name in Kubernetes, which allows fewer characters than SQL.
func (t *Tablespace) VolumeName() string {
	name := strings.ToLower(t.Name)
	if rest, found := strings.CutPrefix(name, "_"); found {
		name = "1" + rest
	}
	return "tbs-" + strings.NewReplacer("_", "-", "$", "-").Replace(name)
}
