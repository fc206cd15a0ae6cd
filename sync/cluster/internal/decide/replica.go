package decide

import (
	"slices"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// replicaOrigin says where a new replica gets its data: from the newest snapshots if the archive has the WAL
// since then, and otherwise from the primary. It returns nil, and says why, while the instance cannot be begun.
func replicaOrigin(one *observe.Instance, state *observe.State, d *draft) *plan.Origin {
	fromPrimary := &plan.Origin{
		Role: names.JobJoin,
		Args: []string{"instance", "join", "--parent-node", names.WriteService(state.Name)},
	}
	if state.IsStaged {
		// No snapshot has its timeline yet.
		fromPrimary.Args = []string{"instance", "join", "--parent-node", names.StagedService(state.Name)}
		return fromPrimary
	}
	// PVCs that exist have settled the choice.
	if slices.ContainsFunc(one.Claims, (*observe.Claim).IsFromSnapshot) {
		return resumeFromSnapshots(one, state, d)
	}
	// The archive of a replica cluster need not lead from its snapshots to the present.
	if len(one.Claims) > 0 || state.IsReplicaSite() {
		return fromPrimary
	}

	// After a move to another class, the snapshots may be of another driver.
	mayChangeDriver := state.Spec.Storage.Replace
	if len(state.OwnSnapshots()) == 0 || state.Spec.Backup.BarmanObjectStore == nil || mayChangeDriver {
		return fromPrimary
	}
	if state.Primary == nil {
		d.conditions.Wait(condition.InstancesReady, "WaitingForPrimary",
			"Waiting for a primary, which tells whether a snapshot suits %s.", one.Name)
		return nil
	}
	snapshots := newestSnapshots(one.Volumes, state)
	if snapshots == nil {
		return fromPrimary
	}
	return replicaFromSnapshots(one, snapshots)
}

func replicaFromSnapshots(one *observe.Instance, snapshots map[string]*foreign.VolumeSnapshot) *plan.Origin {
	return asSnapshotRecovery(&plan.Origin{Snapshots: snapshots}, one.DataClaim, "--immediate")
}

// resumeFromSnapshots goes on with PVCs that were made from snapshots. If a snapshot has gone before its volume
// was made, it starts over: the PVCs are copies that no server has run on.
func resumeFromSnapshots(one *observe.Instance, state *observe.State, d *draft) *plan.Origin {
	var snapshots map[string]*foreign.VolumeSnapshot
	for _, claim := range one.Claims {
		if !claim.IsFromSnapshot() {
			continue
		}
		if source := state.Snapshot(claim.Spec.DataSource.Name); source != nil {
			snapshots = snapshotSet(one.Volumes, source, state.OwnSnapshots())
		}
	}
	isStranded := slices.ContainsFunc(one.Volumes, func(volume observe.Volume) bool {
		claim := volume.Claim
		if claim != nil && claim.IsDeleted() {
			return true
		}
		needsSnapshot := claim == nil || !claim.IsBound()
		return needsSnapshot && snapshots == nil
	})
	if !isStranded {
		return replicaFromSnapshots(one, snapshots)
	}
	d.conditions.Wait(condition.InstancesReady, "SnapshotGone",
		"The snapshots for %s are gone. Its unused PVCs are deleted, and it starts again.", one.Name)
	d.ReleaseClaims(one)
	d.ReleaseWorkloads(one)
	return nil
}

// newestSnapshots returns the latest [snapshotSet] from which a replica can catch up, or nil.
func newestSnapshots(volumes []observe.Volume, state *observe.State) map[string]*foreign.VolumeSnapshot {
	var newest map[string]*foreign.VolumeSnapshot
	var newestTime string
	all := state.OwnSnapshots()
	for _, snapshot := range all {
		// Times in RFC 3339 and UTC sort as text.
		finished := snapshot.Annotations[contract.SnapshotFinishedAnnotation]
		if finished <= newestTime || !state.CanCatchUpFrom(snapshot) {
			continue
		}
		if set := snapshotSet(volumes, snapshot, all); set != nil {
			newest = set
			newestTime = finished
		}
	}
	return newest
}

// snapshotSet returns a usable snapshot for every volume, by the PVC's name, from the same backup as a given
// snapshot. It returns nil if a volume has none.
func snapshotSet(
	volumes []observe.Volume, given *foreign.VolumeSnapshot, all []*foreign.VolumeSnapshot,
) map[string]*foreign.VolumeSnapshot {
	set := map[string]*foreign.VolumeSnapshot{}
	for _, volume := range volumes {
		i := slices.IndexFunc(all, func(snapshot *foreign.VolumeSnapshot) bool {
			return areOfOneBackup(snapshot, given) && isSnapshotOf(volume, snapshot)
		})
		if i < 0 {
			return nil
		}
		snapshot := all[i]
		if !snapshot.Status.ReadyToUse || snapshot.DeletionTimestamp != nil || !volume.CanHold(snapshot) {
			return nil
		}
		set[volume.ClaimName] = snapshot
	}
	return set
}

func areOfOneBackup(a, b *foreign.VolumeSnapshot) bool {
	backup := observe.Backups.ParentLabel()
	const finished = contract.SnapshotFinishedAnnotation
	return a.Labels[backup] == b.Labels[backup] && a.Annotations[finished] == b.Annotations[finished]
}

func isSnapshotOf(volume observe.Volume, snapshot *foreign.VolumeSnapshot) bool {
	return snapshot.Labels[contract.VolumeRoleLabel] == volume.Role &&
		snapshot.Labels[contract.TablespaceLabel] == mc.LabelValue(volume.Tablespace)
}
