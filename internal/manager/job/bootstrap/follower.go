package bootstrap

import (
	"context"
	"fmt"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/replay"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/volumes"
	"github.com/statehook/statehook/internal/manager/progress"
)

// The first instance of a replica cluster must stay on its source's timeline, without a record of its own. So its Job
// never starts PostgreSQL. It leaves a copy that starts as a standby, and the instance's manager does all the replay.

// isForReplicaCluster reports whether the Job makes the first data directory of a replica cluster.
func (a attempt) isForReplicaCluster() bool {
	return a.input.Spec.IsReplicaCluster() && !a.isInPlace()
}

// downloadAsFollower leaves a base backup with the WAL that makes it consistent. The source that the Cluster follows
// may be another than this archive, and may not have that WAL.
func (a attempt) downloadAsFollower(ctx context.Context, from origin) error {
	progress.Say(ctx, "choosing the backup")
	var backup barman.Backup
	var plan replay.Plan
	err := whileArchiveGrows(ctx, func() (err error) {
		backup, plan, err = a.planReplay(ctx, from, a.target())
		return err
	})
	if err != nil {
		return err
	}
	if err := downloadBackup(ctx, from.store, backup, a.volumes); err != nil {
		return fmt.Errorf("downloading the backup %s: %w", backup.ID, err)
	}
	if err := a.downloadWALOf(ctx, from.store, backup, plan.History); err != nil {
		return fmt.Errorf("downloading the WAL of the backup %s: %w", backup.ID, err)
	}
	return detachAsFollower(a.volumes.DataDir)
}

func (a attempt) downloadWALOf(
	ctx context.Context, store *barman.Store, backup barman.Backup, history wal.History,
) error {
	progress.Say(ctx, "downloading the backup's WAL")
	dir := wal.In(a.volumes.DataDir, backup.SegmentSize)
	first, _ := dir.Parse(backup.BeginWAL)
	last, _ := dir.Parse(backup.EndWAL)
	for number := first.Number; number <= last.Number; number++ {
		name := dir.Name(wal.Segment{Timeline: first.Timeline, Number: number})
		if history.Abandons(name) {
			// Its end was given up in a failover. The instance gets the later timeline's segment from its source.
			return nil
		}
		if err := store.RestoreWAL(ctx, name, dir.File(name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// prepareFollower is for snapshots. The source has the WAL that follows them.
func (r snapshotRestore) prepareFollower(ctx context.Context) error {
	from, err := openOrigin(r.layout)
	if err != nil {
		return err
	}
	if err := from.checkOwnArchive(ctx, r.layout, &r.input.Spec); err != nil {
		return err
	}
	snapshots := volumes.Snapshots{OfRunningServer: len(r.snapshot.Label) > 0, HaveLaterWAL: true}
	if err := r.volumes.AdoptSnapshots(snapshots); err != nil {
		return err
	}
	if err := r.volumes.WriteBackupLabel(r.snapshot.Label, r.snapshot.TablespaceMap); err != nil {
		return err
	}
	return detachAsFollower(r.volumes.DataDir)
}

// detachAsFollower gives a copy the configuration and the identity of a Cluster of its own, and has it start as a
// standby.
func detachAsFollower(dataDir string) error {
	if err := detachFromSource(dataDir); err != nil {
		return err
	}
	return writeSignal(dataDir, standbySignal)
}
