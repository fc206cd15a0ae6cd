package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// While its restore_command runs, a replica neither streams nor can be promoted. So the manager allows it only when
// the primary lacks WAL, and ends it by taking that back.

const (
	// A download is ended when its file has not grown for so long.
	stallLimit = 30 * time.Second
	// After a failure, the replica gets this long for the WAL that it has, and for streaming.
	restorePause = 15 * time.Second
)

// ErrNotRestored means that the archive was not asked, or does not have the file.
// A replica meets that as a matter of course.
var ErrNotRestored = errors.New("the file was not restored")

// Restorer is a replica's use of the archive. It keeps its state in files, because PostgreSQL runs it as a program.
type Restorer struct{ Layout postgres.Layout }

// Permit is the file that exists while the archive may be asked.
func (r Restorer) Permit() string { return r.Layout.Path(contract.ScratchMount, "use-archive") }

// failureFile has the cause of the last failure, and its time.
func (r Restorer) failureFile() string {
	return r.Layout.Path(contract.ScratchMount, "restore-failure")
}

// Allow says whether the archive may be asked. Taking that back ends a running download. It is for any goroutine.
func (r Restorer) Allow(allowed bool) {
	if allowed {
		r.writePermit(permit{})
	} else {
		_ = os.Remove(r.Permit())
	}
}

// AllowSource is like [Restorer.Allow], for the archive of a replica cluster's source. partial names the unfinished
// segment at which that ends, or is "".
func (r Restorer) AllowSource(partial string) {
	r.writePermit(permit{FromSource: true, Partial: partial})
}

// AllowBoth is for a start that needs WAL from before a rewind, which only the Cluster's own archive may have.
func (r Restorer) AllowBoth() { r.writePermit(permit{FromSource: true, OrOwn: true}) }

// permit is the content of [Restorer.Permit].
type permit struct {
	FromSource bool   `json:"fromSource,omitempty"`
	OrOwn      bool   `json:"orOwn,omitempty"`
	Partial    string `json:"partial,omitempty"`
}

func (r Restorer) readPermit() (stored permit, exists bool) {
	content, err := os.ReadFile(r.Permit())
	return stored, err == nil && json.Unmarshal(content, &stored) == nil
}

// writePermit leaves a failure to the next call. A restore_command that finds half a file restores nothing.
func (r Restorer) writePermit(wanted permit) {
	if stored, exists := r.readPermit(); !exists || stored != wanted {
		content, _ := json.Marshal(wanted)
		_ = os.WriteFile(r.Permit(), content, 0o600)
	}
}

// Failure is the cause of the last download's failure, or "" if the store has answered.
func (r Restorer) Failure() string {
	cause, _ := os.ReadFile(r.failureFile())
	return string(cause)
}

// hasJustFailed is true during the pause after a failed download.
func (r Restorer) hasJustFailed() bool {
	info, err := os.Stat(r.failureFile())
	return err == nil && time.Since(info.ModTime()) < restorePause
}

// Restore is the restore_command.
func (r Restorer) Restore(ctx context.Context, name, destination string) error {
	in, err := r.Layout.ReadInput()
	if err != nil {
		return fmt.Errorf("reading the instance's input: %w", err)
	}
	allowed, isAllowed := r.readPermit()
	own, source := in.Spec.Backup.BarmanObjectStore.Named(r.Layout.Cluster), in.Plan.Site.Archive()
	if !isAllowed || r.hasJustFailed() {
		return ErrNotRestored
	}
	if in.Plan.Site.Source != nil && r.isAbandoned(ctx, name) && allowed.Partial != name+wal.PartialSuffix {
		return ErrNotRestored
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(r.watchDownload(ctx, destination)) }()

	err = ErrNotRestored
	if allowed.FromSource && source != nil {
		err = r.restoreFromSource(ctx, source, allowed, name, destination)
	}
	if err != nil && own != nil && (allowed.OrOwn || !allowed.FromSource) {
		err = r.restoreFromOwn(ctx, own, name, destination)
	}
	switch {
	case err == nil:
		_ = os.Remove(r.failureFile())
		return nil
	case errors.Is(err, ErrNotRestored), errors.Is(err, context.Canceled):
		// The download was called off, which says nothing about the store.
		return ErrNotRestored
	case errors.Is(err, barman.ErrNoSuchWAL):
		_ = os.Remove(r.failureFile())
		return ErrNotRestored
	}
	writeErr := os.WriteFile(r.failureFile(), []byte(err.Error()), 0o600)
	return errors.Join(err, writeErr)
}

func (r Restorer) restoreFromOwn(ctx context.Context, spec *v1alpha1.ObjectStore, name, destination string) error {
	store, err := barman.Open(r.Layout, spec)
	if err != nil {
		return err
	}
	return store.RestoreWAL(ctx, name, destination)
}

// watchDownload returns when the download is to end, with the cause: it is no longer allowed, or it has stalled.
func (r Restorer) watchDownload(ctx context.Context, destination string) error {
	var size int64
	grewAt := time.Now()
	for time.Since(grewAt) < stallLimit {
		if err := flow.Pause(ctx, 50*time.Millisecond); err != nil {
			return ErrNotRestored
		}
		if !disk.Exists(r.Permit()) {
			return ErrNotRestored
		}
		if downloaded := barman.Downloaded(destination); downloaded != size {
			size = downloaded
			grewAt = time.Now()
		}
	}
	return fmt.Errorf("the store has sent nothing for %s", stallLimit)
}
