package bootstrap

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/volumes"
)

func downloadBackup(ctx context.Context, store *barman.Store, backup barman.Backup, into volumes.Set) error {
	slog.Info("downloading the backup", "id", backup.ID)
	if err := store.RestoreBackup(ctx, backup.ID, into.DataDir, into.Tablespaces); err != nil {
		return err
	}
	// PostgreSQL would follow the map back to the source's locations.
	if err := os.RemoveAll(filepath.Join(into.DataDir, "tablespace_map")); err != nil {
		return err
	}
	return into.StartEmptyWAL()
}
