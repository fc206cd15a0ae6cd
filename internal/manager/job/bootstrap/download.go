package bootstrap

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/volumes"
	"github.com/statehook/statehook/internal/manager/progress"
)

func downloadBackup(ctx context.Context, store *barman.Store, backup barman.Backup, into volumes.Set) error {
	slog.Info("downloading the backup", "id", backup.ID)
	description := backup.ID
	if backup.Size != 0 {
		description += " of about " + progress.Size(backup.Size)
	}
	into.TrackWritten(ctx, "downloading the backup %s", description)

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if awaitStall(ctx, into) {
			cancel(fmt.Errorf("%s has sent nothing for %s", store, limits.DownloadStall))
		}
	}()
	if err := store.RestoreBackup(ctx, backup.ID, into.DataDir, into.Tablespaces); err != nil {
		return err
	}
	// PostgreSQL would follow the map back to the source's locations.
	if err := os.RemoveAll(filepath.Join(into.DataDir, "tablespace_map")); err != nil {
		return err
	}
	return into.StartEmptyWAL()
}

// awaitStall returns true once the volumes have stopped filling, or false when ctx ends.
func awaitStall(ctx context.Context, filling volumes.Set) bool {
	previous := int64(-1)
	for flow.Pause(ctx, limits.DownloadStall) == nil {
		written := filling.BytesWritten()
		if written == previous {
			return true
		}
		previous = written
	}
	return false
}
