package backup

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
)

// finish is the stage with a record. It cleans up, completes the snapshots, and reports the result.
func finish(seen *observation, out *outcome, snapshots snapshots, record *record) {
	res, name := out.res, childName(seen.backup)
	if mc.ConfigMaps.Child(seen.Observed, name) == nil {
		// The record came from a snapshot.
		res.Want(buildRecord(seen.backup, record))
	}
	res.Release(
		seen.job,
		mc.ServiceAccounts.Child(seen.Observed, name),
		mc.Roles.Child(seen.Observed, name),
		mc.RoleBindings.Child(seen.Observed, name),
	)

	result := &record.Result
	out.status = v1alpha1.BackupStatus{
		Phase:             v1alpha1.BackupRunning,
		BackupID:          result.ID,
		ParentBackupID:    result.ParentID,
		Instance:          record.Plan.Instance,
		BarmanObjectStore: record.Plan.Store,
		StartedAt:         &metav1.Time{Time: result.StartedAt},
		StoppedAt:         &metav1.Time{Time: result.StoppedAt},
	}
	if result.RetentionProblem != "" {
		res.Warn(ConditionRetentionApplied, "DeletionFailed",
			"Obsolete backups stay in the store until the next Backup: %s", result.RetentionProblem)
	}
	if record.Plan.Incremental {
		noteIncremental(res, result)
	}

	if planned := record.Plan.Snapshots; len(planned) > 0 {
		if seen.request != nil {
			// This one asks for no stop, so the instance need not wait until the snapshots are ready to use.
			res.Want(buildRequest(seen.backup, seen.failures))
		}
		if snapshots.releaseWithCluster() {
			out.fail("SnapshotLost", "The snapshots are deleted with their Cluster, as snapshotOwnerReference asked.")
			return
		}
		if lost, isLost := snapshots.firstLost(planned); isLost {
			out.fail("SnapshotLost",
				"The VolumeSnapshot %s was deleted, so this Backup cannot be restored. Make another Backup.", lost)
			return
		}
		if !snapshots.complete(record) {
			return
		}
		out.status.Snapshots = snapshotSources(planned)
	}
	// Until its snapshots say which WAL they need, the request keeps retention from deleting any.
	res.Release(seen.request)
	if reportPruned(seen, out, record) {
		return
	}
	out.status.Phase = v1alpha1.BackupCompleted
	res.Pass(ConditionCompleted, "Completed", "The backup can be restored.")
}

// noteIncremental says what came of a Backup that was to be incremental.
func noteIncremental(res *mc.Response, result *contract.BackupResult) {
	if result.ParentID == "" {
		res.Note(ConditionIncremental, false, "FullBackup", "A full backup was taken: %s.", result.WhyFull)
		return
	}
	res.Note(ConditionIncremental, true, "Incremental", "It holds the changes since the backup %s.", result.ParentID)
}

// snapshotSources lists the snapshots as the recovery of a Cluster names them.
func snapshotSources(planned []contract.PlannedSnapshot) *v1alpha1.SnapshotSources {
	sources := &v1alpha1.SnapshotSources{TablespaceStorage: map[string]corev1.TypedLocalObjectReference{}}
	for _, snapshot := range planned {
		ref := corev1.TypedLocalObjectReference{
			APIGroup: new(v1alpha1.SnapshotGroup),
			Kind:     foreign.Snapshots.Kind,
			Name:     snapshot.Name,
		}
		switch snapshot.Role {
		case contract.DataVolume:
			sources.Storage = ref
		case contract.WALVolume:
			sources.WalStorage = &ref
		default:
			sources.TablespaceStorage[snapshot.Tablespace] = ref
		}
	}
	return sources
}
