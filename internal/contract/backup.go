package contract

import (
	"time"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
)

const (
	// EnvBackup is a [BackupPlan], as JSON.
	EnvBackup = "STATEHOOK_BACKUP"
	// BackupBegunPath answers on [StatusPort] once snapshots may be taken.
	BackupBegunPath = "/begun"
	// SnapshotAttemptAnnotation holds the UID of the Pod during whose backup a snapshot was asked for.
	SnapshotAttemptAnnotation = api.KeyPrefix + "backup-attempt"
)

// The metadata of the VolumeSnapshots of a finished Backup.
const (
	// SnapshotOfLabel holds the name of the Cluster.
	SnapshotOfLabel = api.KeyPrefix + "snapshot-of"
	// SnapshotSystemAnnotation holds [Report.System].
	SnapshotSystemAnnotation = api.KeyPrefix + "system"
	// SnapshotArchiveAnnotation holds the address of the archive that has the WAL since.
	SnapshotArchiveAnnotation = api.KeyPrefix + "archive"
	// SnapshotFinishedAnnotation holds the end of the backup, in RFC 3339. It is put on every snapshot, and only
	// once all of them are usable.
	SnapshotFinishedAnnotation = api.KeyPrefix + "backup-finished"
	// SnapshotRecordAnnotation repeats the Backup's record, whose key plan is the [BackupPlan].
	SnapshotRecordAnnotation = api.KeyPrefix + "backup-record"
	// SnapshotEndAnnotation holds [BackupResult.EndLSN]. The snapshots of release 0.1.0 lack it.
	SnapshotEndAnnotation = api.KeyPrefix + "backup-end"
	// BackupLabelAnnotation holds PostgreSQL's file backup_label, in standard base64.
	BackupLabelAnnotation = "cnpg.io/backupLabelFile"
	// TablespaceMapAnnotation holds PostgreSQL's file tablespace_map, in standard base64.
	TablespaceMapAnnotation = "cnpg.io/backupTablespaceMapFile"
)

// BackupPlan is what a Backup's Job is to do. It is fixed when the Job is made.
type BackupPlan struct {
	// Name is the Backup's.
	Name string `json:"name"`
	// Instance names the one that the backup is taken from. Earlier plans lack it.
	Instance string `json:"instance,omitempty"`
	// Address is that instance's Pod IP.
	Address string `json:"address"`
	// PrimaryAddress is the primary's Pod IP, if the instance is a replica.
	PrimaryAddress string `json:"primaryAddress,omitempty"`
	// Incremental asks for only what has changed since the last backup, if that is possible.
	Incremental bool `json:"incremental,omitempty"`
	// KeepWALFrom is the first segment that the Cluster's snapshots need. Retention must spare it, and all after it.
	KeepWALFrom string `json:"keepWALFrom,omitempty"`
	// Store has its ServerName set. It is nil for a snapshot without an archive.
	Store *v1alpha1.ObjectStore `json:"store,omitempty"`
	// Retention is the Cluster's spec.backup.retentionPolicy.
	Retention string `json:"retention,omitempty"`
	// System is the primary's [Report.System].
	System string `json:"system,omitempty"`
	// Snapshots are empty for a backup into the store.
	Snapshots []PlannedSnapshot `json:"snapshots,omitempty"`
	// SnapshotOptions are zero for a backup into the store.
	SnapshotOptions SnapshotOptions `json:"snapshotOptions,omitzero"`
}

// SnapshotOptions are what the Cluster and the Backup say of all snapshots. The zero value has the defaults.
type SnapshotOptions struct {
	// Cold is the opposite of online: the instance is stopped while the snapshots are taken.
	Cold bool `json:"cold,omitempty"`
	// SpreadCheckpoint and SkipArchiveWait are the opposites of the fields of onlineConfiguration.
	SpreadCheckpoint bool `json:"spreadCheckpoint,omitempty"`
	SkipArchiveWait  bool `json:"skipArchiveWait,omitempty"`

	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	// Owner is snapshotOwnerReference. ClusterUID goes with the owner cluster.
	Owner      string `json:"owner,omitempty"`
	ClusterUID string `json:"clusterUID,omitempty"`
}

// PlannedSnapshot is the snapshot of one volume.
type PlannedSnapshot struct {
	// Name is the VolumeSnapshot's, Claim the PVC's, and Class the VolumeSnapshotClass's.
	Name  string `json:"name"`
	Claim string `json:"claim"`
	Class string `json:"class,omitempty"`
	// Role and Tablespace are the claim's [VolumeRoleLabel] and [TablespaceLabel].
	Role       string `json:"role"`
	Tablespace string `json:"tablespace,omitempty"`
}

// BackupResult is the termination message of a backup that succeeded, as JSON.
type BackupResult struct {
	StartedAt time.Time `json:"startedAt"`
	StoppedAt time.Time `json:"stoppedAt"`
	// ID is the backup's name in the store, and ParentID that of the backup which an incremental one builds on.
	ID       string `json:"id,omitempty"`
	ParentID string `json:"parentID,omitempty"`
	// WhyFull says why a full backup was taken in place of an incremental one.
	WhyFull string `json:"whyFull,omitempty"`
	// RetentionProblem says why obsolete backups are still in the store.
	RetentionProblem string `json:"retentionProblem,omitempty"`
	// Label and TablespaceMap are the files that a restore from the snapshots needs.
	Label         []byte `json:"label,omitempty"`
	TablespaceMap []byte `json:"tablespaceMap,omitempty"`
	// EndLSN is the position up to which a restore from the snapshots must replay.
	EndLSN uint64 `json:"endLSN,omitempty"`
	// Cut is the [SnapshotDigest] of the snapshots that were taken while the backup was open.
	Cut string `json:"cut,omitempty"`
}

// SnapshotDigest hashes the UIDs of a plan's snapshots, which are given by the snapshot's name. The UIDs
// themselves might not fit in a termination message.
func SnapshotDigest(uids map[string]string) string {
	files := Input{}
	for name, uid := range uids {
		files[name] = []byte(uid)
	}
	return files.Hash()
}
