package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// queueCopier gives a replica the primary's queued segments from before it began to stream. Later ones arrive by
// themselves.
type queueCopier struct {
	dir      wal.Dir
	primary  postgres.Primary
	state    *state
	position *position
}

// run tries until it has succeeded once.
func (c queueCopier) run(ctx context.Context) {
	for {
		lsn, err := c.position.await(ctx)
		if err != nil {
			return
		}
		err = c.copyBefore(ctx, c.dir.Number(lsn))
		if err == nil {
			c.state.noteCheckSuccess(coverage{})
			return
		}
		c.state.noteCheckFailure(ctx, fmt.Errorf("copying the WAL that waits on the primary: %w", err))
		_ = flow.Pause(ctx, retryInterval)
	}
}

// copyBefore copies the segments whose numbers are lower than that of the one which is being streamed.
func (c queueCopier) copyBefore(ctx context.Context, streamed uint64) error {
	primary, err := c.primary.Connect(ctx)
	if err != nil {
		return err
	}
	defer primary.Close()
	theirs, err := primary.Queue(ctx)
	if err != nil {
		return err
	}
	ours, err := c.dir.Queue()
	if err != nil {
		return err
	}
	for _, name := range theirs {
		segment, isSegment := c.dir.Parse(name)
		if !isSegment || segment.Number >= streamed || ours.Has(name) {
			continue
		}
		slog.Info("copying a segment that waits for the archive on the primary", "segment", name)
		if err := c.dir.Hold(name); err != nil {
			return err
		}
		if err := primary.Fetch(ctx, name, uint64(c.dir.SegmentSize), c.dir); err != nil {
			return err
		}
		if err := enqueue(c.dir, name); err != nil {
			return err
		}
	}
	return nil
}

var errOnlyCopy = errors.New(
	"it has WAL that neither the archive nor the primary has, and waits until that is archived")

// requireShared fails if the archive needs a queued segment that is not in the primary's queue too.
func requireShared(ctx context.Context, own queue, of postgres.Primary) error {
	queued, err := own.list()
	// An empty volume has no queue, and nothing to lose. A queue that cannot be read may hold the only copy.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(queued) == 0 {
		return nil
	}
	primary, err := of.Connect(ctx)
	if err != nil {
		return err
	}
	defer primary.Close()
	history, err := primary.History(ctx, own.dir.SegmentSize)
	if err != nil {
		return err
	}
	theirs, err := primary.Queue(ctx)
	if err != nil {
		return err
	}
	ours, err := own.pendingByPrimarysHistory(history)
	if err != nil {
		return err
	}
	for _, name := range ours {
		if wal.IsSegment(name) && !theirs.Has(name) {
			return errOnlyCopy
		}
	}
	return nil
}
