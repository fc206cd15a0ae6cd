package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// When a restore in place is undone, data that was set aside serves again. The archive has later timelines by then,
// and a recovery follows the newest. So that data's primary moves on to a timeline above them all, which only a
// promotion can do. Its replicas follow as after any other promotion.

var errSetAside = errors.New("this instance neither serves nor is staged for a restore, so it must not run")

// formerPrimary is the content of the standby.signal that [primary.leaveOldTimeline] writes.
const formerPrimary = "# a primary that is moving to a new timeline\n"

// leaveOldTimeline makes a standby of a primary that is below its generation's first timeline.
func (p *primary) leaveOldTimeline(ctx context.Context, goal goal) error {
	facts, first := p.observer.facts, goal.input.Plan.Generation.FirstTimeline
	if !facts.WasPrimary || facts.Timeline >= first {
		return nil
	}
	slog.Info("moving to a new timeline", "timeline", first)
	err := p.server.stop(goal, anySuccessor)
	if err == nil {
		err = disk.Write(p.layout.StandbySignal(), []byte(formerPrimary))
	}
	p.server.noteStopped(ctx, goal)
	if err != nil {
		return fmt.Errorf("leaving the timeline %d: %w", facts.Timeline, err)
	}
	return nil
}

// undoUnfinishedSkip makes that standby a primary again. The Lease still calls it one, and would not take it back.
func undoUnfinishedSkip(layout postgres.Layout) error {
	if !isLeavingOldTimeline(layout) {
		return nil
	}
	return disk.Remove(layout.StandbySignal())
}

// becomeOrdinaryStandby is for one that has lost the Lease before its promotion, and is about to follow another.
func becomeOrdinaryStandby(layout postgres.Layout) error {
	if !isLeavingOldTimeline(layout) {
		return nil
	}
	return disk.Write(layout.StandbySignal(), nil)
}

func isLeavingOldTimeline(layout postgres.Layout) bool {
	signal, _ := os.ReadFile(layout.StandbySignal())
	return string(signal) == formerPrimary
}

// skipTimelines has the coming promotion choose no timeline below the generation's first.
func (p *primary) skipTimelines(goal goal) error {
	first := goal.input.Plan.Generation.FirstTimeline
	if first == 0 {
		return nil
	}
	dir := p.observer.wal()
	history, err := dir.History(first)
	if err != nil {
		return fmt.Errorf("reading the timeline's history: %w", err)
	}
	// A replica of restored data lacks these files. Other programs need them to find the newest timeline.
	after := min(history.Timeline, first-min(first, contract.TimelineGap))
	return postgres.SkipTimelines(dir, max(after, 1), first)
}
