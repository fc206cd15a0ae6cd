package observe

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
)

// Job is an observed Job, with how it has ended.
type Job struct {
	*batchv1.Job
	// Succeeded and Failed are both false while it runs.
	Succeeded, Failed bool
	// IsHopeless is set if its manager has said that another attempt cannot help.
	IsHopeless bool
	// filledClaims is set if it has succeeded on the PVCs that exist now.
	filledClaims bool
}

// ReadJob looks at the Job's Pods too, because a sidecar that never exits keeps the Job itself from ending.
func ReadJob(job *batchv1.Job, objects *mc.Observed) Job {
	succeeded := mc.JobSucceeded(job)
	failed := mc.JobFailed(job)
	isHopeless := slices.ContainsFunc(job.Status.Conditions, func(condition batchv1.JobCondition) bool {
		return condition.Reason == batchv1.JobReasonPodFailurePolicy
	})
	for _, pod := range objects.JobPods(job) {
		for _, container := range pod.Status.ContainerStatuses {
			ended := container.State.Terminated
			if ended == nil || container.Name != job.Labels[names.JobRoleLabel] {
				continue
			}
			// A Pod that does not end gets no successor, so there will be no other attempt.
			keptBySidecar := len(pod.Spec.Containers) > 1 && !mc.PodEnded(pod)
			succeeded = succeeded || ended.ExitCode == 0
			isHopeless = isHopeless || ended.ExitCode == contract.ExitHopeless
			failed = failed || ended.ExitCode == contract.ExitHopeless || keptBySidecar
		}
	}
	return Job{
		Job:          job,
		Succeeded:    succeeded,
		Failed:       failed && !succeeded,
		IsHopeless:   isHopeless,
		filledClaims: succeeded && !isOlderThanAClaim(job, objects),
	}
}

// isOlderThanAClaim is true of a Job that may have filled an earlier volume of the same name.
func isOlderThanAClaim(job *batchv1.Job, objects *mc.Observed) bool {
	for _, name := range MountedClaims(&job.Spec.Template.Spec) {
		claim := mc.Claims.Child(objects, name)
		if claim != nil && job.CreationTimestamp.Before(&claim.CreationTimestamp) {
			return true
		}
	}
	return false
}
