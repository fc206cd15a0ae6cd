package bootstrap

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/replay"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

// Restore downloads a base backup, and replays its archive up to the recovery target.
func Restore(ctx context.Context, layout postgres.Layout) error {
	return bootstrapBy(ctx, layout, func(a attempt) error {
		if err := a.findSourceArchive(ctx); err != nil {
			return err
		}
		from, err := requireOrigin(layout)
		if err != nil {
			return err
		}
		from.succession, err = a.checkOrigin(ctx, from)
		if err != nil {
			return err
		}
		if a.isForReplicaCluster() {
			return a.downloadAsFollower(ctx, from)
		}
		return a.restoreFrom(ctx, from)
	})
}

// restoreFrom leaves a primary's data that is shut down. It only reads from the store.
func (a attempt) restoreFrom(ctx context.Context, from origin) error {
	progress.Say(ctx, "choosing the backup")
	plan, err := a.prepareReplay(ctx, from, a.target())
	if err != nil {
		return err
	}
	if err := a.recoverAsPrimary(ctx, plan); err != nil {
		return err
	}
	return replay.RemovePlan(a.layout)
}

// planReplay chooses the backup, and finds the faults that would otherwise show only after a long download.
func (a attempt) planReplay(
	ctx context.Context, from origin, target v1alpha1.RecoveryTarget,
) (barman.Backup, replay.Plan, error) {
	planner := replay.Planner{Layout: a.layout, Volumes: a.volumes, Store: from.store, Target: target}
	return planner.ForBackup(ctx, cmp.Or(from.backupID, target.BackupID))
}

// prepareReplay leaves a downloaded backup that replays the archive at its first start.
func (a attempt) prepareReplay(ctx context.Context, from origin, target v1alpha1.RecoveryTarget) (replay.Plan, error) {
	backup, plan, err := a.planReplay(ctx, from, target)
	if err != nil {
		return replay.Plan{}, err
	}
	if err := plan.Save(a.layout); err != nil {
		return replay.Plan{}, err
	}
	if err := downloadBackup(ctx, from.store, backup, a.volumes); err != nil {
		return replay.Plan{}, fmt.Errorf("downloading the backup %s: %w", backup.ID, err)
	}
	if err := detachFromSource(a.volumes.DataDir); err != nil {
		return replay.Plan{}, err
	}
	if err := from.succession.applyTo(ctx, a.volumes.DataDir); err != nil {
		return replay.Plan{}, err
	}
	return plan, writeSignal(a.volumes.DataDir, recoverySignal)
}

// whileArchiveGrows repeats a step whose plan has found a hole. The primary uploads several segments at once, so the
// end of its archive may have one for a moment.
func whileArchiveGrows(ctx context.Context, step func() error) error {
	const tries = 5
	for try := 1; ; try++ {
		err := step()
		if !replay.IsHole(err) || try == tries {
			return err
		}
		slog.Info("looking at the archive again", "error", err)
		if flow.Pause(ctx, time.Duration(try)*time.Second) != nil {
			return err
		}
	}
}
