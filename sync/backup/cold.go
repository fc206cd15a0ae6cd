package backup

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Cold snapshots are those of a stopped instance:
//
//  1. Once the Job's container runs, the request asks the Cluster for a stop.
//  2. Once the Cluster answers that PostgreSQL is shut down, the snapshots are asked for.
//  3. The Job ends when they are cut. Its result is recorded only if the instance is still stopped where it was.
//  4. Once the record exists, or the attempt has failed, the request no longer asks for the stop.

// chooseInstanceToStop says why, and is not ok, while none can be stopped. The answer must have a primary.
func chooseInstanceToStop(
	res *mc.Response, seen *observation, source *v1alpha1.Cluster,
) (chosen cluster.BackupInstance, ok bool) {
	chosen, ok = *seen.source.Primary, true
	// A replica that is away for a moment is no reason to stop the primary.
	if !wantsPrimary(seen.backup, source) && *source.Spec.Instances > 1 {
		chosen, ok = spareReplica(seen.source.Replicas)
	}
	switch {
	case !seen.source.Primary.CanStop, ok && !chosen.CanStop:
		res.Stall(ConditionCompleted, "ManagerTooOld",
			"The Cluster %s runs the manager of an earlier statehook, which cannot stop for cold snapshots. "+
				"Replace its Pods with the annotation %s, or set spec.online to true.",
			source.Name, api.RestartAnnotation)
		return chosen, false
	case !ok || !seen.source.CanSpareInstance:
		res.Wait(ConditionCompleted, "WaitingForInstances",
			"Waiting for the Cluster %s to have a valid spec and all its instances in service, before one is stopped. "+
				"Its conditions say what is amiss.%s", source.Name, seen.failures.messageSuffix())
		return chosen, false
	}
	return chosen, true
}

// spareReplica prefers one that synchronous commits can do without.
func spareReplica(replicas []cluster.BackupInstance) (chosen cluster.BackupInstance, ok bool) {
	for _, replica := range replicas {
		if replica.CanStandIn && (!ok || chosen.IsNeededForCommits) {
			chosen, ok = replica, true
		}
	}
	return chosen, ok
}

// takeCold is for a Job whose container, in the Pod with that UID, has run since that time.
func takeCold(
	seen *observation, out *outcome, snapshots snapshots, plan *contract.BackupPlan, pod types.UID, since time.Time,
) {
	stop := contract.Stop{Instance: plan.Instance, Until: since.Add(contract.StopLimit).UTC()}
	request := buildRequest(seen.backup, seen.failures)
	metav1.SetMetaDataAnnotation(&request.ObjectMeta, contract.StopAnnotation, toJSON(stop))
	out.res.Want(request)

	if seen.source == nil || seen.source.Stopped == nil || !seen.source.Stopped.Equal(stop) {
		out.res.Wait(ConditionCompleted, "Stopping",
			"Waiting for the Cluster %s to stop %s.", seen.backup.Spec.Cluster.Name, plan.Instance)
		return
	}
	if slices.ContainsFunc(seen.source.Replicas, func(replica cluster.BackupInstance) bool {
		return replica.Name == plan.Instance && replica.IsNeededForCommits
	}) {
		out.res.Wait(ConditionCompleted, "TakingSnapshots",
			"Waiting for the snapshots of %s, without which synchronous commits wait.", plan.Instance)
	}
	snapshots.take(plan, pod, map[string]string{contract.SnapshotStopAnnotation: toJSON(seen.source.Stopped.WAL)})
}

// coldFault says why the attempt of that Pod cannot go on, or is "". The Pod may be nil.
func (o *observation) coldFault(plan *contract.BackupPlan, pod *corev1.Pod) string {
	if !plan.SnapshotOptions.Cold || pod == nil {
		return ""
	}
	if isOfReplica := plan.PrimaryAddress != ""; isOfReplica && o.source != nil && o.source.Primary == nil {
		return "the Cluster has no primary, and may need " + plan.Instance
	}
	var stoppedAt string
	if o.request != nil && o.source != nil && o.source.Stopped != nil && o.source.Stopped.Instance == plan.Instance {
		stoppedAt = toJSON(o.source.Stopped.WAL)
	}
	for _, snapshot := range foreign.Snapshots.Children(o.Observed) {
		isOfAttempt := snapshot.Annotations[contract.SnapshotAttemptAnnotation] == string(pod.UID)
		if isOfAttempt && snapshot.Annotations[contract.SnapshotStopAnnotation] != stoppedAt {
			return plan.Instance + " may not have stayed stopped until its snapshots were taken"
		}
	}
	return ""
}
