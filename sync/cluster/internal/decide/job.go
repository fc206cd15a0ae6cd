package decide

import (
	"slices"

	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/report"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

// runJob starts the Job that fills an instance's volumes, and follows it.
func runJob(one *observe.Instance, origin *plan.Origin, state *observe.State, d *draft) {
	name := names.Job(one.Name, origin.Role)
	hash := jobHash(one, origin, state)

	conditionType := condition.Initialized
	if state.Initialized {
		conditionType = condition.InstancesReady
	}
	progress := report.JobProgress(d.Lineup.All())
	d.conditions.Wait(conditionType, "WaitingForJob",
		"Waiting for Job %[1]s to make the data directory.%[3]s "+
			"`kubectl -n %[2]s logs job/%[1]s` shows its log, and its Pod's Events why it has not started.",
		name, state.Namespace, progress)

	// The Job's Pod would keep such a PVC from going.
	hasDoomedClaim := slices.ContainsFunc(one.Claims, func(claim *observe.Claim) bool {
		return claim.IsDeleted() || claim.IsWithdrawn()
	})
	// The Job of a snapshot is told the data PVC's UID.
	awaitsClaimUID := origin.Role == names.JobSnapshotRecovery && one.DataClaim == nil
	if len(one.Jobs) == 0 && !hasDoomedClaim && !awaitsClaimUID {
		d.Jobs = append(d.Jobs, plan.Job{Instance: one, Origin: origin, Hash: hash})
	}

	for _, job := range one.Jobs {
		switch {
		case hasDoomedClaim:
			d.Release(job.Job)
		case job.Succeeded && one.DataClaim != nil:
			// The instance is not filled, so the Job has worked on an earlier PVC of that name. It runs again.
			d.Release(job.Job)
		case job.Name != name || job.Annotations[names.SpecHashAnnotation] != hash:
			// A Job cannot be changed, so it is made again, also after a failure. The new one leaves a
			// finished data directory alone.
			d.Release(job.Job)
		case job.Failed:
			d.conditions.Stall(conditionType, "JobFailed",
				"Job %[1]s failed: %[3]s. `kubectl -n %[2]s logs job/%[1]s` shows its log. "+
					"Correct the spec, or delete the Job, to try again.",
				job.Name, job.Namespace, state.Objects.JobFailure(job.Job))
		default:
			report.UnfinishedJob(job.Job, progress, state.Objects, conditionType, d.conditions)
		}
	}
}

func jobHash(one *observe.Instance, origin *plan.Origin, state *observe.State) string {
	work := spechash.Job{PodHash: one.PodHash, Args: origin.Args, Env: origin.Env, Bootstraps: !state.Initialized}
	return work.Hash(state.Spec)
}

// releaseFinishedJobs waits until the data PVC has come back marked as ready. A request that showed neither the
// mark nor the Job would start the Job again.
func releaseFinishedJobs(one *observe.Instance, d *draft) {
	d.conditions.Pass(condition.Initialized, "Initialized", "The data directory exists.")
	if one.DataClaim.IsReady() {
		d.ReleaseJobs(one)
	}
}
