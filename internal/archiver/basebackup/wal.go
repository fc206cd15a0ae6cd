package basebackup

import (
	"context"
	"fmt"
	"io"
	"path"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/common/wal"
)

// walFile returns the name of the file in an object below wals/.
func walFile(key string) string {
	name, _ := codec.CutSuffix(path.Base(key))
	return name
}

// checkSegments fails unless the store has the segments of a history from one number to another.
func checkSegments(ctx context.Context, store bucket.Bucket, history wal.History, first, last uint64) error {
	firstName := history.Segment(first)
	options := bucket.ListOptions{Prefix: walPrefix, StartAfter: walPrefix + firstName[:16] + "/" + firstName[:23]}
	next := first
	// Along a history, the keys of the segments are in order.
	for object, err := range store.List(ctx, options) {
		if err != nil {
			return err
		}
		if walFile(object.Key) == history.Segment(next) {
			next++
		}
		if next > last {
			return nil
		}
	}
	return fmt.Errorf("the archive lacks %s, which the backup needs and the primary no longer has waiting",
		history.Segment(next))
}

// listHistories returns the key of each history file, by timeline.
func listHistories(ctx context.Context, store bucket.Bucket) (map[uint64]string, error) {
	keys := map[uint64]string{}
	for object, err := range store.List(ctx, bucket.ListOptions{Prefix: walPrefix, Shallow: true}) {
		if err != nil {
			return nil, err
		}
		if name := walFile(object.Key); wal.IsHistory(name) {
			keys[wal.TimelineOf(name)] = object.Key
		}
	}
	return keys, nil
}

// readHistory returns one without a segment size.
func readHistory(ctx context.Context, store bucket.Bucket, key string) (wal.History, error) {
	file, err := openCompressed(ctx, store, key)
	if err != nil {
		return wal.History{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, wal.MaxHistoryBytes+1))
	if err != nil {
		return wal.History{}, file.explain(err)
	}
	return wal.ParseHistory(wal.TimelineOf(walFile(key)), content, 0)
}

// checkNotAbandoned fails if a promotion has forked off before a backup's end, unknown to the former primary.
// A recovery would follow that later timeline.
func checkNotAbandoned(ctx context.Context, store bucket.Bucket, primaryTimeline uint64, backup *info) error {
	keys, err := listHistories(ctx, store)
	if err != nil {
		return err
	}
	newest := primaryTimeline
	for timeline := range keys {
		newest = max(newest, timeline)
	}
	if newest == primaryTimeline {
		return nil
	}
	history, err := readHistory(ctx, store, keys[newest])
	if err != nil {
		return err
	}
	// The file of a timeline that was skipped names no ancestor.
	if len(history.Ancestors) > 0 && !history.Passes(backup.endTimeline(), backup.endLSN) {
		return errAbandoned(backup.endTimeline(), newest)
	}
	return nil
}

func errAbandoned(timeline, successor uint64) error {
	return fmt.Errorf("the backup ends on a part of the timeline %d that does not lead to the timeline %d, "+
		"because the primary has changed", timeline, successor)
}
