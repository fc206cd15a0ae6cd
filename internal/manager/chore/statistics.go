package chore

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/statistics"
)

// upgradeStatistics analyzes the databases after a major upgrade. That may take hours, and the Cluster must not wait
// for it. So a run only starts the work, which ends at the latest when PostgreSQL stops.
type upgradeStatistics struct {
	layout postgres.Layout

	isRunning, isDone atomic.Bool
}

func (*upgradeStatistics) Schedule() Schedule {
	return Schedule{Name: "gathering statistics", Interval: retryInterval, Deadline: time.Second, NeedsWrites: true}
}

func (u *upgradeStatistics) Do(ctx context.Context, state State) Result {
	// A staged generation is in the middle of its downtime, and has better uses for its disks.
	if state.Input.Plan.Generation.IsStaged || u.isDone.Load() || u.isRunning.Swap(true) {
		return Result{}
	}
	go func() {
		defer u.isRunning.Store(false)
		err := statistics.GatherMarked(context.WithoutCancel(ctx), u.layout)
		if err != nil {
			slog.Warn("cannot tell that all databases have their statistics, and will look again", "error", err)
		}
		u.isDone.Store(err == nil)
	}()
	return Result{}
}
