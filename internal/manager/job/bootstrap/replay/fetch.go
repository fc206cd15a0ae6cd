package replay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

// ExitNoSuchWAL is the exit code by which the command behind [Fetch] reports [barman.ErrNoSuchWAL].
const ExitNoSuchWAL = 44

// Fetch is the restore_command of a saved plan. Where a timeline's segment is absent, PostgreSQL asks for the parent
// timeline's, and would replay what that wrote after it was abandoned. So Fetch holds such WAL back.
func Fetch(ctx context.Context, layout postgres.Layout, store *barman.Store, name, destination string) error {
	plan, err := LoadPlan(layout)
	if err != nil {
		return err
	}
	usableBytes, isAbandoned := bytesBeforeFork(plan.History, name)
	if isAbandoned && usableBytes == 0 {
		return barman.ErrNoSuchWAL
	}
	if !takeFromSpool(ctx, layout, name, destination, store.Limit) {
		err = download(ctx, store, name, destination)
	}
	if errors.Is(err, barman.ErrNoSuchWAL) && name == plan.PartialOnly {
		err = download(ctx, store, name+wal.PartialSuffix, destination)
	}
	if err != nil {
		return err
	}
	if name == wal.HistoryFile(plan.History.Timeline) {
		return replaceIfSkipped(destination, plan.History)
	}
	if wal.IsSegment(name) {
		fetched{Segment: name, Store: store.Spec()}.save(layout)
	}
	if !isAbandoned {
		return nil
	}
	if err := zeroFrom(destination, usableBytes, plan.History.SegmentSize); err != nil {
		return fmt.Errorf("cutting the abandoned WAL off %s: %w", name, err)
	}
	return nil
}

// replaceIfSkipped gives PostgreSQL the history that [archive.readHistory] has found elsewhere.
func replaceIfSkipped(path string, history wal.History) error {
	content, err := os.ReadFile(path)
	if err != nil || string(content) != wal.SkippedTimeline {
		return err
	}
	var lines []byte
	for _, ancestor := range history.Ancestors {
		lines = fmt.Appendf(lines, "%d\t%s\ta promotion\n", ancestor.Timeline, wal.FormatLSN(ancestor.End))
	}
	return os.WriteFile(path, lines, 0o600)
}

// bytesBeforeFork is how much of a segment precedes the point at which its timeline was abandoned.
// isAbandoned is false if all of it does.
func bytesBeforeFork(history wal.History, name string) (length uint64, isAbandoned bool) {
	segment, isSegment := history.Parse(name)
	if !isSegment {
		return 0, false
	}
	for _, ancestor := range history.Ancestors {
		if ancestor.Timeline == segment.Timeline && segment.Number >= history.Number(ancestor.End) {
			start := history.Start(segment.Number)
			return max(ancestor.End, start) - start, true
		}
	}
	return 0, false
}

// zeroFrom replaces the rest of a segment with zeros, which PostgreSQL takes for the end of the WAL.
func zeroFrom(path string, offset uint64, size wal.SegmentSize) error {
	if err := os.Truncate(path, int64(offset)); err != nil {
		return err
	}
	return os.Truncate(path, int64(size))
}

// download rides out a short outage of the store, which would otherwise cost the whole attempt.
func download(ctx context.Context, store *barman.Store, name, destination string) error {
	const tries = 3
	for try := 1; ; try++ {
		err := store.RestoreWAL(ctx, name, destination)
		hasAnswered := err == nil || errors.Is(err, barman.ErrNoSuchWAL)
		if hasAnswered || try == tries || ctx.Err() != nil {
			return err
		}
		slog.Warn("trying the download again", "error", err)
		if flow.Pause(ctx, time.Second) != nil {
			return err
		}
	}
}

// Follow accompanies the replay until ctx ends. It makes that the Job's progress, and fetches the next segments
// ahead. It cannot ask the server, which takes no connection until it has been promoted.
func Follow(ctx context.Context, layout postgres.Layout) {
	go fillSpool(ctx, layout)
	progress.Track(ctx, func() string {
		if last, found := lastFetched(layout); found {
			return "replaying WAL, at the segment " + last.Segment
		}
		return "replaying WAL"
	})
}
