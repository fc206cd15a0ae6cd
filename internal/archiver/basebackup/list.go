package basebackup

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
)

// parallelReads is the number of backup.info files that are downloaded at the same time.
const parallelReads = 8

// List returns the finished backups.
func List(ctx context.Context, store bucket.Bucket) (protocol.Backups, error) {
	all, err := readCatalog(ctx, store)
	if err != nil {
		return protocol.Backups{}, err
	}
	backups := protocol.Backups{Broken: map[string]string{}}
	for _, f := range all.byAge() {
		_, err := all.chain(f.id)
		if err == nil {
			backups.Whole = append(backups.Whole, describe(f.id, f.info))
		} else if f.isDone() || f.unreadable != nil {
			backups.Broken[f.id] = err.Error()
		}
	}
	return backups, nil
}

func describe(id string, i *info) protocol.Backup {
	var tablespaces []string
	for _, tablespace := range i.tablespaces {
		tablespaces = append(tablespaces, tablespace.name)
	}
	return protocol.Backup{
		ID:          id,
		Name:        strings.TrimPrefix(i.name, namePrefix),
		ParentID:    i.parent(),
		Started:     i.began,
		Ended:       i.ended,
		BeginWAL:    i.beginWAL,
		EndWAL:      i.endWAL,
		EndLSN:      i.endLSN,
		Timeline:    i.endTimeline(),
		Tablespaces: tablespaces,
		Size:        i.size(),
		Major:       i.major(),
		SegmentSize: i.segmentSize,
	}
}

// catalog has every folder of backups, finished or not, by ID.
type catalog map[string]*folder

// readCatalog takes a bucket that does not exist for an empty one.
func readCatalog(ctx context.Context, store bucket.Bucket) (catalog, error) {
	all := catalog{}
	for _, prefix := range []string{fullPrefix, incrementalPrefix} {
		for object, err := range store.List(ctx, bucket.ListOptions{Prefix: prefix}) {
			if errors.Is(err, bucket.ErrNoSuchBucket) {
				return catalog{}, nil
			}
			if err != nil {
				return nil, err
			}
			all.add(prefix, object)
		}
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for _, f := range all {
		if f.has(infoName) {
			reads.Go(func() error { return f.readInfo(ctx, store) })
		}
	}
	return all, reads.Wait()
}

func (c catalog) add(prefix string, object bucket.Object) {
	id, name, _ := strings.Cut(strings.TrimPrefix(object.Key, prefix), "/")
	if name == "" {
		return
	}
	if c[id] == nil {
		c[id] = &folder{id: id, objects: map[string]bucket.Object{}}
	}
	c[id].objects[object.Key] = object
}

// readInfo fails only if the store does.
func (f *folder) readInfo(ctx context.Context, store bucket.Bucket) error {
	key := f.key(infoName)
	content, err := readSmall(ctx, store, key)
	switch {
	case errors.Is(err, bucket.ErrNoSuchObject):
		// The backup is being deleted.
		return nil
	case errors.Is(err, bucket.ErrOffline):
		f.unreadable = err
		return nil
	case err != nil:
		return err
	}
	parsed, err := parseInfo(content)
	switch {
	case err != nil:
		f.unreadable = damagef("the object %s is damaged: %w", key, err)
	case strings.HasPrefix(key, incrementalPrefix) && parsed.parent() == "":
		f.unreadable = damagef("the object %s is damaged: it names no backup to build on", key)
	default:
		f.info = parsed
	}
	return nil
}

// readSmall returns at most one byte more than a backup.info may have.
func readSmall(ctx context.Context, store bucket.Bucket, key string) ([]byte, error) {
	object, err := store.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	return io.ReadAll(io.LimitReader(object, maxInfoBytes+1))
}

// byAge returns the unfinished folders, and then the backups in the order in which they ended.
func (c catalog) byAge() []*folder {
	ended := func(f *folder) int64 {
		if !f.isDone() {
			return 0
		}
		return f.info.ended.UnixMicro()
	}
	return slices.SortedFunc(maps.Values(c), func(a, b *folder) int {
		return cmp.Or(cmp.Compare(ended(a), ended(b)), cmp.Compare(a.id, b.id))
	})
}

// chain returns a backup and those that it builds on, which end with a full one. It fails unless all are whole.
func (c catalog) chain(id string) ([]*folder, error) {
	var chain []*folder
	for id != "" {
		f := c[id]
		if f == nil {
			return nil, damagef("the store has no backup %s", id)
		}
		if slices.Contains(chain, f) {
			return nil, damagef("the backup %s builds on itself", id)
		}
		if err := f.checkWhole(); err != nil {
			return nil, err
		}
		chain = append(chain, f)
		id = f.info.parent()
	}
	return chain, nil
}
