package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Why a replica does not stream from the primary, and the cures. A fork is where a promotion began a new timeline.

var (
	errNotStreaming = errors.New("it does not stream from the primary")
	errWALRemoved   = errors.New("the primary no longer has the WAL that it needs")
	errPastTheFork  = errors.New("it has WAL that the primary's timeline left behind")
)

// diagnose returns [errNotStreaming] if the primary answers, and nothing is known to be wrong.
func (s *standby) diagnose(ctx context.Context, leader postgres.Primary) error {
	timeline, lsn, err := s.observer.identify(ctx)
	if err != nil {
		return err
	}
	primary, err := leader.Connect(ctx)
	if err != nil {
		return err
	}
	defer primary.Close()
	history, err := primary.History(ctx, s.observer.segmentSize)
	if err != nil {
		return err
	}
	if timeline < history.Timeline && !history.Passes(timeline, lsn) {
		return errPastTheFork
	}
	next := history.Number(max(lsn, s.observer.facts.LSN))
	removed, err := primary.HasRemoved(ctx, history, next)
	if err != nil {
		return err
	}
	if removed {
		return errWALRemoved
	}
	if err := fetchSegmentWithForks(ctx, primary, history, next, s.observer.wal()); err != nil {
		return err
	}
	return errNotStreaming
}

func explainLag(cause error, restoreFailure string) error {
	switch {
	case errors.Is(cause, errWALRemoved) && restoreFailure != "":
		return fmt.Errorf("%w, and the archive cannot be read: %s", cause, restoreFailure)
	case errors.Is(cause, errWALRemoved):
		return fmt.Errorf("%w, so it replays the archive", cause)
	case errors.Is(cause, errNotStreaming):
		return fmt.Errorf("%w; the Pod's log says why", cause)
	}
	return fmt.Errorf("%s: %w", errNotStreaming.Error(), cause)
}

// fetchSegmentWithForks copies the segment that a replica needs next, if two promotions fell into it. To stream the
// older timelines, the primary would read the file of the one in between, which it has renamed or never had.
func fetchSegmentWithForks(
	ctx context.Context, primary *postgres.PrimarySession, history wal.History, number uint64, into wal.Dir,
) error {
	var forks []uint64
	for _, ancestor := range history.Ancestors {
		if history.Number(ancestor.End) == number {
			forks = append(forks, ancestor.End)
		}
	}
	name := history.Segment(number)
	if len(forks) < 2 || disk.Exists(into.File(name)) {
		return nil
	}
	slog.Info("copying a segment in which the replica missed several promotions", "segment", name)
	upToLastFork := forks[len(forks)-1] % uint64(history.SegmentSize)
	return primary.Fetch(ctx, name, upToLastFork, into)
}

// Every transaction holds a lock, and any of them may be the one that the startup process waits for.
const endQueriesInTheWay = `
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE backend_type = 'client backend' AND pid <> pg_backend_pid() AND pid IN (SELECT pid FROM pg_locks)
  AND EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'startup'
              AND (wait_event_type IN ('Lock', 'BufferPin') OR wait_event LIKE 'RecoveryConflict%'))`

// unblockReplay ends a pause of the replay, and the queries that hold it up. Until the replay has reached the end
// of its WAL, a replica neither stops receiving, nor streams from a new primary, nor can be promoted.
func unblockReplay(ctx context.Context, query func(context.Context, string) ([][]string, error)) {
	_, _ = query(ctx, "SELECT pg_wal_replay_resume() WHERE pg_is_in_recovery() AND pg_is_wal_replay_paused()")
	ended, _ := query(ctx, endQueriesInTheWay)
	if len(ended) > 0 {
		slog.Warn("ended this replica's transactions, because one held up the replay", "sessions", len(ended))
	}
}

// startNeedsArchive returns a test for data that cannot become consistent without the archive, such as an old
// snapshot. A server that is starting cannot be asked what it lacks. The test is for any goroutine.
func (s *standby) startNeedsArchive(goal goal) func(context.Context) bool {
	control := s.observer.control
	if goal.order.Role != election.Follow {
		inBackup := isBaseBackup(s.layout, control)
		return func(context.Context) bool { return inBackup }
	}
	leader := goal.leader(s.layout)
	segmentSize := s.observer.segmentSize
	redo, _ := segmentSize.Parse(control.RedoSegment())
	return func(ctx context.Context) bool {
		primary, err := leader.Connect(ctx)
		if err != nil {
			return false
		}
		defer primary.Close()
		history, err := primary.History(ctx, segmentSize)
		if err != nil {
			return false
		}
		removed, _ := primary.HasRemoved(ctx, history, redo.Number)
		return removed
	}
}

// allowArchiveForStart lets a slow start read the archive while that is needed. It lasts until stop is called.
func allowArchiveForStart(
	ctx context.Context, restorer archive.Restorer, isNeeded func(context.Context) bool,
) (stop func()) {
	restorer.Allow(false)
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for flow.Pause(ctx, diagnoseAfter) == nil {
			restorer.Allow(isNeeded(ctx))
		}
	}()
	return func() {
		cancel()
		<-stopped
		restorer.Allow(false)
	}
}
