package replay

import (
	"context"
	"math"

	"github.com/statehook/statehook/internal/manager/barman"
)

// A restore in place begins a turn: from then on, the Cluster serves data that has forked off at an earlier point.
// The newest timeline then skips all that was served between that point and the restore. A user who names a time means
// the data that was served at that time, so such a recovery must not see the later turns.

// turns are the writers that a restore in place, or the undoing of one, has brought in. The oldest comes first.
type turns []barman.Writer

func readTurns(ctx context.Context, store *barman.Store) (turns, error) {
	writers, err := store.Writers(ctx)
	var found turns
	for _, writer := range writers {
		if writer.FirstTimeline != 0 {
			found = append(found, writer)
		}
	}
	return found, err
}

// timelineLimit is the first timeline that the recovery must not see. baseTimeline is that of the named backup or of
// the snapshots, or 0.
func (p Planner) timelineLimit(all turns, baseTimeline uint64) uint64 {
	moment, isTimed := p.Target.Time()
	for _, turn := range all {
		switch {
		case p.targetTimeline() != 0:
		case isTimed && moment.Before(turn.ServesSince):
			return turn.FirstTimeline
		case p.Target.TargetImmediate && baseTimeline != 0 && baseTimeline < turn.FirstTimeline:
			return turn.FirstTimeline
		}
	}
	return math.MaxUint64
}

// begunBy reports whether a turn has begun with that timeline. Its parent was then left behind on purpose.
func (all turns) begunBy(timeline uint64) bool {
	for _, turn := range all {
		if turn.FirstTimeline == timeline {
			return true
		}
	}
	return false
}
