package site

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/statehook/statehook/internal/common/wal"
)

// Own is how far this instance's WAL goes.
type Own struct {
	System string
	WAL    wal.Dir
	// Timeline is the one that it replays.
	Timeline           uint64
	Received, Replayed uint64
}

// DivergenceError means that each of two servers has WAL that the other lacks.
type DivergenceError struct {
	// Timeline and LSN are the last position that both have.
	Timeline, LSN uint64
}

// ID is the same on every instance that has gone past that position.
func (d DivergenceError) ID() string { return fmt.Sprintf("%d-%s", d.Timeline, wal.FormatLSN(d.LSN)) }

func (d DivergenceError) Error() string {
	return fmt.Sprintf("the histories have diverged at %s on the timeline %d, and what this instance has after that "+
		"may be the only copy of some commits", wal.FormatLSN(d.LSN), d.Timeline)
}

// DivergenceOf returns the ID of a [DivergenceError], and "" for any other error.
func DivergenceOf(err error) string {
	if divergence, ok := errors.AsType[DivergenceError](err); ok {
		return divergence.ID()
	}
	return ""
}

// requireSameHistory fails if both this instance and a server at theirLSN have gone past a fork. It compares whole
// histories, because two promotions that know nothing of each other choose the same number.
func (o Own) requireSameHistory(theirs wal.History, theirLSN uint64) error {
	own, err := o.WAL.History(o.Timeline)
	if err != nil {
		return fmt.Errorf("reading the history of the timeline %d: %w", o.Timeline, err)
	}
	ownSteps, theirSteps := stepsOf(own), stepsOf(theirs)
	var fork DivergenceError
	for i := range min(len(ownSteps), len(theirSteps)) {
		ours, other := ownSteps[i], theirSteps[i]
		if ours.Timeline != other.Timeline {
			break
		}
		fork = DivergenceError{Timeline: ours.Timeline, LSN: min(ours.End, other.End)}
		if ours.End != other.End {
			break
		}
	}
	// Without its history file, an instance cannot tell.
	if own.Timeline == o.Timeline && o.Replayed > fork.LSN && theirLSN > fork.LSN {
		return fork
	}
	return nil
}

// stepsOf ends with the history's own timeline, which has no end.
func stepsOf(history wal.History) []wal.Ancestor {
	return append(slices.Clone(history.Ancestors), wal.Ancestor{Timeline: history.Timeline, End: math.MaxUint64})
}

// RemoveForeignHistories removes the files of later timelines that data at this position cannot follow. A standby
// fetches them by itself, and would then refuse to start, or silently leave the WAL after the fork behind.
func RemoveForeignHistories(dir wal.Dir, timeline, lsn uint64) error {
	files, err := dir.Files()
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(files) {
		if !wal.IsHistory(name) || wal.TimelineOf(name) <= timeline {
			continue
		}
		history, err := dir.History(wal.TimelineOf(name))
		if err != nil {
			return err
		}
		if history.Passes(timeline, lsn) {
			return nil
		}
		slog.Warn("removing the history of a timeline that this data cannot follow", "file", name)
		if err := dir.Remove(name); err != nil {
			return err
		}
	}
	return nil
}
