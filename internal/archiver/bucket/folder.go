package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	// pageSize is the most that S3 and Google list at a time.
	pageSize        = 1000
	parallelDeletes = 16
)

// provider makes single requests to one kind of store, with whole keys. It retries nothing.
type provider interface {
	// get reads from an offset on.
	get(ctx context.Context, key string, offset int64) (download, error)
	put(ctx context.Context, key string, content []byte, options PutOptions) error
	beginUpload(ctx context.Context, key string, options PutOptions) (upload, error)
	// listPage may ignore StartAfter. The token of the first page is empty, and so is the one after the last.
	listPage(ctx context.Context, options ListOptions, token string) (objects []Object, next string, err error)
	// delete takes up to deleteLimit keys.
	delete(ctx context.Context, keys []string) error
	deleteLimit() int
	createBucket(ctx context.Context) error
}

// folder is the [Bucket] of every provider.
type folder struct {
	provider provider
	prefix   string
	patience patience
}

func (f *folder) List(ctx context.Context, options ListOptions) iter.Seq2[Object, error] {
	whole := ListOptions{Prefix: f.prefix + options.Prefix, Shallow: options.Shallow}
	if options.StartAfter != "" {
		whole.StartAfter = f.prefix + options.StartAfter
	}
	return func(yield func(Object, error) bool) {
		for token := ""; ; {
			objects, next, err := f.listPage(ctx, whole, token)
			if err != nil {
				yield(Object{}, fmt.Errorf("listing %s: %w", whole.Prefix, err))
				return
			}
			for _, object := range objects {
				object.Key = strings.TrimPrefix(object.Key, f.prefix)
				if object.Key > options.StartAfter && !yield(object, nil) {
					return
				}
			}
			if next == "" {
				return
			}
			token = next
		}
	}
}

func (f *folder) listPage(ctx context.Context, options ListOptions, token string) ([]Object, string, error) {
	var objects []Object
	var next string
	err := f.patience.retry(ctx, func() (err error) {
		objects, next, err = f.provider.listPage(ctx, options, token)
		return err
	})
	if err == nil && next != "" && next == token {
		err = errors.New("the store sends the same page again")
	}
	// A page has its folders apart from its objects.
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, next, err
}

func (f *folder) Delete(ctx context.Context, keys ...string) error {
	wholeKeys := make([]string, len(keys))
	for i, key := range keys {
		wholeKeys[i] = f.prefix + key
	}
	deletes, ctx := errgroup.WithContext(ctx)
	deletes.SetLimit(parallelDeletes)
	for batch := range slices.Chunk(wholeKeys, f.provider.deleteLimit()) {
		deletes.Go(func() error {
			if err := f.patience.retry(ctx, func() error { return f.provider.delete(ctx, batch) }); err != nil {
				return fmt.Errorf("deleting %s: %w", batch[0], err)
			}
			return nil
		})
	}
	return deletes.Wait()
}

func (f *folder) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	reader := &resumingReader{ctx: ctx, folder: f, key: f.prefix + key}
	if err := f.patience.retry(ctx, reader.connect); err != nil {
		return nil, fmt.Errorf("downloading %s: %w", reader.key, err)
	}
	return reader, nil
}
