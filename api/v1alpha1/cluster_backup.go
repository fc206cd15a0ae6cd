package v1alpha1

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// SnapshotGroup is the API group of VolumeSnapshots.
const SnapshotGroup = "snapshot.storage.k8s.io"

// BackupSettings say where a Cluster's WAL and Backups go.
type BackupSettings struct {
	// BarmanObjectStore is the archive that receives the Cluster's write-ahead log (WAL), and the Backups with the
	// method barmanObjectStore.
	// +optional
	BarmanObjectStore *ObjectStore `json:"barmanObjectStore,omitempty"`
	// RetentionPolicy says how far back a recovery must stay possible, in days, weeks or months: for example 30d, 4w or
	// 6m. After each Backup into the object store, the backups and the WAL that are not needed for that are deleted
	// from it. Without a policy, nothing is deleted.
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]*[dwm]$`
	// +optional
	RetentionPolicy string `json:"retentionPolicy,omitempty"`
	// Target says which instance a Backup is taken from, unless it says so itself. With prefer-standby, the default,
	// that is a replica that has caught up, or else the primary.
	// +kubebuilder:validation:Enum=primary;prefer-standby
	// +optional
	Target string `json:"target,omitempty"`
	// VolumeSnapshot has the settings for Backups with the method volumeSnapshot.
	// +optional
	VolumeSnapshot SnapshotSettings `json:"volumeSnapshot,omitzero"`
}

// The instances that a backup can be taken from.
const (
	TargetPrimary       = "primary"
	TargetPreferStandby = "prefer-standby"
)

// The values of [SnapshotSettings.SnapshotOwnerReference].
const (
	SnapshotOwnerNone    = "none"
	SnapshotOwnerCluster = "cluster"
	SnapshotOwnerBackup  = "backup"
)

// SnapshotSettings say how VolumeSnapshots are taken.
type SnapshotSettings struct {
	// ClassName is the VolumeSnapshotClass for every volume that walClassName and tablespaceClassName do not cover. If
	// it is not set, the default class is used.
	// +optional
	ClassName string `json:"className,omitempty"`
	// WalClassName is the VolumeSnapshotClass for the WAL volume.
	// +optional
	WalClassName string `json:"walClassName,omitempty"`
	// TablespaceClassName maps a tablespace's name to the VolumeSnapshotClass for its volume.
	// +optional
	TablespaceClassName map[string]string `json:"tablespaceClassName,omitempty"`
	// Labels are added to each VolumeSnapshot. Keys that statehook sets itself are refused.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to each VolumeSnapshot. Keys that statehook sets itself are refused.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
	// SnapshotOwnerReference says with what a VolumeSnapshot is deleted: with its backup, with its cluster, or with
	// none of them. The default, none, leaves that to each Backup's deletionPolicy.
	// +kubebuilder:validation:Enum=none;cluster;backup
	// +optional
	SnapshotOwnerReference string `json:"snapshotOwnerReference,omitempty"`

	SnapshotMode `json:",inline"`
}

// SnapshotMode says what PostgreSQL does while its volumes' snapshots are taken.
type SnapshotMode struct {
	// Online takes the snapshots while PostgreSQL runs, which is the default. With false, the instance is stopped until
	// they are taken.
	// +optional
	Online *bool `json:"online,omitempty"`
	// OnlineConfiguration says how a backup with online snapshots begins and ends.
	// +optional
	OnlineConfiguration *OnlineConfiguration `json:"onlineConfiguration,omitempty"`
}

// OnlineConfiguration says how a backup with online snapshots begins and ends.
type OnlineConfiguration struct {
	// WaitForArchive keeps the Backup from completing until its WAL is archived. The default is true.
	// +optional
	WaitForArchive *bool `json:"waitForArchive,omitempty"`
	// ImmediateCheckpoint makes the checkpoint at the start run at full speed. The default is true.
	// +optional
	ImmediateCheckpoint *bool `json:"immediateCheckpoint,omitempty"`
}

// HasArchive reports whether the Cluster archives its WAL, to backup.barmanObjectStore or to an ObjectStore.
func (s *ClusterSpec) HasArchive() bool {
	return s.Backup.BarmanObjectStore != nil || s.ArchivePlugin() != nil
}

// retentionUnitDays counts a month as the shortest one, so that [BackupSettings.Retains] never promises too much.
var retentionUnitDays = map[rune]int{'d': 1, 'w': 7, 'm': 28}

// Retains reports whether the retention policy is sure to have kept the WAL since a moment.
func (b *BackupSettings) Retains(since, now time.Time) bool {
	var number int
	var unit rune
	if _, err := fmt.Sscanf(b.RetentionPolicy, "%d%c", &number, &unit); err != nil {
		// Without a policy, nothing is deleted.
		return true
	}
	// No policy keeps more than a hundred years, and a larger number could overflow.
	const maxDays = 100 * 365
	days := min(min(number, maxDays)*retentionUnitDays[unit], maxDays)
	return since.After(now.AddDate(0, 0, -days))
}

var (
	serverNamePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)
	retentionPattern  = regexp.MustCompile(`^[1-9][0-9]*[dwm]$`)
)

func (s *ClusterSpec) validateBackup(path *field.Path) field.ErrorList {
	b := &s.Backup
	policyPath := path.Child("retentionPolicy")
	return slices.Concat(
		b.BarmanObjectStore.ValidateAt(path.Child("barmanObjectStore")),
		validateTarget(path.Child("target"), b.Target),
		b.VolumeSnapshot.validate(path.Child("volumeSnapshot")),
		ValidateRetentionPolicy(policyPath, b.RetentionPolicy),
		valid.If(b.RetentionPolicy == "" || s.HasArchive(), policyPath, b.RetentionPolicy, "needs barmanObjectStore"))
}

// ValidateRetentionPolicy accepts a policy that is not set, or that is a number of days, weeks or months.
func ValidateRetentionPolicy(path *field.Path, policy string) field.ErrorList {
	return valid.If(policy == "" || retentionPattern.MatchString(policy), path, policy, "must be like 30d, 4w or 6m")
}

func validateTarget(path *field.Path, target string) field.ErrorList {
	return valid.EmptyOrOneOf(path, target, TargetPrimary, TargetPreferStandby)
}

func (s *SnapshotSettings) validate(path *field.Path) field.ErrorList {
	metadata := InheritedMetadata{Labels: s.Labels, Annotations: s.Annotations}
	return slices.Concat(
		metadata.validate(path),
		valid.EmptyOrOneOf(path.Child("snapshotOwnerReference"), s.SnapshotOwnerReference,
			SnapshotOwnerNone, SnapshotOwnerCluster, SnapshotOwnerBackup))
}
