package schedule

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// keepHistory keeps the Backups within the history limit.
func keepHistory(seen *observation, res *mc.Response) {
	KeepBackups(seen.Observed, seen.schedule, seen.secondOwners, res)
	for _, backup := range surplus(seen) {
		if backup.Spec.DeletionPolicy != api.Delete || seen.schedule.Spec.DeletionPolicy == api.Delete {
			res.Release(backup)
			continue
		}
		// It was made while the schedule said Delete. It goes once it has come back with the present policy.
		retained := cluster.Backups.Applied(seen.Observed, backup.Name)
		retained.Spec.DeletionPolicy = api.Retain
		res.Want(retained)
	}
}

// KeepBackups gives the second owner to the Backups that are to outlive their schedule, and takes it from the
// others. It returns those that are still to get it.
func KeepBackups(
	observed *mc.Observed, schedule *v1alpha1.ScheduledBackup, secondOwners []metav1.OwnerReference, res *mc.Response,
) (pending []string) {
	ownsUploads := schedule.Spec.BackupOwnerReference == v1alpha1.BackupOwnerSelf
	var inUse []string
	if ownsUploads {
		inUse = cluster.BackupsInUse(observed, schedule.Namespace)
	}
	for _, backup := range cluster.Backups.Children(observed) {
		if backup.DeletionTimestamp != nil {
			continue
		}
		kept := cluster.Backups.Applied(observed, backup.Name)
		// A user may change the policy of one Backup, so as to keep its snapshots.
		kept.Spec.DeletionPolicy = backup.Spec.DeletionPolicy
		kept.OwnerReferences = secondOwners

		// Snapshots could go with their Backup, and a recovery waits for the one that it names.
		isUpload := backup.Spec.Method != v1alpha1.MethodSnapshot
		if ownsUploads && isUpload && !slices.Contains(inUse, backup.Name) {
			kept.OwnerReferences = []metav1.OwnerReference{}
		} else if !cluster.IsRetained(backup) {
			pending = append(pending, cluster.Backups.Kind+" "+backup.Name)
		}
		res.Want(kept)
	}
	return pending
}

// surplus returns the Backups to drop: first those that cannot be restored, and then the oldest.
func surplus(seen *observation) []*v1alpha1.Backup {
	var finished int
	var useless, useful []*v1alpha1.Backup
	lastRestorable := seen.lastRestorable()
	for _, backup := range seen.backups {
		if !hasFinished(backup) || backup.DeletionTimestamp != nil {
			continue
		}
		finished++
		switch {
		case backup == lastRestorable, isRemembered(seen, backup):
		case isRestorable(backup):
			useful = append(useful, backup)
		default:
			useless = append(useless, backup)
		}
	}
	limit := int(*seen.schedule.Spec.HistoryLimit)
	if finished <= limit {
		return nil
	}

	candidates := slices.Concat(useless, useful)
	candidates = candidates[:min(finished-limit, len(candidates))]
	// One that is in use stays beyond the limit, and no newer one goes in its place.
	inUse := cluster.BackupsInUse(seen.Observed, seen.schedule.Namespace)
	return slices.DeleteFunc(candidates, func(backup *v1alpha1.Backup) bool {
		return slices.Contains(inUse, backup.Name) || isNeededByDrills(seen, backup)
	})
}

// isRemembered is true of the Backup of the last run, which a stale memory would ask for again.
func isRemembered(seen *observation, backup *v1alpha1.Backup) bool {
	run := seen.runOf(backup)
	return run.IsZero() || !run.Before(seen.memory.Runs.Last)
}

// isNeededByDrills is true of the Backup that is being drilled. It is also true of the last one that was proven,
// while that may be the last good one: the drill of a later one has failed, or is still to come.
func isNeededByDrills(seen *observation, backup *v1alpha1.Backup) bool {
	if seen.schedule.Spec.Drill == nil {
		return false
	}
	known := seen.memory.Drills
	isDrilled := known.Open && seen.runOf(backup).Equal(known.Last.Run)
	isProven := known.Proof != nil && known.Proof.Backup == backup.Name && isRestorable(backup)
	return isDrilled || isProven
}
