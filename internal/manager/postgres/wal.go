package postgres

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
)

// PlaceWAL moves the write-ahead log to its own volume, if the Pod has one. PostgreSQL must be stopped.
// A whole copy exists at every moment, and a call after a crash goes on where the last one ended.
func (l Layout) PlaceWAL() error {
	link := l.Path(contract.DataDir, "pg_wal")
	target := l.Path(contract.WALDir)
	move := walMove{link: link, original: link + ".statehook-moved", target: target, draft: target + disk.Partial}

	if info, err := os.Lstat(link); err == nil && info.IsDir() {
		if !disk.Exists(l.Path(contract.WALMount)) {
			return nil
		}
		if err := move.copyToVolume(); err != nil {
			return err
		}
	}
	if !disk.Exists(link) && disk.Exists(move.original) {
		if err := move.linkToVolume(); err != nil {
			return err
		}
	}
	if !disk.HasContent(link) {
		return fmt.Errorf("the WAL is missing from %s, and PostgreSQL cannot start without it; restore its volume",
			target)
	}
	return move.removeOriginal()
}

// walMove holds the paths that the WAL passes through.
type walMove struct {
	// link is pg_wal in the data directory. While that is still a directory, it is renamed to original.
	link, original string
	// target is on the WAL's volume. The copy is called draft until the original has been renamed.
	target, draft string
}

func (m walMove) copyToVolume() error {
	if disk.HasContent(m.target) {
		return fmt.Errorf("%s holds the WAL of another data directory, and is left alone", m.target)
	}
	slog.Info("moving the WAL to its volume")
	if err := os.RemoveAll(m.draft); err != nil {
		return fmt.Errorf("removing an unfinished copy of the WAL: %w", err)
	}
	if err := disk.CopyDir(m.link, m.draft); err != nil {
		return fmt.Errorf("copying the WAL to its volume: %w", err)
	}
	if err := disk.Rename(m.link, m.original); err != nil {
		return fmt.Errorf("setting the copied WAL aside: %w", err)
	}
	return nil
}

// linkToVolume syncs before each step, because an earlier call may have been killed between a rename and its sync.
func (m walMove) linkToVolume() error {
	if err := disk.SyncParents(m.original); err != nil {
		return fmt.Errorf("syncing the data directory: %w", err)
	}
	if disk.Exists(m.draft) {
		if err := disk.Rename(m.draft, m.target); err != nil {
			return fmt.Errorf("putting the copy of the WAL in place: %w", err)
		}
	}
	if err := disk.SyncParents(m.target); err != nil {
		return fmt.Errorf("syncing the WAL's volume: %w", err)
	}
	if err := os.Symlink(m.target, m.link); err != nil {
		return fmt.Errorf("linking pg_wal to its volume: %w", err)
	}
	return nil
}

func (m walMove) removeOriginal() error {
	if !disk.Exists(m.original) {
		return nil
	}
	// Without the original, nothing but the link says where the WAL is.
	if err := disk.SyncParents(m.link); err != nil {
		return fmt.Errorf("syncing the data directory: %w", err)
	}
	if err := disk.Remove(m.original); err != nil {
		return fmt.Errorf("removing the WAL from the data volume: %w", err)
	}
	return nil
}
