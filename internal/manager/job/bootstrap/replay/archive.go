package replay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
)

// archive is the WAL that a recovery's source held when the attempt began.
type archive struct {
	store      *barman.Store
	scratchDir string
	listing    wal.Listing
	// histories also has the history files of the later turns, which the listing leaves out.
	histories wal.Listing
	// local has the paths of the finished segments that a snapshot brings along and the store lacks, by name.
	local map[string]string
	// history leads to targetTLI, or to the newest timeline that has a history file.
	history wal.History
	// forks are the points at which a timeline was left: those of the history, and one that leaves targetTLI.
	// Each shows that there was WAL up to it.
	forks []wal.Ancestor
	// turns say which timelines a restore in place has begun.
	turns turns
	// newestTimeline is that of any file. With a targetTLI, it is that.
	newestTimeline uint64
}

// findHistory takes 0 for the newest timeline. The history is incomplete until [archive.startAt].
func (a *archive) findHistory(ctx context.Context, targetTimeline uint64) error {
	newestHistory, err := a.readNewestHistory(ctx)
	if err != nil {
		return err
	}
	if targetTimeline == 0 {
		a.history = newestHistory
		a.forks = newestHistory.Ancestors
		a.newestTimeline = newestHistory.Timeline
		for _, name := range a.listing {
			if !wal.IsHistory(name) {
				a.newestTimeline = max(a.newestTimeline, wal.TimelineOf(name))
			}
		}
		return nil
	}

	a.newestTimeline = targetTimeline
	a.history, err = a.readHistory(ctx, targetTimeline)
	if err != nil {
		return err
	}
	a.forks = slices.Clone(a.history.Ancestors)
	for _, fork := range newestHistory.Ancestors {
		if fork.Timeline == targetTimeline {
			a.forks = append(a.forks, fork)
		}
	}
	return nil
}

// readNewestHistory returns an empty one if the archive has none.
func (a *archive) readNewestHistory(ctx context.Context) (wal.History, error) {
	for _, name := range slices.Backward(a.listing) {
		if !wal.IsHistory(name) {
			continue
		}
		history, err := a.readHistory(ctx, wal.TimelineOf(name))
		if err != nil || history.Timeline != 0 {
			return history, err
		}
	}
	return wal.History{}, nil
}

// readHistory returns an empty one for a timeline whose file is not listed, or that was skipped.
//
// A timeline may have been marked as skipped while an outage kept its real file from the store. If its WAL has arrived
// since, that has come with the undoing of a restore, whose own history tells the rest.
func (a *archive) readHistory(ctx context.Context, timeline uint64) (wal.History, error) {
	if !a.listing.Has(wal.HistoryFile(timeline)) {
		return wal.History{}, nil
	}
	history, err := a.readHistoryFile(ctx, timeline)
	isItsSegment := func(name string) bool { return wal.IsSegment(name) && wal.TimelineOf(name) == timeline }
	if err != nil || history.Timeline != 0 || !slices.ContainsFunc(a.listing, isItsSegment) {
		return history, err
	}
	for _, name := range slices.Backward(a.histories) {
		later, err := a.readHistoryFile(ctx, wal.TimelineOf(name))
		if err != nil {
			return wal.History{}, err
		}
		if i := slices.IndexFunc(later.Ancestors, func(a wal.Ancestor) bool { return a.Timeline == timeline }); i >= 0 {
			return wal.History{Timeline: timeline, Ancestors: later.Ancestors[:i]}, nil
		}
	}
	return wal.History{}, nil
}

// readHistoryFile returns an empty one for a timeline that is marked as skipped.
func (a *archive) readHistoryFile(ctx context.Context, timeline uint64) (wal.History, error) {
	name := wal.HistoryFile(timeline)
	file := filepath.Join(a.scratchDir, name)
	defer os.Remove(file)
	if err := a.fetch(ctx, name, file); err != nil {
		return wal.History{}, err
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return wal.History{}, fmt.Errorf("reading the downloaded history: %w", err)
	}
	if string(content) == wal.SkippedTimeline {
		return wal.History{}, nil
	}
	history, err := wal.ParseHistory(timeline, content, 0)
	if err != nil {
		return wal.History{}, contract.HopelessError{Err: err}
	}
	return history, nil
}

// startAt completes the history, for data on that timeline.
func (a *archive) startAt(timeline uint64, size wal.SegmentSize) {
	if timeline >= a.history.Timeline {
		a.history = wal.History{Timeline: timeline}
	}
	a.history.SegmentSize = size
}

// addLocalSegments counts in the finished segments of a pg_wal, which PostgreSQL reads where the store has none.
// A segment is finished once it has a file in archive_status.
func (a *archive) addLocalSegments(walDir string) error {
	statuses, err := filepath.Glob(filepath.Join(walDir, "archive_status", "*"))
	if err != nil {
		return err
	}
	for _, status := range statuses {
		name := strings.TrimSuffix(filepath.Base(status), filepath.Ext(status))
		path := filepath.Join(walDir, name)
		if wal.IsSegment(name) && !a.listing.Has(name) && disk.Exists(path) {
			a.local[name] = path
		}
	}
	return nil
}

func (a *archive) has(name string) bool { return a.listing.Has(name) || a.local[name] != "" }

func (a *archive) fetch(ctx context.Context, name, destination string) error {
	if path := a.local[name]; path != "" {
		return os.Symlink(path, destination)
	}
	if err := download(ctx, a.store, name, destination); err != nil {
		return fmt.Errorf("downloading %s: %w", name, err)
	}
	return nil
}
