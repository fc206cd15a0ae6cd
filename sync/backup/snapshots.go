package backup

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// snapshots decides about a Backup's VolumeSnapshots, in every stage.
type snapshots struct {
	res      *mc.Response
	observed *mc.Observed
	backup   *v1alpha1.Backup

	owners      Owners
	ownersKnown bool

	// decoded has what [snapshots.applied] has returned, by name.
	decoded map[string]*foreign.VolumeSnapshot
}

func newSnapshots(res *mc.Response, observed *mc.Observed, backup *v1alpha1.Backup) snapshots {
	owners, known := NewOwners(observed, backup)
	decoded := map[string]*foreign.VolumeSnapshot{}
	return snapshots{res: res, observed: observed, backup: backup, owners: owners, ownersKnown: known, decoded: decoded}
}

// applied returns a snapshot as it was last asked for, with the changes that this sync has made to it.
func (s snapshots) applied(name string) *foreign.VolumeSnapshot {
	if s.decoded[name] == nil {
		s.decoded[name] = foreign.Snapshots.Applied(s.observed, name)
	}
	return s.decoded[name]
}

func (s snapshots) want(snapshot *foreign.VolumeSnapshot) {
	s.owners.Apply(snapshot)
	s.res.Want(snapshot)
}

// keep makes the snapshots follow the deletion policy and snapshotOwnerReference.
// It is false if the request does not allow that.
func (s snapshots) keep() bool {
	if !s.observed.Manages(foreign.Snapshots.Resource) {
		s.res.Stall(ConditionCompleted, "SnapshotsOff",
			"The method %s is switched off in this installation. Set the chart's value optionalKinds.%s.",
			v1alpha1.MethodSnapshot, foreign.Snapshots.Plural)
		return false
	}
	if !s.ownersKnown {
		cluster.HoldForSecondOwner(s.res, ConditionCompleted,
			"For curl, `statehook render --request` prints a complete body.")
		return false
	}
	for _, snapshot := range foreign.Snapshots.Children(s.observed) {
		wanted := s.applied(snapshot.Name)
		s.want(wanted)
		if cluster.IsRetained(wanted) {
			cluster.AwaitRetention(s.res, api.Retain, snapshot)
		}
	}
	return true
}

// releaseWithCluster gives up the snapshots that were to go with a Cluster that has gone. It is true if there are any.
func (s snapshots) releaseWithCluster() bool {
	var released bool
	for _, snapshot := range foreign.Snapshots.Children(s.observed) {
		if s.owners.hasLostItsCluster(snapshot) {
			s.res.Release(snapshot)
			released = true
		}
	}
	return released
}

// take asks for the planned snapshots, while the Pod with that UID holds PostgreSQL in backup mode, or waits
// for those of a stopped instance. They get the annotations too.
func (s snapshots) take(plan *contract.BackupPlan, pod types.UID, annotations map[string]string) {
	s.res.Wait(ConditionCompleted, "TakingSnapshots",
		"Waiting for the snapshots to be taken. If that takes long, see their Events, and the Backup's.")
	for _, snapshot := range foreign.Snapshots.Children(s.observed) {
		if snapshot.Annotations[contract.SnapshotAttemptAnnotation] == string(pod) {
			s.holdForError(snapshot)
		} else {
			// What a failed attempt left is older than this backup's start, and so of no use to it.
			s.res.Release(snapshot)
		}
	}
	for _, planned := range plan.Snapshots {
		if foreign.Snapshots.Child(s.observed, planned.Name) == nil {
			snapshot := buildSnapshot(s.backup, plan, planned, pod)
			maps.Copy(snapshot.Annotations, annotations)
			s.want(snapshot)
		}
	}
}

// holdForError does not give up, since the snapshotter tries again.
func (s snapshots) holdForError(snapshot *foreign.VolumeSnapshot) {
	if message := snapshot.Status.Error.Message; message != "" && !snapshot.Status.ReadyToUse {
		s.res.Hold(ConditionCompleted, "SnapshotError", "The VolumeSnapshot %s reports: %s", snapshot.Name, message)
	}
}

// firstLost names a planned snapshot that is gone or going, if there is one.
func (s snapshots) firstLost(plan []contract.PlannedSnapshot) (string, bool) {
	for _, planned := range plan {
		snapshot := foreign.Snapshots.Child(s.observed, planned.Name)
		if snapshot == nil || snapshot.DeletionTimestamp != nil {
			return planned.Name, true
		}
	}
	return "", false
}

// complete writes the record on the snapshots once all are ready to use, and is true when that has come back.
// None of them may be lost.
func (s snapshots) complete(record *record) bool {
	total := len(record.Plan.Snapshots)
	var ready, marked int
	for _, planned := range record.Plan.Snapshots {
		snapshot := foreign.Snapshots.Child(s.observed, planned.Name)
		s.holdForError(snapshot)
		if snapshot.Status.ReadyToUse {
			ready++
		}
		if snapshot.Annotations[contract.SnapshotFinishedAnnotation] != "" {
			marked++
		}
	}
	if ready < total {
		s.res.Wait(ConditionCompleted, "WaitingForSnapshots",
			"Waiting for the storage to make the snapshots ready to use: %d of %d are.", ready, total)
		return false
	}

	for _, planned := range record.Plan.Snapshots {
		snapshot := s.applied(planned.Name)
		markFinished(snapshot, record)
		s.want(snapshot)
	}
	if marked < total {
		s.res.Wait(ConditionCompleted, "Recording", "Waiting for the snapshots to carry the result.")
		return false
	}
	return true
}
