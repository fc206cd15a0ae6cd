package walstore

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/common/wal"
)

const pipeBufferSize = 256 << 10

// Upload compresses and sends several files at a time, but lets each appear only after the one before it. So neither a
// reader nor a crash ever finds a hole. It calls finished for each file that the archive now has, in order.
func (a Archive) Upload(ctx context.Context, paths []string, finished func(name string)) error {
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(a.Store.WAL.Parallel())
	previous := make(chan struct{})
	close(previous)
	for _, path := range paths {
		turn, done := previous, make(chan struct{})
		uploads.Go(func() error {
			err := a.upload(ctx, path, turn)
			// A failure waits for its turn too, so that it calls off only the files after it.
			select {
			case <-turn:
			case <-ctx.Done():
				return ctx.Err()
			}
			if err != nil {
				return err
			}
			finished(filepath.Base(path))
			close(done)
			return nil
		})
		previous = done
	}
	return uploads.Wait()
}

func (a Archive) upload(ctx context.Context, path string, turn <-chan struct{}) error {
	name := filepath.Base(path)
	// The condition on the write would not see the file under another compression.
	key, err := a.find(ctx, name)
	if errors.Is(err, bucket.ErrNoSuchObject) || errors.Is(err, bucket.ErrNoSuchBucket) {
		key, err = a.putNew(ctx, path, turn)
		if !errors.Is(err, bucket.ErrExists) {
			return err
		}
	} else if err != nil {
		return err
	}
	return a.requireSame(ctx, key, path)
}

// putNew returns the key that it has tried.
func (a Archive) putNew(ctx context.Context, path string, turn <-chan struct{}) (string, error) {
	name := filepath.Base(path)
	key, keyErr := keyOf(name)
	compression, codecErr := codec.Named(a.Store.WAL.Compression)
	if err := errors.Join(keyErr, codecErr); err != nil {
		return "", err
	}
	key += compression.Suffix()
	options := bucket.PutOptions{OnlyNew: true, After: turn, Encryption: a.Store.WAL.Encryption}
	tags := a.Store.Tags
	if wal.IsHistory(name) && a.Store.HistoryTags != nil {
		tags = a.Store.HistoryTags
	}
	if tags != nil {
		options.Tags = *tags
	}

	compressed, pipe := io.Pipe()
	defer compressed.Close()
	go func() { pipe.CloseWithError(compress(pipe, path, compression)) }()
	return key, a.Bucket.Put(ctx, key, compressed, options)
}

func compress(out io.Writer, path string, compression codec.Codec) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewWriterSize(out, pipeBufferSize)
	writer, err := compression.NewWriter(buffered)
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(writer, file)
	if err := errors.Join(copyErr, writer.Close()); err != nil {
		return fmt.Errorf("compressing %s: %w", path, err)
	}
	return buffered.Flush()
}
