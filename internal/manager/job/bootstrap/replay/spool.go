package replay

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// The spool holds the segments that PostgreSQL is about to ask for. The Job's process fills it, and [Fetch] empties it.
// It only saves time: for a segment that is not in it, whatever the cause, Fetch asks the store itself.

const (
	maxSpoolBytes = 256 << 20
	spoolPoll     = 10 * time.Millisecond
	// comingSuffix marks a segment that is being downloaded.
	comingSuffix = ".coming"
)

func spoolDir(layout postgres.Layout) string { return layout.Path(contract.ScratchMount, "wal-spool") }

// fetched is how [Fetch], which runs in a process of its own, tells the Job's process how far the replay is.
type fetched struct {
	Segment string                `json:"segment"`
	Store   *v1alpha1.ObjectStore `json:"store"`
}

func fetchedFile(layout postgres.Layout) string {
	return layout.Path(contract.ScratchMount, "fetched-wal")
}

// save may fail, since only the progress and the spool depend on it.
func (f fetched) save(layout postgres.Layout) {
	encoded, _ := json.Marshal(f)
	_ = os.WriteFile(fetchedFile(layout), encoded, 0o600)
}

// lastFetched finds none before the first segment, and while the file is being written.
func lastFetched(layout postgres.Layout) (last fetched, found bool) {
	encoded, _ := os.ReadFile(fetchedFile(layout))
	err := json.Unmarshal(encoded, &last)
	return last, err == nil
}

// fillSpool downloads the segments after the last one that [Fetch] got, until ctx ends.
func fillSpool(ctx context.Context, layout postgres.Layout) {
	plan, err := LoadPlan(layout)
	if err != nil {
		return
	}
	dir := spoolDir(layout)
	defer os.RemoveAll(dir)
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		slog.Warn("WAL is not fetched ahead", "error", err)
		return
	}
	filler := spoolFiller{layout: layout, history: plan.History, tried: map[string]bool{}}
	for flow.Pause(ctx, spoolPoll) == nil {
		last, found := lastFetched(layout)
		if !found {
			continue
		}
		err := filler.fillAfter(ctx, last)
		if err != nil && !errors.Is(err, barman.ErrNoSuchWAL) && ctx.Err() == nil {
			slog.Warn("some WAL was not fetched ahead", "error", err)
		}
	}
}

type spoolFiller struct {
	layout  postgres.Layout
	history wal.History
	// tried has the segments of the window that were asked for, with or without success.
	tried map[string]bool
}

// fillAfter downloads one half of the window while the other is replayed.
func (f spoolFiller) fillAfter(ctx context.Context, last fetched) error {
	window := f.window(last)
	maps.DeleteFunc(f.tried, func(name string, _ bool) bool { return !slices.Contains(window, name) })
	wanted := slices.DeleteFunc(slices.Clone(window), func(name string) bool { return f.tried[name] })
	half := max(len(window)/2, 1)
	if len(wanted) < half {
		return nil
	}
	f.removeAllBut(window)
	return f.fetch(ctx, last.Store, wanted[:half])
}

// window names the segments that belong in the spool.
func (f spoolFiller) window(last fetched) []string {
	segment, _ := f.history.Parse(last.Segment)
	var names []string
	for i := range min(2*uint64(last.Store.WAL.Parallel()), maxSpoolBytes/uint64(f.history.SegmentSize)) {
		names = append(names, f.history.Segment(segment.Number+1+i))
	}
	return names
}

func (f spoolFiller) removeAllBut(window []string) {
	dir := spoolDir(f.layout)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name, _, _ := strings.Cut(entry.Name(), "."); !slices.Contains(window, name) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (f spoolFiller) fetch(ctx context.Context, source *v1alpha1.ObjectStore, names []string) error {
	dir := spoolDir(f.layout)
	for _, name := range names {
		f.tried[name] = true
		marker := filepath.Join(dir, name+comingSuffix)
		_ = os.WriteFile(marker, nil, 0o600)
		defer os.Remove(marker)
	}
	store, err := barman.Open(f.layout, source)
	if err != nil {
		return err
	}
	return store.RestoreWALInto(ctx, dir, names)
}

// takeFromSpool reports whether it has moved the file to the destination. It waits for one that is on its way.
func takeFromSpool(ctx context.Context, layout postgres.Layout, name, destination string, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	spooled := filepath.Join(spoolDir(layout), name)
	for disk.Exists(spooled+comingSuffix) && !disk.Exists(spooled) {
		if flow.Pause(ctx, spoolPoll) != nil {
			return false
		}
	}
	return move(spooled, destination) == nil
}

// move works between volumes.
func move(source, destination string) error {
	if os.Rename(source, destination) == nil {
		return nil
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	defer os.Remove(source)
	to, err := os.OpenFile(destination, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
