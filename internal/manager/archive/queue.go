package archive

import (
	"errors"
	"fmt"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// queue is the files of this instance's pg_wal that wait for the archive.
type queue struct {
	dir wal.Dir
	// isStopped is true while PostgreSQL does not run, and so cannot take settled files off the queue itself.
	isStopped bool
	// isRelayed is as in a [Task].
	isRelayed bool
	layout    postgres.Layout
	state     *state
}

func (q queue) list() (wal.Listing, error) {
	queued, err := q.dir.Queue()
	if err != nil {
		return nil, fmt.Errorf("listing the WAL that waits for the archive: %w", err)
	}
	return queued, nil
}

// history is that of the primary's timeline, as far as this instance has it.
func (q queue) history(timeline uint64) (wal.History, error) {
	history, err := q.dir.History(timeline)
	if err != nil {
		return wal.History{}, fmt.Errorf("reading the history of the timeline %d: %w", timeline, err)
	}
	return history, nil
}

// wasPrimary is true if the data is a primary's, whether or not this instance still is one.
func (q queue) wasPrimary() bool {
	return !disk.Exists(q.layout.StandbySignal())
}

// pendingByOwnHistory lists the queued files that the archive needs. It settles those that the history abandons,
// since this data has left them behind for good.
func (q queue) pendingByOwnHistory(history wal.History) ([]string, error) {
	unsettled, err := q.unsettled()
	var needed []string
	for _, name := range unsettled {
		switch {
		case q.isRelayed && wal.TimelineOf(name) > history.Timeline:
			// It stays queued until the replay has reached its timeline.
		case history.Abandons(name):
			err = errors.Join(err, q.settle(name))
		default:
			needed = append(needed, name)
		}
	}
	return q.inUploadOrder(needed), err
}

// pendingByPrimarysHistory lists the queued files that the archive needs. It leaves out those that the primary's
// history abandons, but keeps them queued, since this data has not taken that history on.
func (q queue) pendingByPrimarysHistory(history wal.History) ([]string, error) {
	unsettled, err := q.unsettled()
	wasPrimary := q.wasPrimary()
	var needed []string
	for _, name := range unsettled {
		// Two promotions that know nothing of each other choose the same number.
		isOfRivalTimeline := wasPrimary && wal.TimelineOf(name) >= history.Timeline
		if !isOfRivalTimeline && !history.Abandons(name) {
			needed = append(needed, name)
		}
	}
	return q.inUploadOrder(needed), err
}

// unsettled lists the queue without its settled files. It settles those again, because PostgreSQL may have stopped
// before it took them off the queue.
func (q queue) unsettled() ([]string, error) {
	queued, err := q.list()
	if err != nil {
		return nil, err
	}
	settled := q.state.pruneSettled(queued)
	var unsettled []string
	for _, name := range queued {
		if settled[name] {
			err = errors.Join(err, q.settle(name))
		} else {
			unsettled = append(unsettled, name)
		}
	}
	return unsettled, err
}

// inUploadOrder puts history files first, as PostgreSQL asks for them. It leaves out files that are gone or not whole.
func (q queue) inUploadOrder(names []string) []string {
	var histories, others []string
	for _, name := range names {
		if !q.dir.Has(name) {
			continue
		}
		if wal.IsHistory(name) {
			histories = append(histories, name)
		} else {
			others = append(others, name)
		}
	}
	return append(histories, others...)
}

// settle lets a file leave the queue. A running PostgreSQL takes it off when its archive_command succeeds.
func (q queue) settle(name string) error {
	q.state.markSettled(name)
	if !q.isStopped {
		return nil
	}
	if err := q.dir.Dequeue(name); err != nil {
		return fmt.Errorf("marking %s as archived: %w", name, err)
	}
	return nil
}

// requeue makes a file wait for the archive again.
func (q queue) requeue(name string) error {
	q.state.markUnsettled(name)
	return enqueue(q.dir, name)
}

// enqueue is durable. A file that a power cut left marked as archived would be recycled, and be a hole for good.
// The opposite step needs no sync: its loss only costs another look into the store.
func enqueue(dir wal.Dir, name string) error {
	if err := dir.Enqueue(name); err != nil {
		return err
	}
	return disk.Sync(dir.StatusDir())
}
