package backup

import (
	"context"
	"log/slog"
	"regexp"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/barman"
)

// prune returns a problem and no error, because a backup is good whether or not older ones can be deleted.
func (j Job) prune(ctx context.Context, timeline uint64, keepWALFrom string) (problem string) {
	store, err := barman.Open(j.Layout, j.Plan.Store)
	if err == nil {
		retention := barman.Retention{Policy: j.Plan.Retention, Timeline: timeline, KeepWALFrom: keepWALFrom}
		err = store.DeleteObsolete(ctx, retention)
	}
	if err != nil {
		slog.Warn("obsolete backups were not deleted", "error", err)
		return shorten(err.Error())
	}
	return ""
}

var firstSegmentInLabel = regexp.MustCompile(`\(file ([0-9A-F]{24})\)`)

// pruneAfterSnapshots does nothing unless the primary has archived their WAL, which proves whose the folder is.
func (j Job) pruneAfterSnapshots(ctx context.Context, label []byte) (problem string) {
	match := firstSegmentInLabel.FindSubmatch(label)
	wasArchived := j.Plan.Store != nil && !j.Plan.SnapshotOptions.SkipArchiveWait && j.Plan.PrimaryAddress == ""
	if match == nil || !wasArchived || j.Plan.Retention == "" {
		return ""
	}
	first := string(match[1])
	keepWALFrom := first
	if wal.Precedes(j.Plan.KeepWALFrom, first) {
		keepWALFrom = j.Plan.KeepWALFrom
	}
	return j.prune(ctx, wal.TimelineOf(first), keepWALFrom)
}
