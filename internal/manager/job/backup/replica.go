package backup

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/progress"
)

const replayPollInterval = 50 * time.Millisecond

// refreshReplica has the primary make a checkpoint, and the replica replay it. A replica's backup begins at the last
// checkpoint that it has replayed. An old one would lengthen every recovery, and may lie before a hole in the archive,
// or before the backup that an incremental one is to build on.
func (j Job) refreshReplica(ctx context.Context, replica *session) error {
	progress.Say(ctx, "waiting for a checkpoint on the primary")
	end, err := j.checkpointPrimary(ctx)
	if err != nil {
		return fmt.Errorf("having the primary make a checkpoint: %w", err)
	}
	progress.Say(ctx, "waiting for %s to replay the checkpoint", j.instance())
	deadline := time.Now().Add(j.patience() / 10)
	for time.Now().Before(deadline) {
		isReplayed, err := replica.ask(ctx, "SELECT pg_last_wal_replay_lsn() >= "+pgtext.Literal(end))
		if err != nil {
			return fmt.Errorf("asking %s how far it has replayed: %w", j.instance(), err)
		}
		if isReplayed == "t" {
			return nil
		}
		if err := flow.Pause(ctx, replayPollInterval); err != nil {
			return err
		}
	}
	slog.Warn("the replica lags, so the backup begins at an earlier checkpoint")
	return nil
}

// checkpointPrimary returns a position after the checkpoint. The replication role may not run CHECKPOINT, so it starts
// a backup and stops it at once.
func (j Job) checkpointPrimary(ctx context.Context) (string, error) {
	primary, err := j.dial(ctx, j.Plan.PrimaryAddress, applicationName)
	if err != nil {
		return "", err
	}
	defer func() { _ = primary.Close(ctx) }()
	functions, err := backupFunctionsOf(ctx, primary)
	if err != nil {
		return "", err
	}
	if err := j.startBackup(ctx, primary, functions, j.Plan.Store.Data.ImmediateCheckpoint); err != nil {
		return "", err
	}
	return primary.ask(ctx, "SELECT lsn FROM "+fmt.Sprintf(functions.stop, false))
}
