package basebackup

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
)

// deleteBatch is the number of WAL files that one call deletes.
const deleteBatch = 1000

// Prune deletes the backups and the WAL that a recovery window does not need. Backups go before their WAL and before
// what they build on, so that all that is listed can be restored, wherever it is killed.
func Prune(ctx context.Context, store bucket.Bucket, options bucket.PutOptions, window protocol.Prune) error {
	all, err := readCatalog(ctx, store)
	if err != nil {
		return err
	}
	keeps, err := readKeeps(ctx, store, all)
	if err != nil {
		return err
	}
	history, err := presentHistory(ctx, store, all, window.Timeline)
	if err != nil {
		return err
	}
	needed, err := decideRetention(all, keeps, history, window)
	if err != nil {
		return err
	}
	for _, f := range slices.Backward(all.byAge()) {
		if !f.isDone() || needed.backups[f.id] {
			continue
		}
		slog.Info("deleting an obsolete backup", "id", f.id)
		if err := putMarker(ctx, store, f.id, options); err != nil {
			return err
		}
		if err := deleteInOrder(ctx, store, f.id, slices.Collect(maps.Keys(f.objects))); err != nil {
			return err
		}
	}
	return deleteWAL(ctx, store, needed)
}

// readKeeps returns what barman-cloud-backup-keep was told, by ID.
func readKeeps(ctx context.Context, store bucket.Bucket, all catalog) (map[string]string, error) {
	keeps := map[string]string{}
	for id, f := range all {
		if !f.has(keepName) {
			continue
		}
		target, err := readSmall(ctx, store, f.key(keepName))
		if err != nil {
			return nil, err
		}
		keeps[id] = strings.TrimSpace(string(target))
	}
	return keeps, nil
}

func presentHistory(ctx context.Context, store bucket.Bucket, all catalog, timeline uint64) (wal.History, error) {
	isOlder := func(f *folder) bool { return f.isDone() && f.info.endTimeline() < timeline }
	if !slices.ContainsFunc(all.byAge(), isOlder) {
		return wal.History{Timeline: timeline}, nil
	}
	keys, err := listHistories(ctx, store)
	if err != nil {
		return wal.History{}, err
	}
	if keys[timeline] == "" {
		return wal.History{}, fmt.Errorf("the archive lacks %s, which tells the backups that lead to the present",
			wal.HistoryFile(timeline))
	}
	return readHistory(ctx, store, keys[timeline])
}

// deleteWAL goes from the oldest file to the newest, and so makes no hole.
func deleteWAL(ctx context.Context, store bucket.Bucket, needed retention) error {
	var batch []string
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		if err := store.Delete(ctx, batch...); err != nil {
			return fmt.Errorf("deleting obsolete WAL: %w", err)
		}
		batch = nil
		return nil
	}
	for object, err := range store.List(ctx, bucket.ListOptions{Prefix: walPrefix}) {
		if err != nil {
			return err
		}
		if !needed.spares(object) {
			batch = append(batch, object.Key)
		}
		if len(batch) < deleteBatch {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}
