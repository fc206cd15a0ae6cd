package barman

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
)

var (
	// ErrNoSuchWAL means that the store answered, and does not have the file.
	ErrNoSuchWAL = errors.New("the archive has no such file")
	// ErrNotEmpty means that the folder holds WAL.
	ErrNotEmpty = errors.New("already holds another database's WAL; " +
		"choose another serverName or destinationPath in spec.backup.barmanObjectStore")
)

// ErrOtherContent means that an upload has found another file under its name.
var ErrOtherContent error = protocol.ErrOtherContent

var errNoBucket error = protocol.ErrNoSuchBucket

// Upload is for a folder that has passed [Store.Claim]. It makes a missing bucket. It never overwrites: it passes if
// the archive has the same file already, and fails with [ErrOtherContent] if it has another of that name.
func (s *Store) Upload(ctx context.Context, path string) error {
	return s.UploadInOrder(ctx, []string{path}, func(string) {})
}

// UploadInOrder is [Store.Upload] for several files at a time. Each appears in the archive only after those before it.
// Then finished is called with its name.
func (s *Store) UploadInOrder(ctx context.Context, paths []string, finished func(name string)) error {
	_, err := call(ctx, s, protocol.UploadWAL, paths, callOptions{
		limit:      time.Duration(len(paths)) * s.Limit,
		onProgress: func(progress protocol.Progress) { finished(progress.Finished) },
	})
	return err
}

// RestoreWAL downloads one file of the archive. A damaged one is an error, and leaves no destination.
func (s *Store) RestoreWAL(ctx context.Context, name, destination string) error {
	return s.download(ctx, []protocol.Download{{Name: name, Destination: destination}})
}

// RestoreWALInto is [Store.RestoreWAL] for several files at a time, which keep their names. It gets all that it can.
func (s *Store) RestoreWALInto(ctx context.Context, dir string, names []string) error {
	var files []protocol.Download
	for _, name := range names {
		files = append(files, protocol.Download{Name: name, Destination: filepath.Join(dir, name)})
	}
	return s.download(ctx, files)
}

func (s *Store) download(ctx context.Context, files []protocol.Download) error {
	_, err := ask(ctx, s, protocol.DownloadWAL, files)
	if errors.Is(err, protocol.ErrNoSuchObject) {
		return ErrNoSuchWAL
	}
	return err
}

// Downloaded is the number of bytes that a running [Store.RestoreWAL] has got.
func Downloaded(destination string) int64 {
	info, err := os.Stat(destination + protocol.UnfinishedSuffix)
	if err != nil {
		return 0
	}
	return info.Size()
}

// ReadWAL is [Store.RestoreWAL] for a small file.
func (s *Store) ReadWAL(ctx context.Context, name string) (content []byte, err error) {
	err = s.withScratchFile(name, func(file string) error {
		if err := s.RestoreWAL(ctx, name, file); err != nil {
			return err
		}
		content, err = os.ReadFile(file)
		return err
	})
	return content, err
}

// withScratchFile lends a path that ends in the name, since an upload takes its name from its path.
func (s *Store) withScratchFile(name string, use func(file string) error) error {
	dir, err := os.MkdirTemp(s.layout.Path(contract.ScratchMount), "archive-")
	if err != nil {
		return fmt.Errorf("making a scratch directory: %w", err)
	}
	defer os.RemoveAll(dir)
	return use(filepath.Join(dir, name))
}

// CheckEmpty passes if the folder holds no WAL, or its bucket does not exist.
func (s *Store) CheckEmpty(ctx context.Context) error {
	names, err := ask(ctx, s, protocol.ListWAL, protocol.WALQuery{OnlyFirst: true})
	if len(names) > 0 {
		return fmt.Errorf("%s %w", s, ErrNotEmpty)
	}
	return err
}
