package schedule

import (
	"fmt"
	"time"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// reportDrills keeps a schedule Ready during a drill, unless that is the first, or follows one that failed.
func reportDrills(seen *observation, known drills, res *mc.Response) {
	if seen.schedule.Spec.Drill == nil {
		return
	}
	if job := seen.drillJob(known.Last); known.Open && job != nil {
		res.HoldForJob(ConditionProven, job, func(container string) string {
			return cluster.ImageSetting(container) + " of the Cluster"
		})
	}
	switch {
	case known.Failure != nil:
		reportDrillFailure(seen, known, res)
	case known.Proof != nil:
		res.Pass(ConditionProven, "Proven", "The Backup %s was restored in %s, and has passed its checks.",
			known.Proof.Backup, known.Proof.RestoreDuration.Duration)
	case known.Open:
		res.Wait(ConditionProven, "WaitingForDrill", "Waiting for the Job %s to prove the Backup %s.",
			drillName(seen.schedule, known.Last.Began), backupName(seen.schedule, known.Last.Run))
	default:
		res.Note(ConditionProven, false, "NoDrillYet", "No drill has run yet.")
	}
}

func reportDrillFailure(seen *observation, known drills, res *mc.Response) {
	failure := known.Failure
	reason, backup := string(failure.Reason), backupName(seen.schedule, failure.Run)
	summary := fmt.Sprintf("The drill of the Backup %s was not carried through, which says nothing about its data: %s.",
		backup, failure.Cause)
	if failure.Reason.IsVerdict() {
		summary = fmt.Sprintf("The Backup %s has failed its drill: %s.", backup, failure.Cause)
	}

	job := drillName(seen.schedule, known.Last.Began)
	advice := fmt.Sprintf("The Job %[1]s failed; read its log with `kubectl -n %[2]s logs job/%[1]s`, "+
		"and delete it to try again.", job, seen.schedule.Namespace)
	if !keepsJob(known) {
		advice = "A change of spec.drill tries again at once."
	}
	switch {
	case known.Open:
		res.Hold(ConditionProven, reason, "%s The next drill has begun, as the Job %s.", summary, job)
	case failure.Reason.MayPass():
		res.Hold(ConditionProven, reason, "%s The next try is at %s. %s",
			summary, failure.Ended.Add(retryPause).Format(time.RFC3339), advice)
	default:
		res.Stall(ConditionProven, reason, "%s %s", summary, advice)
	}
}
