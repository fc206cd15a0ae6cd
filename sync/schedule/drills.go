package schedule

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	// startLimit is how long a drill's Pod may take to get a node, its volumes and its images.
	startLimit = 30 * time.Minute
	// retryPause follows a drill that has failed for a reason that may pass.
	retryPause = time.Hour
)

// advanceDrills follows the open drill, or opens the next one when it is due. It returns what to remember.
// No run ever waits for a drill.
func (s Syncer) advanceDrills(seen *observation, made runs, res *mc.Response) drills {
	known := seen.memory.Drills
	if seen.schedule.Spec.Drill == nil {
		known = drills{Proof: known.Proof}
	}
	for _, job := range mc.Jobs.Children(seen.Observed) {
		if !keepsJob(known) || job.Name != drillName(seen.schedule, known.Last.Began) {
			res.Release(job)
		}
	}
	switch {
	case seen.schedule.Spec.Drill == nil:
		return known
	case known.Open:
		return s.followDrill(seen, known, res)
	}

	backup := seen.lastRestorable()
	mayBegin := !seen.schedule.Spec.Suspend && seen.cluster != nil && backup != nil
	if !mayBegin || !isDrillDue(seen, made, backup, res) {
		return known
	}
	known.Last = newDrill(seen, backup)
	known.Open = true
	return known
}

func newDrill(seen *observation, backup *v1alpha1.Backup) drill {
	return drill{Began: seen.now, Run: seen.runOf(backup), SpecHash: drillHash(seen.schedule)}
}

// keepsJob reports whether the last drill's Job is to exist. That of a failed one stays for its log, unless it never
// started, and might still do so.
func keepsJob(known drills) bool {
	return known.Open || (known.Failure != nil && known.Failure.Reason != contract.DrillCannotStart)
}

func drillHash(schedule *v1alpha1.ScheduledBackup) string {
	return contract.SpecHash(toJSON(schedule.Spec.Drill))
}

// isDrillDue takes the Backup that a drill would restore.
func isDrillDue(seen *observation, made runs, backup *v1alpha1.Backup, res *mc.Response) bool {
	known := seen.memory.Drills
	// The Job's name must be a new one.
	if !hasPassed(seen, known.Last.Began.Add(time.Second), res) {
		return false
	}
	if known.Failure != nil && isRetryDue(seen, known, res) {
		return true
	}
	if seen.drillTimes == nil {
		return seen.runOf(backup).After(known.Last.Run)
	}
	due := seen.drillTimes.Next(seen.since(known.Last.Began))
	if !hasPassed(seen, due, res) {
		return false
	}
	// A run that is under way may soon bring a newer Backup.
	return !made.Open || hasPassed(seen, due.Add(grace), res)
}

// isRetryDue is true once the user has changed spec.drill or deleted the failed Job, or a passing fault had its time.
func isRetryDue(seen *observation, known drills, res *mc.Response) bool {
	jobWasDeleted := keepsJob(known) && seen.drillJob(known.Last) == nil
	if jobWasDeleted || known.Last.SpecHash != drillHash(seen.schedule) {
		return true
	}
	return known.Failure.Reason.MayPass() && hasPassed(seen, known.Failure.Ended.Add(retryPause), res)
}

// followDrill goes by the Job's main container, since a sidecar may keep the Pod from ever being done.
func (s Syncer) followDrill(seen *observation, known drills, res *mc.Response) drills {
	job := seen.drillJob(known.Last)
	if job == nil {
		return s.startDrill(seen, known, res)
	}
	_, main := seen.JobContainer(job, cluster.DrillContainer)
	ended := main.State.Terminated
	switch {
	case ended != nil && ended.ExitCode == 0:
		return withResult(seen, known, job, ended)
	case ended != nil:
		return withFailure(seen, known, failureOf(seen, job))
	case mc.JobFailed(job), mc.JobSucceeded(job):
		// The Pod, which has the result, may reach the cache later than its Job.
		if res.Overdue(mc.JobEnd(job)) {
			return withFailure(seen, known, failureOf(seen, job))
		}
	case cluster.HasLostItsPod(seen.Observed, res, job):
		lost := contract.DrillError{Reason: contract.DrillInterrupted, Cause: cluster.LostPodCause}
		return withFailure(seen, known, lost)
	case main.State.Running == nil && hasPassed(seen, job.CreationTimestamp.Add(startLimit), res):
		cause := fmt.Sprintf("its Pod has not started within %s: %s", startLimit, whyNotStarted(seen, job))
		return withFailure(seen, known, contract.DrillError{Reason: contract.DrillCannotStart, Cause: cause})
	}
	return known
}

// startDrill asks for the Job of the open drill.
func (s Syncer) startDrill(seen *observation, known drills, res *mc.Response) drills {
	backup := seen.backupOf(known.Last.Run)
	if newer := seen.lastRestorable(); !seen.canRestore(backup) && newer != nil && seen.now.After(known.Last.Began) {
		known.Last = newDrill(seen, newer)
		return known
	}
	cause := "its Job does not exist: it was deleted, or the API server refuses it, as the Events would show"
	job, err := s.buildDrillJob(seen, known.Last, backup)
	if err != nil {
		cause = err.Error()
	}
	if hasPassed(seen, known.Last.Began.Add(startLimit), res) {
		return withFailure(seen, known, contract.DrillError{Reason: contract.DrillCannotStart, Cause: cause})
	}
	if err != nil {
		res.Hold(ConditionProven, string(contract.DrillCannotStart), "The drill of the Backup %s cannot start: %s.",
			backupName(seen.schedule, known.Last.Run), cause)
		return known
	}
	res.Want(job)
	return known
}

// withResult closes a drill whose container has succeeded. The result is its termination message.
func withResult(seen *observation, known drills, job *batchv1.Job, ended *corev1.ContainerStateTerminated) drills {
	var result contract.DrillResult
	if err := json.Unmarshal([]byte(ended.Message), &result); err != nil || result.RestoreSeconds <= 0 {
		return withFailure(seen, known, contract.ReadDrillError("it ended without a result"))
	}
	known.Open = false
	known.Failure = nil
	known.Proof = &v1alpha1.Proof{
		Time:            ended.FinishedAt,
		Backup:          backupName(seen.schedule, known.Last.Run),
		BackupID:        job.Annotations[backupIDAnnotation],
		RestoreDuration: metav1.Duration{Duration: time.Duration(result.RestoreSeconds) * time.Second},
		CheckedWith:     result.CheckedWith,
	}
	if ended.FinishedAt.IsZero() {
		known.Proof.Time = metav1.NewTime(seen.now)
	}
	return known
}

func withFailure(seen *observation, known drills, failure contract.DrillError) drills {
	known.Open = false
	known.Failure = &drillFailure{Run: known.Last.Run, Ended: seen.now, Reason: failure.Reason, Cause: failure.Cause}
	return known
}

func failureOf(seen *observation, job *batchv1.Job) contract.DrillError {
	ranPastDeadline := slices.ContainsFunc(job.Status.Conditions, func(condition batchv1.JobCondition) bool {
		return condition.Reason == batchv1.JobReasonDeadlineExceeded
	})
	if ranPastDeadline {
		return contract.DrillError{Reason: contract.DrillTimedOut, Cause: "its Job ran past spec.drill.timeout"}
	}
	return contract.ReadDrillError(cmp.Or(seen.JobFailure(job), "its Pod is gone, and the result with it"))
}

// whyNotStarted says what the Job's Pod waits for, as far as its status tells.
func whyNotStarted(seen *observation, job *batchv1.Job) string {
	pods := seen.JobPods(job)
	if len(pods) == 0 {
		return "the Job gets no Pod, which the API server may refuse for a quota or a policy"
	}
	status := &pods[0].Status
	for _, condition := range status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return fmt.Sprintf("it fits no node (%.500s)", condition.Message)
		}
	}
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && waiting.Message != "" {
			return fmt.Sprintf("its container %s has %s (%.500s)", container.Name, waiting.Reason, waiting.Message)
		}
	}
	return "a volume or a Secret may not be mountable, as the Pod's Events would show"
}
