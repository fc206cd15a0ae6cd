package instance

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/statehook/statehook/internal/pgpod"
)

// placeWAL moves the write-ahead log to its own volume, if the Pod has one. PostgreSQL must be stopped.
// A whole copy exists at every moment, and a call after a crash goes on where the last one ended.
func (l Layout) placeWAL() error {
	link, target := l.path(pgpod.DataDir, "pg_wal"), l.path(pgpod.WALDir)
	retired, copied := link+".statehook-moved", target+partial

	if info, err := os.Lstat(link); err == nil && info.IsDir() {
		if !exists(l.path(pgpod.WALMount)) {
			return nil
		}
		if hasContent(target) {
			return fmt.Errorf("%s holds the WAL of another data directory, and is left alone", target)
		}
		slog.Info("moving the WAL to its volume")
		if err := inOrder(
			func() error { return os.RemoveAll(copied) },
			func() error { return copyDurably(link, copied) },
			func() error { return syncPath(l.path(pgpod.WALMount)) },
			func() error { return renameDurably(link, retired) },
		); err != nil {
			return err
		}
	}
	if !exists(link) && exists(retired) {
		if exists(copied) {
			if err := renameDurably(copied, target); err != nil {
				return err
			}
		}
		if err := inOrder(func() error { return os.Symlink(target, link) }, func() error { return syncPath(l.path(pgpod.DataDir)) }); err != nil {
			return err
		}
	}
	if !hasContent(link) {
		return fmt.Errorf("the WAL is missing from %s, and PostgreSQL cannot start without it; restore its volume", target)
	}
	return os.RemoveAll(retired)
}
