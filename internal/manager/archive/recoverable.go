package archive

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/waldump"
)

// Between two listings of the whole archive, the holeFinder keeps its inventory up to date in three cheap ways:
//
//	readFingerprint  notices that a backup has come or gone, which calls for another whole listing
//	followEnd        lists only the WAL after the known end
//	readTimes        reads the newest segments as a recovery does, for the last time that one can reach

const (
	watchInterval = 20 * time.Second
	// moveInterval limits how often the end moves on a busy Cluster, since each move is a write to the API server.
	// It is a little less than three watchIntervals.
	moveInterval = 55 * time.Second
	// maxBytesForTimes is how much WAL is read in search of the last commit.
	maxBytesForTimes = 256 << 20
)

// useQuickly gives up on a silent store early, so that what was found in it is not shown for long.
func (h holeFinder) useQuickly(ctx context.Context, work func(*barman.Store) error) error {
	return h.store.use(ctx, func(store *barman.Store) error {
		store.Limit = slowAfter
		return work(store)
	})
}

func (h holeFinder) readFingerprint(ctx context.Context) (fingerprint barman.Fingerprint, err error) {
	err = h.useQuickly(ctx, func(store *barman.Store) (err error) {
		fingerprint, err = store.Fingerprint(ctx)
		return err
	})
	return fingerprint, err
}

// followEnd asks the store only if the primary has closed a segment after the known end.
func (h holeFinder) followEnd(ctx context.Context, stored *inventory) error {
	open := stored.history.Number(h.position.lsn.Load())
	isDue := time.Since(stored.movedAt) >= moveInterval || stored.awaitsWALOfBackup()
	if open <= stored.end || !isDue {
		return nil
	}
	return h.useQuickly(ctx, func(store *barman.Store) error {
		before := stored.end
		archived, err := store.ListWALFrom(ctx, stored.history.Segment(before))
		if err != nil {
			return err
		}
		stored.extend(archived)
		if stored.end > before {
			stored.movedAt = time.Now()
		}
		return nil
	})
}

// readTimes leaves the earlier times if it fails, since those can still be reached. The archive works all the same.
func (h holeFinder) readTimes(ctx context.Context, stored *inventory) {
	if stored.end == stored.timesEnd || stored.end == stored.first {
		return
	}
	history := stored.history
	maxSegments := max(2, maxBytesForTimes/uint64(history.SegmentSize))
	// A record may begin in the last segment that was read before.
	count := min(stored.end-stored.first, stored.end-stored.timesEnd+1, maxSegments)
	run := waldump.Run{First: stored.end - count, End: history.Start(stored.end)}
	for number := run.First; number < stored.end; number++ {
		run.Files = append(run.Files, history.Segment(number))
	}
	reader := waldump.Reader{History: history, ScratchDir: h.store.layout.Path(contract.ScratchMount), Fetch: h.fetch}
	tail, err := reader.ReadTail(ctx, run, true)
	if ctx.Err() != nil {
		return
	}
	if err != nil || tail.Damage != "" {
		slog.Warn("the end of the archive cannot be read", "error", err, "damage", tail.Damage)
	}
	stored.timesEnd = stored.end
	stored.times.lastCommit = later(stored.times.lastCommit, tail.LastCommit)
	stored.times.until = later(stored.times.until, tail.KnownUntil)
}

// fetch spares a download while pg_wal still has the segment that the store has listed.
func (h holeFinder) fetch(ctx context.Context, name, destination string) error {
	if h.queue.dir.Has(name) {
		return os.Symlink(h.queue.dir.File(name), destination)
	}
	return h.useQuickly(ctx, func(store *barman.Store) error { return store.RestoreWAL(ctx, name, destination) })
}
