package postgres

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/disk"
)

// UndoUnfinishedPromotion puts stopped data back into recovery if its promotion was cut short. signal is the path of
// the standby.signal or recovery.signal that the recovery ran with.
//
// A promotion makes the new timeline's first segment, removes the signal file, writes the timeline's history, and
// only then records the timeline in the control file. Started from in between, PostgreSQL would ignore any recovery
// target, and accept writes on the old timeline, whose later WAL is another server's. No client has written yet.
func UndoUnfinishedPromotion(ctx context.Context, dataDir, signal string) error {
	if disk.Exists(signal) {
		return nil
	}
	control, err := ReadControl(ctx, dataDir)
	if err != nil || !control.InRecovery() {
		return err
	}
	dir := wal.In(dataDir, control.SegmentSize())
	files, err := dir.Files()
	if err != nil {
		return fmt.Errorf("looking for an unfinished promotion: %w", err)
	}
	var newest uint64
	for _, name := range files {
		if wal.IsSegment(name) {
			newest = max(newest, wal.TimelineOf(name))
		}
	}
	if newest <= control.Timeline() {
		return nil
	}
	slog.Warn("undoing a promotion that was cut short", "timeline", newest)
	if err := undoPromotion(dir, files, newest, signal); err != nil {
		return fmt.Errorf("undoing an unfinished promotion: %w", err)
	}
	return nil
}

// undoPromotion can be cut short too. The segment goes last, since the next call knows the promotion by it.
func undoPromotion(dir wal.Dir, files wal.Listing, timeline uint64, signal string) error {
	// A standby would follow this timeline, whose number another instance's promotion may take.
	if err := dir.Remove(wal.HistoryFile(timeline)); err != nil {
		return err
	}
	if err := disk.Sync(dir.Path); err != nil {
		return err
	}
	if err := disk.Write(signal, nil); err != nil {
		return err
	}
	for _, name := range files {
		if wal.IsSegment(name) && wal.TimelineOf(name) == timeline {
			if err := dir.Remove(name); err != nil {
				return err
			}
		}
	}
	return disk.Sync(dir.Path)
}

// SkipTimelines gives each timeline between two numbers a history file that says that it was never used, unless it has
// one. A promotion from the first number, or from below it, then chooses the second.
func SkipTimelines(dir wal.Dir, after, before uint64) error {
	for timeline := after + 1; timeline < before; timeline++ {
		name := wal.HistoryFile(timeline)
		if dir.Has(name) {
			continue
		}
		if err := disk.Write(dir.File(name), []byte(wal.SkippedTimeline)); err != nil {
			return fmt.Errorf("skipping the timeline %d: %w", timeline, err)
		}
	}
	return nil
}
