package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/replay"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/setup"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// A drill takes the steps of a recovery, with two differences. Its server is cut off before its first start, and
// nothing that the data lacks is made afterwards, as a recovery does with the application's database.

// drillSettings go at the end of postgresql.auto.conf, where they override both the spec and ALTER SYSTEM.
const drillSettings = `
archive_mode = off
# No subscription runs, and no background worker of an extension, such as that of pg_cron.
max_worker_processes = 0
max_logical_replication_workers = 0
# No event trigger fires.
session_replication_role = replica
# Nothing hides or repairs damage.
ignore_checksum_failure = off
ignore_invalid_pages = off
zero_damaged_pages = off
autovacuum = off
# The volumes are thrown away.
fsync = off
# Errors are told apart by their English words.
lc_messages = C
`

// restore leaves a promoted server's data that is shut down.
func (d drill) restore(ctx context.Context) error {
	prepare := d.download
	if d.plan.FromSnapshots {
		prepare = d.adoptSnapshots
	}
	if err := prepare(ctx); err != nil {
		return err
	}
	if err := appendDrillSettings(d.volumes.DataDir); err != nil {
		return fmt.Errorf("cutting the server off: %w", err)
	}

	config := postgres.UserConfig(&d.input.Spec)
	onlyReplay := func(setup.Server) error { return nil }
	if !replay.HasPlan(d.layout) {
		// A snapshot without an archive is as a crash would have left it.
		return d.withServer(ctx, config, onlyReplay)
	}
	plan, err := replay.LoadPlan(d.layout)
	if err != nil {
		return err
	}
	config.Managed = plan.Parameters(d.layout, v1alpha1.RecoveryTarget{})
	if err := d.withServer(ctx, config, onlyReplay); err != nil {
		return plan.ExplainFailure(err)
	}
	return plan.CheckEnd(ctx, d.volumes.DataDir)
}

func (d drill) download(ctx context.Context) error {
	if d.from.store == nil {
		return errNoArchive
	}
	if err := d.makeDirectories(); err != nil {
		return err
	}
	return whileArchiveGrows(ctx, func() error {
		_, err := d.prepareReplay(ctx, d.from, v1alpha1.RecoveryTarget{})
		return err
	})
}

// makeDirectories makes those that a download finds on the WAL and tablespace volumes of a draft.
func (d drill) makeDirectories() error {
	var errs []error
	for _, dir := range d.volumes.Tablespaces {
		errs = append(errs, os.MkdirAll(dir, 0o700))
	}
	if d.volumes.WALDir != "" {
		errs = append(errs, os.MkdirAll(d.volumes.WALDir, 0o700))
	}
	return errors.Join(errs...)
}

func (d drill) adoptSnapshots(ctx context.Context) error {
	if !d.volumes.HasDataDir() {
		return fmt.Errorf("the snapshot has no data directory at %s", d.volumes.DataDir)
	}
	snapshot := Snapshot{Label: d.plan.Label, TablespaceMap: d.plan.TablespaceMap}
	restore := snapshotRestore{attempt: d.attempt, snapshot: snapshot}
	// A new Cluster would be refused an archive that is in use. This server archives nothing.
	restore.input.Spec.Backup.BarmanObjectStore = nil
	restore.input.Spec.Bootstrap.Recovery = nil
	if err := whileArchiveGrows(ctx, func() error { return restore.preparePrimary(ctx) }); err != nil {
		return err
	}
	return d.layout.PlaceWAL()
}

func appendDrillSettings(dataDir string) error {
	file, err := os.OpenFile(filepath.Join(dataDir, "postgresql.auto.conf"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(drillSettings)
	return errors.Join(err, file.Close())
}
