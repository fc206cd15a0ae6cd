package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/barman"
)

const (
	// retryInterval is the pause after a failure, and between two looks at an empty queue.
	retryInterval = 2 * time.Second
	// flushFileTimeout ends the last uploads of an exiting primary early, if the store does not answer.
	flushFileTimeout = 10 * time.Second
)

// uploader puts queued files into the archive.
type uploader struct {
	queue queue
	store *ownStore
	state *state
}

// run is the primary's work. A request from PostgreSQL ends its pause, unless the last upload has failed.
func (u uploader) run(ctx context.Context, timeline uint64, requested <-chan struct{}) {
	for ctx.Err() == nil {
		err := u.uploadQueue(ctx, timeline)
		u.state.noteQueueResult(ctx, err)
		wake := requested
		if err != nil {
			wake = nil
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(retryInterval):
		}
	}
}

func (u uploader) uploadQueue(ctx context.Context, timeline uint64) error {
	pending, err := u.pending(timeline)
	if err != nil {
		return err
	}
	// An earlier failure is over with the first success, however long the queue still is.
	return u.uploadAll(ctx, pending, func() { u.state.noteQueueResult(ctx, nil) })
}

// flush goes through the queue once, and stops at the first file that the store does not take at once.
func (u uploader) flush(ctx context.Context, timeline uint64) error {
	pending, err := u.pending(timeline)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(flushFileTimeout, func() {
		cancel(fmt.Errorf("the store has taken no file for %s", flushFileTimeout))
	})
	defer stalled.Stop()
	return u.uploadAll(ctx, pending, func() { stalled.Reset(flushFileTimeout) })
}

func (u uploader) pending(timeline uint64) ([]string, error) {
	history, err := u.queue.history(timeline)
	if err != nil {
		return nil, err
	}
	return u.queue.pendingByOwnHistory(history)
}

// upload puts one file into the archive, and settles it.
func (u uploader) upload(ctx context.Context, name string) error {
	return u.uploadAll(ctx, []string{name}, func() {})
}

// uploadAll puts files into the archive in their order. It settles each as soon as it is there, and calls onSettled.
func (u uploader) uploadAll(ctx context.Context, names []string, onSettled func()) error {
	for len(names) > 0 {
		// The credentials and the claim are looked at again for each batch.
		size := min(len(names), 2*u.store.spec.WAL.Parallel())
		if wal.IsHistory(names[0]) || slices.ContainsFunc(names[:size], isPartial) {
			size = 1
		}
		if err := u.uploadBatch(ctx, names[:size], onSettled); err != nil {
			return err
		}
		names = names[size:]
	}
	return nil
}

func (u uploader) uploadBatch(ctx context.Context, names []string, onSettled func()) error {
	var paths []string
	for _, name := range names {
		paths = append(paths, u.queue.dir.File(name))
	}
	var settleErr error
	settle := func(name string) {
		u.state.noteUpload()
		settleErr = errors.Join(settleErr, u.queue.settle(name))
		onSettled()
	}
	return u.store.useBriefly(ctx, func(store *barman.Store) error {
		err := store.UploadInOrder(ctx, paths, settle)
		// History files are uploaded first, so they are where two timelines of the same number meet.
		if errors.Is(err, barman.ErrOtherContent) && wal.IsHistory(names[0]) {
			return errRivalTimeline(store, names[0])
		}
		// A demotion has uploaded the same records, and another instance's file differs in what follows them.
		if errors.Is(err, barman.ErrOtherContent) && isPartial(names[0]) {
			settle(names[0])
			return settleErr
		}
		return errors.Join(err, settleErr)
	})
}

// errRivalTimeline is for a timeline that was begun by a primary whose data was later given up.
func errRivalTimeline(store *barman.Store, historyFile string) error {
	return fmt.Errorf("%s has the timeline %d of a lost primary, which a recovery would follow in place of this data; "+
		"choose another serverName, and take a Backup", store, wal.TimelineOf(historyFile))
}
