package backup

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	// prunedAnnotation is on the record of a pruned Backup. That stays so when its Cluster goes, or moves to
	// another folder.
	prunedAnnotation = api.KeyPrefix + "pruned"
	// clockSkew is how far the primary's clock may be ahead of the API server's.
	clockSkew = 10 * time.Second
	// prunedResync is long, because a change of the catalog causes a call anyway.
	prunedResync = time.Hour
)

// reportPruned says so, and is true, if the store has lost what a completed Backup needs.
func reportPruned(seen *observation, out *outcome, record *record) bool {
	observed := mc.ConfigMaps.Child(seen.Observed, childName(seen.backup))
	if observed == nil || record.Plan.Store == nil {
		return false
	}
	folder := record.Plan.Store.Address()
	wasPruned := observed.Annotations[prunedAnnotation] != ""
	isPruned := wasPruned
	catalog := cluster.ReadBackupCatalog(seen.Observed, seen.backup.Namespace, seen.backup.Spec.Cluster.Name)
	if catalog != nil && catalog.Archive == folder {
		// The record was made after the backup had ended. An earlier listing may not show the backup yet.
		isNewer := catalog.ListedAt.After(observed.CreationTimestamp.Add(clockSkew))
		isPruned = lacksWAL(catalog, record) || ((isNewer || wasPruned) && lacksData(catalog, record))
	}

	// The ConfigMap is immutable, and an earlier statehook may have spelt its data differently.
	wanted := mc.ConfigMaps.Applied(seen.Observed, observed.Name)
	delete(wanted.Annotations, prunedAnnotation)
	if isPruned {
		metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, prunedAnnotation, "true")
	}
	out.res.Want(wanted)
	if !isPruned {
		return false
	}

	out.status.Phase = v1alpha1.BackupPruned
	out.res.ResyncAfter(prunedResync)
	if len(record.Plan.Snapshots) > 0 {
		out.res.Stall(ConditionCompleted, "WALLost",
			"%s no longer has the WAL that the snapshots need, so this Backup cannot be restored.", folder)
		return true
	}
	out.res.Stall(ConditionCompleted, "DataPruned",
		"%s no longer has the whole backup %s, so this Backup cannot be restored. "+
			"The retention policy, or something else, has deleted it or a backup that it builds on.",
		folder, record.Result.ID)
	return true
}

// lacksData reports whether the folder lacks the upload, or has become another database's since the snapshots.
func lacksData(catalog *cluster.BackupCatalog, record *record) bool {
	if len(record.Plan.Snapshots) == 0 {
		return catalog.Lacks(record.Result.ID)
	}
	return catalog.System != record.Plan.System
}

// lacksWAL reports whether the folder lacks the first segment that the snapshots need. That is past the end of an
// earlier listing, which therefore cannot lack it.
func lacksWAL(catalog *cluster.BackupCatalog, record *record) bool {
	needed, isKnown := contract.ParseSnapshotWAL(record.Result.Label, record.Result.EndLSN)
	if !isKnown || catalog.System != record.Plan.System {
		return false
	}
	first := needed.FirstWAL
	// Names sort by timeline first, so both comparisons together leave out the timelines that the Cluster has left.
	isInHole := catalog.HoleFirst <= first && first <= catalog.HoleLast &&
		!wal.Precedes(first, catalog.HoleFirst) && !wal.Precedes(catalog.HoleLast, first)
	return isInHole || wal.Precedes(first, catalog.FirstWAL)
}
