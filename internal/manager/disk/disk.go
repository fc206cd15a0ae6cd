// Package disk changes files so that a crash at any point loses nothing, and locks and measures volumes.
//
// A power cut may take back any change that was not synced, whatever came after it, and on each volume by itself. So
// a step is made durable before another relies on it. What a killed process has left may not be durable yet.
//
// It touches only the paths that it is given. Its errors are those of package os, which name the path.
package disk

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

	"github.com/statehook/statehook/internal/manager/flow"
)

// Partial ends the name of what is still being written. Nothing else on a volume is ever removed.
const Partial = ".statehook-partial"

// CopySelf copies the running binary, as [CopyProgram] does.
func CopySelf(destination string) error { return CopyProgram("/proc/self/exe", destination) }

// CopyProgram copies a binary. The copy gets its name only when it is whole.
func CopyProgram(source, destination string) error {
	program, err := os.Open(source)
	if err != nil {
		return err
	}
	defer program.Close()
	// It goes to scratch space, which is not worth a sync.
	copied, err := os.OpenFile(destination+Partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(copied, program)
	if err := errors.Join(copyErr, copied.Close()); err != nil {
		return err
	}
	return os.Rename(destination+Partial, destination)
}

// LockVolume keeps a second Pod off a volume, until the file is closed. PostgreSQL's own lock file
// cannot do that, because Pods do not see each other's processes. NFS passes a lock on to its server
// only for a regular file that is open for writing.
//
// It also syncs the mount's entries, which say how far the last holder has got. That one may have been killed between
// a rename and its sync, and a power cut must not take back what the new holder sees and reports.
func LockVolume(ctx context.Context, mount string) (*os.File, error) {
	lock, err := awaitLock(ctx, mount)
	if err != nil {
		return nil, err
	}
	if err := Sync(mount); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

func awaitLock(ctx context.Context, mount string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(mount, "statehook.lock"), os.O_RDWR|os.O_CREATE, 0o660)
	if err != nil {
		return nil, err
	}
	for attempt := 0; ; attempt++ {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			// Any other error means a file system without locks, where ReadWriteOnce has to do.
			return file, nil
		}
		if attempt == 0 {
			slog.Info("waiting for another Pod to leave the data volume")
		}
		if err := flow.Pause(ctx, 200*time.Millisecond); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
}

// Exists is true unless the path is known to be absent, so that doubt never leads to an overwrite.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// HasContent is false only for an absent path or an empty directory.
func HasContent(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return len(entries) > 0
}

// Sync makes a file, or a directory's entries, durable.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// SyncParents makes it durable that these paths exist, or that they do not.
func SyncParents(paths ...string) error {
	for _, path := range paths {
		if err := Sync(filepath.Dir(path)); err != nil {
			return err
		}
	}
	return nil
}

// MakeDir durably makes a directory that only its owner can read, unless it exists. Its parent must exist.
func MakeDir(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncParents(path)
}

// Remove is a durable [os.RemoveAll]. A power cut meanwhile may leave any part of a directory.
func Remove(path string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return SyncParents(path)
}

// Rename is durable. Unlike [os.Rename], it also replaces an empty directory, but never one with content.
func Rename(from, to string) error {
	if err := syscall.Rename(from, to); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return SyncParents(to)
}

// Write replaces a file durably, and in one step.
func Write(path string, content []byte) error {
	if err := os.WriteFile(path+Partial, content, 0o600); err != nil {
		return err
	}
	if err := Sync(path + Partial); err != nil {
		return err
	}
	return Rename(path+Partial, path)
}

// CopyDir makes a durable copy that only its owner can read.
func CopyDir(from, to string) error {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	if err := SyncParents(to); err != nil {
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
		return errors.Join(os.Chmod(path, mode), Sync(path))
	})
}

// Usage is the size of the files below dir, leaving out those that go or cannot be read.
func Usage(dir string) (bytes int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
