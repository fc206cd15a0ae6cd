package backup

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// outcome says how a Backup stands. It keeps the status, the condition Completed and the request in
// step when an attempt or the whole Backup fails.
type outcome struct {
	res    *mc.Response
	status v1alpha1.BackupStatus

	backup  *v1alpha1.Backup
	request *corev1.ConfigMap
	now     time.Time
}

func newOutcome(res *mc.Response, seen *observation) *outcome {
	return &outcome{
		res:     res,
		status:  v1alpha1.BackupStatus{Phase: v1alpha1.BackupPending},
		backup:  seen.backup,
		request: seen.request,
		now:     seen.Now,
	}
}

// fail ends the Backup. Without its request, it hears no more of its Cluster.
func (o *outcome) fail(reason, format string, args ...any) {
	o.status.Phase = v1alpha1.BackupFailed
	o.res.Release(o.request)
	o.res.Stall(ConditionCompleted, reason, format, args...)
}

// failJob ends the Backup for a fault of its Job. The text completes a sentence about the Job.
func (o *outcome) failJob(fault string) {
	o.fail("JobFailed",
		"The Job %[1]s %[2]s. Read its log with `kubectl -n %[3]s logs job/%[1]s`, and delete it to try again.",
		childName(o.backup), fault, o.backup.Namespace)
}

// retry ends an attempt whose fault may pass. Its Job goes only once the failure has come back in
// the request, so that no attempt goes uncounted.
func (o *outcome) retry(attempt int, cause string) {
	// The Job of an earlier statehook has no number. It may have failed long ago, and nobody expects its
	// Backup to start now.
	if attempt == 0 || attempt >= MaxAttempts {
		o.failJob("failed: " + cause)
		return
	}
	counted := failures{Count: attempt, Cause: cause, At: o.now.UTC().Truncate(time.Second)}
	o.res.Want(buildRequest(o.backup, counted))
	o.awaitNextAttempt(counted)
}

// interrupt is [outcome.retry] for a cause that the Cluster's answer shows. The last attempt is left to end by itself,
// because a failed Backup gets no answer, and would then find nothing wrong with its Job.
func (o *outcome) interrupt(attempt int, cause string, failed failures) {
	if attempt < MaxAttempts {
		o.retry(attempt, cause)
		return
	}
	o.res.Want(buildRequest(o.backup, failed))
	o.res.Wait(ConditionCompleted, "Running",
		"Waiting for the Job %s to end. This last attempt will probably fail: %s.", childName(o.backup), cause)
}

// awaitNextAttempt reports the pause after a failure, and asks for a call at its end.
func (o *outcome) awaitNextAttempt(failed failures) {
	next := failed.nextAttempt()
	o.status.Phase = v1alpha1.BackupRunning
	o.res.Hold(ConditionCompleted, "Retrying", "Attempt %d of %d failed: %s. The next begins at %s.",
		failed.Count, MaxAttempts, failed.Cause, next.Format(time.RFC3339))
	o.res.ResyncAfter(max(next.Sub(o.now), time.Second))
}
