package basebackup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/archiver/bucket"
)

// A backup that is being taken writes its marker again and again. So an old marker shows that its writer is gone.
const (
	markerInterval = time.Minute
	markerLifetime = 30 * time.Minute
)

const markerContent = "statehook is writing or deleting this backup.\n"

// putMarker gets the options of the backup's other objects, because a bucket's policy may demand their encryption.
func putMarker(ctx context.Context, store bucket.Bucket, id string, options bucket.PutOptions) error {
	return store.Put(ctx, markerKey(id), strings.NewReader(markerContent), options)
}

// reserveID writes the marker of an ID that no other backup has.
func reserveID(ctx context.Context, store bucket.Bucket, all catalog, options bucket.PutOptions) (string, error) {
	options.OnlyNew = true
	for moment := time.Now().UTC(); ; moment = moment.Add(time.Second) {
		id := moment.Format(idLayout)
		if all[id] != nil {
			continue
		}
		if err := putMarker(ctx, store, id, options); !errors.Is(err, bucket.ErrExists) {
			return id, err
		}
	}
}

// keepMarkerFresh goes on until stop is called. No write follows that call.
func keepMarkerFresh(ctx context.Context, store bucket.Bucket, id string, options bucket.PutOptions) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for pause(ctx, markerInterval) == nil {
			if err := putMarker(ctx, store, id, options); err != nil && ctx.Err() == nil {
				slog.Warn("the backup may be taken for an abandoned one", "error", err)
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// isLeftover is true of what nobody will ever finish or restore. now is by the store's clock.
func (f *folder) isLeftover(now time.Time) bool {
	marker, isMarked := f.objects[markerKey(f.id)]
	switch {
	case f.info != nil && f.info.status == statusFailed:
		// barman-cloud records its failures.
		return true
	case f.has(infoName):
		return false
	case isMarked:
		return now.Sub(marker.Modified) > markerLifetime
	}
	// When barman-cloud deletes a backup of ours, it leaves the one object that it does not know.
	return len(f.objects) == 1 && f.has(manifestName)
}

// deleteLeftovers is for a backup that has its marker, whose time tells the store's clock.
func deleteLeftovers(ctx context.Context, store bucket.Bucket, all catalog, ownID string) error {
	now := all[ownID].objects[markerKey(ownID)].Modified
	for _, f := range all.byAge() {
		if !f.isLeftover(now) {
			continue
		}
		slog.Info("deleting what a failed backup has left", "id", f.id)
		if err := deleteInOrder(ctx, store, f.id, slices.Collect(maps.Keys(f.objects))); err != nil {
			return err
		}
	}
	return nil
}

// deleteInOrder deletes backup.info first, so that nothing is listed that is not whole. The marker is last, so that
// the rest is known for a leftover.
func deleteInOrder(ctx context.Context, store bucket.Bucket, id string, keys []string) error {
	var infos, data []string
	for _, key := range keys {
		if strings.HasSuffix(key, "/"+infoName) {
			infos = append(infos, key)
		} else if key != markerKey(id) {
			data = append(data, key)
		}
	}
	for _, step := range [][]string{infos, data, {markerKey(id)}} {
		if len(step) == 0 {
			continue
		}
		if err := store.Delete(ctx, step...); err != nil {
			return fmt.Errorf("deleting the backup %s: %w", id, err)
		}
	}
	return nil
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
