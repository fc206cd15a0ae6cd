package archive

import (
	"context"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// followInterval can be long, since one look into the store settles all that a replica has received since the last.
const followInterval = 5 * time.Second

// follower works off the queue of an instance that is not the primary. It settles the files that the store has, and
// uploads only those that will not get there otherwise.
type follower struct {
	uploader
	primary postgres.Primary
	// isLeaving is true if this instance's WAL may be about to go, so that it cannot wait for the primary.
	isLeaving bool
}

func (f follower) run(ctx context.Context) {
	interval := followInterval
	if f.isLeaving {
		interval = retryInterval
	}
	for ctx.Err() == nil {
		err := f.compareWithStore(ctx)
		f.state.noteQueueResult(ctx, err)
		_ = flow.Pause(ctx, interval)
	}
}

func (f follower) compareWithStore(ctx context.Context) error {
	history, pending, err := f.readQueue(ctx)
	if err != nil {
		return err
	}
	if len(pending) == 0 {
		return nil
	}
	var archived wal.Listing
	err = f.store.useBriefly(ctx, func(store *barman.Store) (err error) {
		archived, err = store.ListWALFrom(ctx, slices.Min(pending))
		return err
	})
	if err != nil {
		return err
	}
	var newestArchived string
	if _, last, found := archived.Span(history); found {
		newestArchived = history.Segment(last)
	}
	for _, name := range pending {
		// The primary's uploads appear in order, so a file that it has passed over will never come from there.
		isPassedOver := name < newestArchived
		switch {
		case archived.Has(name):
			err = f.queue.settle(name)
		case isPassedOver || f.isLeaving:
			err = f.upload(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readQueue returns the files that the archive needs, and the history by which it has chosen them.
func (f follower) readQueue(ctx context.Context) (wal.History, []string, error) {
	if !f.queue.wasPrimary() {
		history, err := f.queue.history(f.primary.Timeline)
		if err != nil {
			return wal.History{}, nil, err
		}
		pending, err := f.queue.pendingByOwnHistory(history)
		return history, pending, err
	}

	// A former primary does not know where its successor has forked off, and has to ask.
	primary, err := f.primary.Connect(ctx)
	if err != nil {
		return wal.History{}, nil, err
	}
	defer primary.Close()
	history, err := primary.History(ctx, f.queue.dir.SegmentSize)
	if err != nil {
		return wal.History{}, nil, err
	}
	pending, err := f.queue.pendingByPrimarysHistory(history)
	return history, pending, err
}
