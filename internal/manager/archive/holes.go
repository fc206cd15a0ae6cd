package archive

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/flow"
)

const (
	checkInterval = 10 * time.Minute
	// Until the store has a base backup, only the hooks know whether snapshots lack their WAL.
	checkIntervalWithoutBackups = time.Minute
	// A failure or a hole keeps the Cluster from being Ready, so its cure is looked for sooner.
	recheckInterval = 5 * time.Second
	// A large archive takes long to list. The pause after a check is at least so many times as long as the check.
	minPauseFactor = 5
)

// coverage is what a check has found. Its fields are those of a [contract.ArchiveReport].
type coverage struct {
	// hole is the newest one, or nil.
	hole *contract.ArchiveHole
	// oldest is the archive's first segment. It is set only while the store has no base backup.
	oldest string
	// recoverable is replaced, and never changed, since reports share it.
	recoverable *contract.Recoverable
}

func (c coverage) report() *contract.ArchiveReport {
	return &contract.ArchiveReport{Hole: c.hole, Oldest: c.oldest, Recoverable: c.recoverable}
}

// interval is the time until the next check.
func (c coverage) interval() time.Duration {
	switch {
	case c.hole != nil && !c.hole.BackupAfter:
		return recheckInterval
	case c.oldest != "":
		return checkIntervalWithoutBackups
	}
	return checkInterval
}

// holeFinder is the primary's check that the archive has every segment from its start up to the present.
// It also finds what the store can restore, and keeps that up to date between checks: see recoverable.go.
type holeFinder struct {
	queue    queue
	store    *ownStore
	state    *state
	position *position
	timeline uint64
}

func (h holeFinder) run(ctx context.Context) {
	stored := &inventory{}
	for ctx.Err() == nil {
		if err := h.checkAndWatch(ctx, stored); err != nil {
			h.state.noteCheckFailure(ctx, err)
			_ = flow.Pause(ctx, recheckInterval)
		}
	}
}

// checkAndWatch lists the whole archive once, and returns when that is due again.
func (h holeFinder) checkAndWatch(ctx context.Context, stored *inventory) error {
	lsn, err := h.position.await(ctx)
	if err != nil {
		return err
	}
	began := time.Now()
	fingerprint, err := h.readFingerprint(ctx)
	if err != nil {
		return err
	}
	found, err := h.check(ctx, lsn, stored)
	if err != nil {
		return err
	}
	earliest := time.Now().Add(minPauseFactor * time.Since(began))
	due := time.Now().Add(max(found.interval(), time.Until(earliest)))
	publish := func() {
		found.recoverable = stored.report(h.store.spec.Address())
		h.state.noteCheckSuccess(found)
	}
	// The Cluster's readiness waits for the check, and need not wait for the times.
	publish()
	for {
		h.readTimes(ctx, stored)
		publish()
		if err := flow.Pause(ctx, min(watchInterval, time.Until(due))); err != nil || !time.Now().Before(due) {
			return err
		}
		present, err := h.readFingerprint(ctx)
		if err != nil {
			return err
		}
		if present != fingerprint && time.Now().After(earliest) {
			return nil
		}
		if err := h.followEnd(ctx, stored); err != nil {
			return err
		}
	}
}

// check queues again what the archive lacks and the primary still has, finds the newest hole that is left, and takes
// stock of the store. lsn is how far the primary has written.
func (h holeFinder) check(ctx context.Context, lsn uint64, stored *inventory) (coverage, error) {
	began := time.Now()
	history, err := h.queue.history(h.timeline)
	if err != nil {
		return coverage{}, err
	}
	// The queue is read before the store, so that a file which moves meanwhile is seen in one of them.
	queued, err := h.queue.list()
	if err != nil {
		return coverage{}, err
	}
	archived, catalog, err := h.readStore(ctx, history)
	if err != nil {
		return coverage{}, err
	}
	backups := onHistory(catalog, history)
	known := wal.NewListing(slices.Concat(archived, queued))
	open := history.Number(lsn)
	start := archiveStart(history, known, backups, open)
	requeued, err := h.requeueMissing(history, known, start, open)
	if err != nil {
		return coverage{}, fmt.Errorf("queueing WAL that the archive lacks: %w", err)
	}
	known = wal.NewListing(append(known, requeued...))

	var found coverage
	if len(backups) == 0 {
		found.oldest = history.Segment(start)
	}
	if holes := known.Holes(history, start, open); len(holes) > 0 {
		newest := holes[len(holes)-1]
		found.hole = describeHole(newest, backups)
		lastMissing, _ := history.Parse(newest.Last)
		start = lastMissing.Number + 1
	}
	stored.noteCatalog(catalog, earliestSegment(known, history.Segment(open)), began)
	stored.noteWAL(history, archived, start, backups)
	return found, nil
}

// readStore returns the archive's files and its backups.
func (h holeFinder) readStore(ctx context.Context, history wal.History) (wal.Listing, barman.Catalog, error) {
	var archived wal.Listing
	var backups barman.Catalog
	err := h.store.use(ctx, func(store *barman.Store) (err error) {
		// Retention may be at work. A backup that is listed last has kept its WAL until then.
		archived, err = store.ListOwnWAL(ctx)
		if err != nil {
			return err
		}
		backups, err = store.List(ctx)
		if err != nil {
			return err
		}
		for _, name := range archived {
			if wal.IsHistory(name) && history.Abandons(name) {
				return errRivalTimeline(store, name)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return archived, backups, nil
}

// onHistory leaves out the backups of timelines that the history has left before their end.
func onHistory(catalog barman.Catalog, history wal.History) barman.Catalog {
	return slices.DeleteFunc(slices.Clone(catalog), func(backup barman.Backup) bool {
		return !history.Passes(wal.TimelineOf(backup.EndWAL), backup.EndLSN)
	})
}

// archiveStart is the number of the oldest segment that a recovery could ask for. At the latest, that is the open
// one, which the primary is writing.
func archiveStart(history wal.History, known wal.Listing, backups barman.Catalog, open uint64) uint64 {
	start := open
	if first, _, found := known.Span(history); found {
		start = min(start, first)
	}
	for _, backup := range backups {
		begin, _ := history.Parse(backup.BeginWAL)
		start = min(start, begin.Number)
	}
	return start
}

// requeueMissing queues the files of pg_wal that are needed and not known, and returns them. Retention may have
// deleted the oldest ones on purpose, but those are before the archive's start.
func (h holeFinder) requeueMissing(history wal.History, known wal.Listing, start, open uint64) ([]string, error) {
	files, err := h.queue.dir.Files()
	if err != nil {
		return nil, err
	}
	var requeued []string
	for _, name := range files {
		segment, _ := history.Parse(name)
		isNeededSegment := history.Includes(name) && start <= segment.Number && segment.Number < open
		isNeeded := isNeededSegment || wal.IsHistory(name)
		if !isNeeded || known.Has(name) {
			continue
		}
		slog.Warn("the archive lacks a file, which is queued again", "file", name)
		if err := h.queue.requeue(name); err != nil {
			return nil, err
		}
		// PostgreSQL may have recycled it just before.
		if h.queue.dir.Has(name) {
			requeued = append(requeued, name)
		}
	}
	return requeued, nil
}

func describeHole(hole wal.Hole, backups barman.Catalog) *contract.ArchiveHole {
	described := &contract.ArchiveHole{First: hole.First, Last: hole.Last}
	for _, backup := range backups {
		if wal.Precedes(hole.Last, backup.BeginWAL) {
			described.BackupAfter = true
		} else {
			described.BackupBefore = true
		}
	}
	return described
}
