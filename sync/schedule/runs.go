package schedule

import (
	"slices"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// advanceRuns asks for the Backup of the open run, opens the next one when it is due, and returns what to remember.
func advanceRuns(seen *observation, res *mc.Response) runs {
	next := withResults(seen, seen.memory.Runs)
	if seen.schedule.Spec.Suspend {
		return next
	}
	res.ResyncAfter(seen.runTimes.Next(seen.now).Sub(seen.Now))

	if seen.unfinished() != nil {
		return next
	}
	if next.Open {
		// Its Backup is yet to be made, or to reach the cache, or was deleted before it finished.
		res.Want(buildBackup(seen, next))
		return next
	}
	if due := dueRun(seen, next.Last); !due.IsZero() {
		next.Last = due
		next.Open = true
		next.Opened = seen.now
	}
	return next
}

// dueRun returns the newest run that is due after the last one, or zero. It stands for all that were missed.
func dueRun(seen *observation, last time.Time) time.Time {
	due := seen.runTimes.Latest(seen.since(last), seen.now)
	if due.IsZero() && seen.schedule.Spec.Immediate && last.IsZero() {
		due = seen.created()
	}
	// An earlier schedule of this name may have made that run, in the same second.
	isThatRun := func(backup *v1alpha1.Backup) bool { return seen.runOf(backup).Equal(due) }
	if slices.ContainsFunc(seen.earlier, isThatRun) {
		return time.Time{}
	}
	return due
}

// withResults adds what the Backups show. That also rebuilds a memory which was lost.
func withResults(seen *observation, known runs) runs {
	for _, backup := range seen.backups {
		run := seen.runOf(backup)
		if run.IsZero() {
			continue
		}
		if run.After(known.Last) {
			known.Last = run
			known.Open = true
			known.Opened = backup.CreationTimestamp.UTC()
		}
		if hasSucceeded(backup) && run.After(known.Good) {
			known = withSuccess(known, run, backup)
		}
		if run.Equal(known.Last) && hasFinished(backup) {
			known = withEnd(known, backup)
		}
	}
	return known
}

func withSuccess(known runs, run time.Time, backup *v1alpha1.Backup) runs {
	known.Good = run
	known.GoodEnded = run
	if stopped := backup.Status.StoppedAt; stopped != nil {
		known.GoodEnded = stopped.UTC()
	}
	if !backup.Spec.Incremental {
		known.Chain = 0
	}
	known.Chain++
	return known
}

// withEnd closes the last run. A failed Backup that is tried again and completes takes its failure back.
func withEnd(known runs, last *v1alpha1.Backup) runs {
	known.Open = false
	known.Opened = time.Time{}
	known.Failure = nil
	if hasFailed(last) {
		known.Failure = &runFailure{Run: known.Last, Cause: readyCondition(last).Message}
	}
	return known
}
