package walstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
)

// Download tries every file, and returns the failure of the first that has failed. A destination is whole or absent.
func (a Archive) Download(ctx context.Context, files []protocol.Download) error {
	var downloads errgroup.Group
	downloads.SetLimit(a.Store.WAL.Parallel())
	failures := make([]error, len(files))
	for i, file := range files {
		downloads.Go(func() error {
			failures[i] = a.download(ctx, file)
			return nil
		})
	}
	_ = downloads.Wait()
	return cmp.Or(failures...)
}

func (a Archive) download(ctx context.Context, file protocol.Download) error {
	key, err := a.find(ctx, file.Name)
	if err != nil {
		return err
	}
	unfinished, err := os.OpenFile(file.Destination+protocol.UnfinishedSuffix, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(unfinished.Name())
	err = a.read(ctx, key, func(content io.Reader) error {
		limit := maxLengthOf(file.Name)
		length, err := io.Copy(unfinished, io.LimitReader(content, limit+1))
		switch {
		case err != nil:
			return err
		case length > limit:
			return errDamaged(key, fmt.Sprintf("it holds more than %d bytes", limit))
		case wal.IsSegment(file.Name):
			return checkLength(key, unfinished, length)
		}
		return nil
	})
	// PostgreSQL syncs what it keeps.
	if err := errors.Join(err, unfinished.Close()); err != nil {
		return err
	}
	return os.Rename(unfinished.Name(), file.Destination)
}

// maxLengthOf is far less for a history file, because the manager reads that into memory.
func maxLengthOf(name string) int64 {
	if wal.IsHistory(name) {
		return wal.MaxHistoryBytes
	}
	return maxSegmentSize
}

// checkLength finds a segment that was cut short without a compression that would show it.
func checkLength(key string, segment io.ReaderAt, length int64) error {
	header, hasHeader := readSegmentHeader(segment)
	switch {
	case hasHeader && header.segmentSize != length:
		return errDamaged(key, fmt.Sprintf("it holds %d bytes of a segment of %d", length, header.segmentSize))
	case !isSegmentSize(length):
		return errDamaged(key, fmt.Sprintf("it holds %d bytes, which is not the size of a segment", length))
	}
	return nil
}
