package v1alpha1

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// The methods of a Backup.
const (
	MethodObjectStore = "barmanObjectStore"
	MethodSnapshot    = "volumeSnapshot"
	// MethodPlugin is [MethodObjectStore], as users of CloudNativePG's Barman Cloud plugin write it.
	MethodPlugin = "plugin"
)

// BackupSuffix follows a Backup's name in the names of its Job and its ConfigMap.
const BackupSuffix = "-backup"

// maxBackupName leaves room for the suffix in the Job's name, which becomes the value of a label.
const maxBackupName = validation.LabelValueMaxLength - len(BackupSuffix)

// The phases of a Backup.
const (
	BackupPending   = "pending"
	BackupRunning   = "running"
	BackupCompleted = "completed"
	BackupFailed    = "failed"
	// BackupPruned follows [BackupCompleted] once the store has lost the backup's data, or the WAL of its snapshots.
	BackupPruned = "pruned"
)

// Backup is one base backup of a Cluster. It is taken once, and is not repeated.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=pgb,categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name=Method,type=string,JSONPath=`.spec.method`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Backup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to back up, and how.
	Spec BackupSpec `json:"spec"`
	// Status reports the result.
	// +optional
	Status BackupStatus `json:"status,omitzero"`
}

// BackupSpec says what to back up, and how.
type BackupSpec struct {
	// Cluster names the Cluster to back up, in the same namespace. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.cluster cannot change"
	Cluster api.LocalRef `json:"cluster"`
	// Method says how the backup is taken. With barmanObjectStore, the data is uploaded to the Cluster's archive.
	// plugin does the same. With volumeSnapshot, each volume gets a VolumeSnapshot. It cannot change.
	// +kubebuilder:default=barmanObjectStore
	// +kubebuilder:validation:Enum=barmanObjectStore;volumeSnapshot;plugin
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.method cannot change"
	// +optional
	Method string `json:"method,omitempty"`
	// DeletionPolicy says what deleting the Backup does to its VolumeSnapshots. Retain keeps them, and Delete deletes
	// them. Deleting a Backup never deletes anything from an object store, so Delete is refused with the method
	// barmanObjectStore.
	// +kubebuilder:default=Retain
	// +optional
	DeletionPolicy api.DeletionPolicy `json:"deletionPolicy,omitempty"`

	BackupOptions `json:",inline"`
}

// BackupOptions say how a backup is taken. They are read when its Job is made.
type BackupOptions struct {
	// Target says which instance the backup is taken from. The default is the Cluster's spec.backup.target.
	// +kubebuilder:validation:Enum=primary;prefer-standby
	// +optional
	Target string `json:"target,omitempty"`
	// Incremental uploads only the blocks that have changed since the last backup. It needs PostgreSQL 17 or later,
	// with the parameter summarize_wal set to on. If no earlier backup can serve as the base, a full one is taken.
	// +optional
	Incremental bool `json:"incremental,omitempty"`
	// PluginConfiguration goes with the method plugin, and must name the Barman Cloud plugin.
	// +optional
	PluginConfiguration *BackupPlugin `json:"pluginConfiguration,omitempty"`

	SnapshotMode `json:",inline"`
}

// BarmanCloudPlugin is the name of the one plugin of CloudNativePG's whose work statehook does itself.
const BarmanCloudPlugin = "barman-cloud.cloudnative-pg.io"

// BackupPlugin names the plugin that takes a backup.
type BackupPlugin struct {
	// Name must be barman-cloud.cloudnative-pg.io.
	Name string `json:"name"`
}

// BackupStatus reports the result. If it is lost, it is made again from the Backup's children.
type BackupStatus struct {
	api.Status `json:",inline"`
	// Phase is pending, running, completed or failed. It becomes pruned when the store no longer has the backup's
	// data, or the WAL that its snapshots need.
	// +optional
	Phase string `json:"phase,omitempty"`
	// BackupID is the ID of a backup in an object store.
	// +optional
	BackupID string `json:"backupId,omitempty"`
	// ParentBackupID is the ID of the backup that an incremental one builds on. A full backup has none.
	// +optional
	ParentBackupID string `json:"parentBackupId,omitempty"`
	// Instance is the name of the instance that the backup was taken from.
	// +optional
	Instance string `json:"instance,omitempty"`
	// BarmanObjectStore is the archive that holds the backup's write-ahead log (WAL). With the method
	// barmanObjectStore, it holds the data too.
	// +optional
	BarmanObjectStore *ObjectStore `json:"barmanObjectStore,omitempty"`
	// Snapshots name the backup's VolumeSnapshots. They can be copied as they are into a new Cluster's
	// bootstrap.recovery.volumeSnapshots.
	// +optional
	Snapshots *SnapshotSources `json:"snapshots,omitempty"`
	// StartedAt is when the backup began.
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// StoppedAt is when the backup ended. A recovery from this backup cannot stop at an earlier time.
	// +optional
	StoppedAt *metav1.Time `json:"stoppedAt,omitempty"`
}

// Default implements [api.Parent].
func (b *Backup) Default() {
	b.Spec.Method = cmp.Or(b.Spec.Method, MethodObjectStore)
	b.Spec.DeletionPolicy = cmp.Or(b.Spec.DeletionPolicy, api.Retain)
}

// Validate implements [api.Parent].
func (b *Backup) Validate() field.ErrorList {
	namePath := field.NewPath("metadata", "name")
	return slices.Concat(
		valid.If(b.Name != metav1.NamespaceSystem,
			namePath, b.Name, "is the name of the second owner of retained snapshots"),
		valid.If(len(b.Name) <= maxBackupName,
			namePath, b.Name, fmt.Sprintf("must be at most %d characters", maxBackupName)),
		refuseAnnotations(b.Annotations, backupAnnotations),
		b.Spec.validate(field.NewPath("spec")))
}

func (s *BackupSpec) validate(path *field.Path) field.ErrorList {
	isSnapshot := s.Method == MethodSnapshot
	namesBarmanCloud := s.PluginConfiguration != nil && s.PluginConfiguration.Name == BarmanCloudPlugin
	return slices.Concat(
		valid.Ref(path.Child("cluster"), &s.Cluster),
		valid.EmptyOrOneOf(path.Child("method"), s.Method, MethodObjectStore, MethodSnapshot, MethodPlugin),
		validateTarget(path.Child("target"), s.Target),
		valid.If(!s.Incremental || !isSnapshot, path.Child("incremental"), s.Incremental, "is not for snapshots"),
		valid.If(s.SnapshotMode == SnapshotMode{} || isSnapshot,
			path.Child("online"), valid.Omitted, "and onlineConfiguration are for the method volumeSnapshot"),
		valid.If(s.PluginConfiguration == nil || s.Method == MethodPlugin,
			path.Child("pluginConfiguration"), valid.Omitted, "is for the method plugin"),
		valid.If(s.Method != MethodPlugin || namesBarmanCloud,
			path.Child("pluginConfiguration", "name"), valid.Omitted, "must be "+BarmanCloudPlugin),
		s.DeletionPolicy.Validate(path.Child("deletionPolicy")),
		valid.If(s.DeletionPolicy != api.Delete || isSnapshot,
			path.Child("deletionPolicy"), s.DeletionPolicy,
			"is for the method volumeSnapshot; an object store follows the Cluster's backup.retentionPolicy"))
}

// SummarizesWAL reports whether Parameters turn on summarize_wal, which incremental backups need.
func (p *PostgreSQL) SummarizesWAL() bool {
	for name, value := range p.Parameters {
		if strings.EqualFold(name, "summarize_wal") {
			return !isOff(value)
		}
	}
	return false
}
