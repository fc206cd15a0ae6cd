package replay

import (
	"context"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/job"
)

// A recovery follows the newest timeline. What an older one wrote after the fork is "abandoned". It is usually the
// last moment of a primary that failed. But if the promoted one was lost in turn, the source may have gone on with
// the older timeline.

// leadsFrom is false for a position on a timeline that was abandoned before it.
func (a *archive) leadsFrom(timeline, lsn uint64) bool {
	return timeline >= a.history.Timeline || a.history.Passes(timeline, lsn)
}

// errAbandoned refuses a backup or a snapshot that was taken on an abandoned part of a timeline.
func (a *archive) errAbandoned(what string, timeline uint64) error {
	return job.Hopeless("%s is of the timeline %d, from a part that does not lead to the timeline %d; "+
		`choose another backup, or set targetTLI: "%[2]d" in the recoveryTarget`,
		what, timeline, a.history.Timeline)
}

// abandonedRuns returns the last unbroken WAL that each older timeline has past its fork, unless a restore in place
// has left that behind.
func (a *archive) abandonedRuns() []run {
	var runs []run
	for i, fork := range a.forks {
		child := a.history.Timeline
		if i+1 < len(a.forks) {
			child = a.forks[i+1].Timeline
		}
		if r := a.lastRunAfter(fork); len(r.Files) > 0 && !a.turns.begunBy(child) {
			runs = append(runs, r)
		}
	}
	return runs
}

// lastRunAfter goes back from an abandoned timeline's last segment, until it meets a gap or the fork.
func (a *archive) lastRunAfter(fork wal.Ancestor) run {
	size := a.history.SegmentSize
	var r run
	for _, name := range slices.Backward(a.listing) {
		segment, isSegment := size.Parse(name)
		if !isSegment || segment.Timeline != fork.Timeline || segment.Number < size.Number(fork.End) {
			continue
		}
		if len(r.Files) == 0 {
			r.End = size.Start(segment.Number + 1)
		} else if segment.Number+1 != r.First {
			break
		}
		r.Files = append(r.Files, name)
		r.First = segment.Number
	}
	slices.Reverse(r.Files)
	return r
}

// refuseLaterCommits fails if an older timeline has a commit from after all that the followed one holds.
func (a *archive) refuseLaterCommits(ctx context.Context, abandoned []run, knownUntil time.Time) error {
	for _, r := range abandoned {
		reached, err := a.reachOf(ctx, r, true)
		if err != nil {
			return err
		}
		if reached.LastCommit.After(knownUntil) {
			return job.Hopeless("the newest timeline, %d, ends at %s, but the timeline %d has commits until %s. "+
				"Choose one with recoveryTarget.targetTLI",
				a.history.Timeline, formatTargetTime(knownUntil),
				wal.TimelineOf(r.Files[0]), formatTargetTime(reached.LastCommit))
		}
	}
	return nil
}
