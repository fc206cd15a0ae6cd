package bootstrap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/replay"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/volumes"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Snapshot describes the snapshots that the volumes were made from.
type Snapshot struct {
	// Label and TablespaceMap are what pg_backup_stop returned. Snapshots of a stopped server have none.
	Label, TablespaceMap []byte
	// Replica leaves the replay to the instance, which then follows the primary.
	Replica bool
}

// RestoreSnapshot makes an instance of volumes that were made from snapshots. It works in place, because they are
// the only copy. So a retry does not start again, but goes on from the stage that the last attempt has recorded.
func RestoreSnapshot(ctx context.Context, layout postgres.Layout, snapshot Snapshot) error {
	if os.Getenv(contract.EnvVolumeUID) == "" {
		return errors.New(contract.EnvVolumeUID + " is not set, so a fresh copy cannot be told from a volume in use")
	}
	return workInPlace(ctx, layout, func(a attempt) error {
		return snapshotRestore{attempt: a, snapshot: snapshot}.run(ctx)
	})
}

// snapshotRestore takes the volumes through three stages: untouched, prepared and finished.
type snapshotRestore struct {
	attempt
	snapshot Snapshot
}

func (r snapshotRestore) run(ctx context.Context) error {
	stageFile := r.volumes.StageFile()
	stage, err := stageFile.Read()
	if err != nil {
		return err
	}
	if !r.volumes.HasDataDir() {
		return job.Hopeless("the snapshot has no data directory at %s", r.volumes.DataDir)
	}
	stagePrepared := r.stagePrepared()
	switch stage {
	case volumes.StageUntouched:
		if err := r.prepare(ctx); err != nil {
			return err
		}
		if err := stageFile.Write(stagePrepared); err != nil {
			return err
		}
	case stagePrepared:
		// The backup label must not be written again: PostgreSQL has moved past it.
		slog.Info("going on with the work of an earlier attempt")
	case volumes.StageFinished:
		slog.Info("the volume has been restored, and is left as it is")
		return r.volumes.CheckLinks()
	default:
		return job.Hopeless("an earlier attempt has replayed towards another target, or from another archive; " +
			"delete the instance's PVCs to start again")
	}
	if err := r.layout.PlaceWAL(); err != nil {
		return err
	}
	if !r.snapshot.Replica && !r.isForReplicaCluster() {
		if err := r.promote(ctx); err != nil {
			return err
		}
	}
	return stageFile.Write(volumes.StageFinished)
}

// stagePrepared names the target and the archive, because a replay cannot be taken back.
func (r snapshotRestore) stagePrepared() string {
	if r.snapshot.Replica {
		return "prepared"
	}
	if r.isForReplicaCluster() {
		return "prepared to follow"
	}
	target, _ := json.Marshal(r.target())
	return fmt.Sprintf("prepared for %s from %q", target, r.recovery.Store.Address())
}

// prepare can be repeated, also for another target, because it replays nothing.
func (r snapshotRestore) prepare(ctx context.Context) error {
	if r.snapshot.Replica {
		return r.prepareReplica()
	}
	if r.isForReplicaCluster() {
		return r.prepareFollower(ctx)
	}
	return r.preparePrimary(ctx)
}

func (r snapshotRestore) prepareReplica() error {
	snapshots := volumes.Snapshots{OfRunningServer: len(r.snapshot.Label) > 0, HaveLaterWAL: true}
	if err := r.volumes.AdoptSnapshots(snapshots); err != nil {
		return err
	}
	if err := removeSourceState(r.volumes.DataDir); err != nil {
		return err
	}
	if err := r.volumes.WriteBackupLabel(r.snapshot.Label, r.snapshot.TablespaceMap); err != nil {
		return err
	}
	return writeSignal(r.volumes.DataDir, standbySignal)
}

func (r snapshotRestore) preparePrimary(ctx context.Context) error {
	from, err := openOrigin(r.layout)
	if err != nil {
		return err
	}
	hasArchive := from.store != nil
	if !hasArchive && hasRecoveryTarget(&r.input.Spec) {
		return job.Hopeless("recoveryTarget needs the source's WAL archive, and these snapshots have none")
	}
	from.succession, err = r.checkOrigin(ctx, from)
	if err != nil {
		return err
	}
	snapshots := volumes.Snapshots{OfRunningServer: len(r.snapshot.Label) > 0, HaveLaterWAL: hasArchive}
	if err := r.volumes.AdoptSnapshots(snapshots); err != nil {
		return err
	}
	if err := detachFromSource(r.volumes.DataDir); err != nil {
		return err
	}
	if !hasArchive {
		// A single volume is as a crash would have left it. A label would demand WAL from after the snapshot.
		return nil
	}
	if err := r.savePlan(ctx, from); err != nil {
		return err
	}
	if err := from.succession.applyTo(ctx, r.volumes.DataDir); err != nil {
		return err
	}
	if err := r.volumes.WriteBackupLabel(r.snapshot.Label, r.snapshot.TablespaceMap); err != nil {
		return err
	}
	return writeSignal(r.volumes.DataDir, recoverySignal)
}

func (r snapshotRestore) savePlan(ctx context.Context, from origin) error {
	target := r.target()
	planner := replay.Planner{Layout: r.layout, Volumes: r.volumes, Store: from.store, Target: target}
	plan, err := planner.ForSnapshot(ctx, r.snapshot.Label)
	if err != nil {
		return err
	}
	return plan.Save(r.layout)
}

// promote replays the prepared volumes' WAL, and that of the archive if there is one.
func (r snapshotRestore) promote(ctx context.Context) error {
	signal := filepath.Join(r.volumes.DataDir, recoverySignal)
	if !replay.HasPlan(r.layout) {
		needsArchive := disk.Exists(signal)
		if !needsArchive {
			return r.becomePrimary(ctx, nil)
		}
		// An older manager has prepared the volumes, without a plan.
		from, err := requireOrigin(r.layout)
		if err != nil {
			return err
		}
		if err := r.savePlan(ctx, from); err != nil {
			return err
		}
	}
	if err := postgres.UndoUnfinishedPromotion(ctx, r.volumes.DataDir, signal); err != nil {
		return err
	}
	plan, err := replay.LoadPlan(r.layout)
	if err != nil {
		return err
	}
	return r.recoverAsPrimary(ctx, plan)
}
