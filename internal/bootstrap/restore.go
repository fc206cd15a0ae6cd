package bootstrap

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/statehook/statehook/internal/barman"
	"github.com/statehook/statehook/internal/flow"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/postgres"
	"github.com/statehook/statehook/internal/progress"
)

// Restore downloads a base backup, and replays its archive up to the recovery target.
func Restore(ctx context.Context, layout postgres.Layout) error {
	return fill(ctx, layout, func(j *job) error {
		from, err := openArchive(layout)
		if err != nil {
			return err
		}
		progress.Say(ctx, "choosing the backup")
		if err := j.checkOwnArchive(ctx, from); err != nil {
			return err
		}
		backup, err := j.pickBackup(ctx, from)
		if err != nil {
			return fmt.Errorf("%s: %w", from.store, err)
		}
		slog.Info("downloading the backup", "id", backup.ID)
		j.trackWritten(ctx, "downloading the backup %s", describe(backup))
		return flow.InOrder(
			func() error { return from.store.RestoreBackup(ctx, backup.ID, j.dataDir, j.tablespaces) },
			// PostgreSQL would follow the map back to the source's locations.
			func() error { return os.RemoveAll(filepath.Join(j.dataDir, "tablespace_map")) },
			j.startEmptyWAL,
			j.detachFromSource,
			func() error { return j.signal(recoverySignal) },
			func() error { return j.becomePrimary(ctx, j.replayParameters()) })
	})
}

func describe(backup barman.Backup) string {
	if backup.Size == 0 {
		return backup.ID
	}
	return backup.ID + " of about " + progress.Size(backup.Size)
}

// pickBackup also finds what would otherwise show only after a long download.
func (j *job) pickBackup(ctx context.Context, from origin) (barman.Backup, error) {
	catalog, err := from.store.List(ctx)
	if err != nil {
		return barman.Backup{}, err
	}
	backup, err := catalog.Pick(cmp.Or(from.backupID, j.target().BackupID), j.target())
	if err != nil {
		return backup, err
	}
	for _, name := range backup.Tablespaces {
		if _, err := j.tablespaceDir(name); err != nil {
			return backup, err
		}
	}
	probe := j.Path(pgpod.ScratchMount, backup.BeginWAL)
	defer os.Remove(probe)
	if err := from.store.RestoreWAL(ctx, backup.BeginWAL, probe); err != nil {
		return backup, fmt.Errorf("the backup %s needs the WAL file %s: %w", backup.ID, backup.BeginWAL, err)
	}
	return backup, nil
}
