package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/statehook/statehook/internal/manager/flow"
)

// probeFile is at the top of each volume of a running instance. Its content means nothing.
const probeFile = "statehook.probe"

// Watcher proves again and again that a volume can be written. It is for any goroutine, and never blocks one.
type Watcher struct {
	mutex sync.Mutex
	// doubtedSince is when the first write began that has not succeeded. It is zero if the last one has.
	doubtedSince time.Time
	// failure is that of the last write that has ended.
	failure error
}

// Watch writes to the volume at mount until ctx ends.
func Watch(ctx context.Context, mount string, pause time.Duration) *Watcher {
	w := &Watcher{}
	go func() {
		for ctx.Err() == nil {
			w.begin()
			w.end(writeProbe(filepath.Join(mount, probeFile)))
			_ = flow.Pause(ctx, pause)
		}
	}()
	return w
}

// Check fails if writes have hung or failed for longer than the limit.
func (w *Watcher) Check(limit time.Duration) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case w.doubtedSince.IsZero(), time.Since(w.doubtedSince) <= limit:
		return nil
	case w.failure != nil:
		return w.failure
	}
	return fmt.Errorf("a write has not returned within %s", limit)
}

func (w *Watcher) begin() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.doubtedSince.IsZero() {
		w.doubtedSince = time.Now()
	}
}

func (w *Watcher) end(err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// A failover cures none of these: a replica's volume is as full, and a Pod gets a new volume only at its restart.
	isFull := errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
	if isFull || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		err = nil
	}
	w.failure = err
	if err == nil {
		w.doubtedSince = time.Time{}
	}
}

// writeProbe overwrites one block in place. So it needs no space, and does not wait for other files' data.
func writeProbe(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_DSYNC, 0o660)
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, 4096))
	return errors.Join(err, file.Close())
}
