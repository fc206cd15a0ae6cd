package backup

import (
	"encoding/json"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// followJob is the stage with a Job and no record. It goes by the Job's main container, since a sidecar
// may keep the Pod from ever being ready or done.
func followJob(seen *observation, out *outcome, snapshots snapshots) {
	res, job := out.res, seen.job
	attempt := attemptOf(job)
	if attempt > 0 && attempt <= seen.failures.Count {
		// This Job's failure has been counted, so it can make way for the next.
		res.Release(job)
		out.awaitNextAttempt(seen.failures)
		return
	}
	plan, err := readPlan(seen.backup, job)
	if err != nil {
		out.failJob(err.Error())
		return
	}
	res.Want(buildRBAC(seen.backup, plan, job)...)
	out.status.Phase = v1alpha1.BackupRunning
	out.status.Instance = plan.Instance

	pod, main := seen.JobContainer(seen.job, Container)
	ended := main.State.Terminated
	isUnderWay := ended == nil && !mc.JobFailed(job) && !mc.JobSucceeded(job)
	change := seen.sourceChange(plan)
	coldFault := seen.coldFault(plan, pod)
	switch {
	case isUnderWay && cluster.HasLostItsPod(seen.Observed, res, job):
		out.retry(attempt, cluster.LostPodCause)
	case isUnderWay && coldFault != "":
		out.interrupt(attempt, coldFault, seen.failures)
	case coldFault != "" && ended != nil && ended.ExitCode == 0:
		out.retry(attempt, coldFault)
	case ended != nil && ended.ExitCode == 0:
		recordResult(seen, out, plan, ended.Message)
	case ended != nil && ended.ExitCode == contract.ExitHopeless, failedByPolicy(job):
		out.failJob("failed: " + seen.JobFailure(job))
	case ended != nil, mc.JobFailed(job):
		out.retry(attempt, seen.JobFailure(job))
	case mc.JobSucceeded(job):
		res.Hold(ConditionCompleted, "ResultMissing",
			"The Job %s has ended, but its Pod shows no result. If the Pod is gone, delete the Job to try again.",
			job.Name)
	case attempt > 0 && change != "":
		// The Job may be waiting for a server that will never answer.
		out.interrupt(attempt, change, seen.failures)
	case main.State.Running != nil && plan.SnapshotOptions.Cold:
		takeCold(seen, out, snapshots, plan, pod.UID, main.State.Running.StartedAt.Time)
	case main.Ready && len(plan.Snapshots) > 0 && !plan.SnapshotOptions.Cold:
		// The container is ready while it holds PostgreSQL in backup mode.
		res.Want(buildRequest(seen.backup, seen.failures))
		snapshots.take(plan, pod.UID, nil)
		holdForArchive(res, seen.backup, seen.source)
	case main.State.Running != nil:
		res.Want(buildRequest(seen.backup, seen.failures))
		holdForArchive(res, seen.backup, seen.source)
		res.Wait(ConditionCompleted, "Running",
			"Waiting for the Job %s, which is taking the backup.%s%s",
			job.Name, cluster.JobProgress(job), seen.failures.messageSuffix())
	default:
		res.Want(buildRequest(seen.backup, seen.failures))
		res.HoldForJob(ConditionCompleted, job, imageSetting)
		res.Wait(ConditionCompleted, "Running",
			"Waiting for the Pod of the Job %s to start. If that takes long, see its Events.%s",
			job.Name, seen.failures.messageSuffix())
	}
}

// recordResult asks for the record. The result is the termination message of a container that succeeded.
func recordResult(seen *observation, out *outcome, plan *contract.BackupPlan, message string) {
	var result contract.BackupResult
	err := json.Unmarshal([]byte(message), &result)
	if err != nil || result.StoppedAt.IsZero() {
		out.failJob("ended without a result")
		return
	}
	if len(plan.Snapshots) > 0 && result.Cut != seen.snapshotDigest(plan) {
		out.failJob("saw a snapshot that has since been deleted")
		return
	}
	out.res.Want(buildRecord(seen.backup, &record{Plan: *plan, Result: result}))
	out.res.Wait(ConditionCompleted, "Recording",
		"Waiting for the ConfigMap %s to hold the result.", childName(seen.backup))
}

// failedByPolicy reports whether the Job ended with [contract.ExitHopeless]. It knows that when its Pod has gone.
func failedByPolicy(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(condition batchv1.JobCondition) bool {
		return condition.Type == batchv1.JobFailed && condition.Reason == batchv1.JobReasonPodFailurePolicy
	})
}

// holdForArchive names a problem of the archive, for which the backup will wait at its end.
func holdForArchive(res *mc.Response, backup *v1alpha1.Backup, source *cluster.BackupSource) {
	if source == nil || source.ArchiveProblem == "" {
		return
	}
	res.Hold(ConditionCompleted, "WaitingForArchive",
		"The backup is being taken, and can end only once its WAL is archived. The Cluster %s reports: %s",
		backup.Spec.Cluster.Name, source.ArchiveProblem)
}

// imageSetting completes the advice for a container whose image cannot be pulled.
func imageSetting(container string) string {
	return cluster.ImageSetting(container) + " of the Cluster, then delete the Job"
}
