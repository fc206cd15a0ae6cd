package backup

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// startJob is the stage without a Job. It asks for one, or says what keeps it from starting.
// Each attempt gets a plan of its own.
func startJob(seen *observation, out *outcome, clusters cluster.Settings) {
	res, backup := out.res, seen.backup
	res.Want(buildRequest(backup, seen.failures))
	if seen.Now.Before(seen.failures.nextAttempt()) {
		out.awaitNextAttempt(seen.failures)
		return
	}

	if seen.source == nil {
		reportSilentCluster(res, seen)
		return
	}
	name := backup.Spec.Cluster.Name
	source, err := seen.source.Cluster(backup.Namespace, name)
	if err != nil {
		res.Hold(ConditionCompleted, "ClusterInvalid", "Correct the spec of the Cluster %s: %v", name, err)
		return
	}
	if refused := findRefusal(backup, source); refused != nil {
		res.Stall(ConditionCompleted, refused.reason, "%s", refused.message)
		return
	}
	primary := seen.source.Primary
	if primary == nil || !primary.Current {
		res.Wait(ConditionCompleted, "WaitingForPrimary",
			"Waiting for the Cluster %s to have a ready primary that runs with its present spec. "+
				"Its conditions say why it has none.%s", source.Name, seen.failures.messageSuffix())
		return
	}
	from, isChosen := chooseInstance(seen, source), true
	if isCold(backup, source) {
		from, isChosen = chooseInstanceToStop(res, seen, source)
	}
	if !isChosen {
		return
	}
	plan := newPlan(seen, source, from)
	for _, snapshot := range plan.Snapshots {
		if !slices.Contains(from.Claims, snapshot.Claim) {
			res.Wait(ConditionCompleted, "WaitingForVolume",
				"Waiting for the Pod %s to use the PVC %s. The conditions of the Cluster %s say why it does not.",
				from.Name, snapshot.Claim, source.Name)
			return
		}
	}

	job := buildJob(backup, plan, clusters.BackupPod(source, plan.Instance, "backup"), seen.failures.Count+1)
	res.Want(job)
	res.Want(buildRBAC(backup, plan, job)...)
	res.Wait(ConditionCompleted, "Starting",
		"Waiting for the Job %s to be made.%s", job.Name, seen.failures.messageSuffix())
	awaitJob(res, seen)
}

// awaitJob names a Job that the API server keeps refusing, of which Metacontroller tells the hooks nothing.
func awaitJob(res *mc.Response, seen *observation) {
	backup := seen.backup
	// The condition exists only while the Job is missing, and so says since when.
	since := seen.Now
	if last := meta.FindStatusCondition(backup.Status.Conditions, ConditionJobCreated); last != nil {
		since = last.LastTransitionTime.Time
	}
	if !res.Overdue(since) {
		res.Note(ConditionJobCreated, false, "Creating",
			"Waiting for the API server to take the Job %s.", childName(backup))
		return
	}
	res.Hold(ConditionJobCreated, "JobRefused",
		"The API server keeps refusing the Job %s, as for a quota or a policy. "+
			"`kubectl -n %s describe pgb/%s` shows its answer among the Events.",
		childName(backup), backup.Namespace, backup.Name)
}

// reportSilentCluster gives a Cluster the time to answer before it calls it missing.
func reportSilentCluster(res *mc.Response, seen *observation) {
	name := seen.backup.Spec.Cluster.Name
	if cluster.Sources.Known(seen.Observed) {
		res.Hold(ConditionCompleted, mc.ReasonRelatedUnknown,
			"The request has the related objects that an earlier statehook asked for. "+
				"That ends within 20 minutes, or when you restart Metacontroller.")
		return
	}
	if seen.request == nil || !res.Overdue(seen.request.CreationTimestamp.Time) {
		res.Wait(ConditionCompleted, "WaitingForCluster",
			"Waiting for the Cluster %s, which must be in this namespace, to name its primary.", name)
		return
	}
	res.Hold(ConditionCompleted, "ClusterMissing",
		"The Cluster %s does not exist in this namespace, is being deleted, "+
			"or is held up as its own conditions say. Create it, or see those.", name)
}
