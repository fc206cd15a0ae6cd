package instance

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// partial ends the name of what is still being written. Nothing else on a volume is ever removed.
const partial = ".statehook-partial"

// CopySelf copies the running binary.
func CopySelf(destination string) error {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer self.Close()
	// It goes to scratch space, which is not worth a sync.
	copied, err := os.OpenFile(destination+partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, self)
	if err = errors.Join(err, copied.Close()); err != nil {
		return err
	}
	return os.Rename(destination+partial, destination)
}

// lockVolume keeps a second Pod off a volume, until the file is closed. PostgreSQL's own lock file
// cannot do that, because Pods do not see each other's processes. NFS passes a lock on to its server
// only for a regular file that is open for writing.
func lockVolume(ctx context.Context, mount string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(mount, "statehook.lock"), os.O_RDWR|os.O_CREATE, 0o660)
	if err != nil {
		return nil, err
	}
	for attempt := 0; errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK); attempt++ {
		if attempt == 0 {
			slog.Info("waiting for another Pod to leave the data volume")
		}
		if err := pause(ctx, 200*time.Millisecond); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	// Any other error means a file system without locks, where ReadWriteOnce has to do.
	return file, nil
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

// exists is true unless the path is known to be absent, so that doubt never leads to an overwrite.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// hasContent is false only for an absent path or an empty directory.
func hasContent(dir string) bool {
	entries, err := os.ReadDir(dir)
	return len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// renameDurably also replaces an empty directory, but never one with content.
func renameDurably(from, to string) error {
	if err := syscall.Rename(from, to); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return syncPath(filepath.Dir(to))
}

func writeDurably(path string, content []byte) error {
	if err := os.WriteFile(path+partial, content, 0o600); err != nil {
		return err
	}
	if err := syncPath(path + partial); err != nil {
		return err
	}
	return renameDurably(path+partial, path)
}

func copyDurably(from, to string) error {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	return filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o600)
		if entry.IsDir() {
			mode = 0o700
		}
		return errors.Join(os.Chmod(path, mode), syncPath(path))
	})
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
