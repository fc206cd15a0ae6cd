package bootstrap

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// After a major upgrade, an archive goes on in another folder than the one that the spec names. This file chooses that
// folder, and finds it again.

// ChooseNextArchive tells the hooks where the Cluster is to archive after its upgrade to a major version. It does
// nothing for a Cluster without an archive.
func ChooseNextArchive(ctx context.Context, layout postgres.Layout, major int) error {
	input, err := layout.ReadInput()
	if err != nil {
		return fmt.Errorf("reading the Job's input: %w", err)
	}
	if input.Spec.Backup.BarmanObjectStore == nil {
		return nil
	}
	present, err := barman.Open(layout, input.Spec.Backup.BarmanObjectStore.Named(layout.Cluster))
	if err != nil {
		return err
	}
	next, err := present.ChooseSuccessor(ctx, major)
	if err != nil {
		return err
	}
	return job.Annotate(ctx, contract.ArchiveAnnotation, next.Spec().ServerName)
}

// findOwnArchive moves a Job with fromOwnArchive on to the folder whose data has served last. If that is of another
// version than the image, the recovery says so. Older data is never taken in its place.
func (a *attempt) findOwnArchive(ctx context.Context) error {
	named, err := barman.Open(a.layout, a.ownStore())
	if err != nil {
		return err
	}
	last, err := named.LastToServe(ctx, 0)
	if err != nil {
		return err
	}
	if last == named {
		last = a.successorOfDeleted(ctx, named)
	}
	if last != named {
		slog.Info("the archive has gone on after a major upgrade", "archive", last.String())
		a.input.Spec.Backup.BarmanObjectStore = last.Spec()
		if err := job.Annotate(ctx, contract.ArchiveAnnotation, last.Spec().ServerName); err != nil {
			return err
		}
	}
	return requireBackupSinceUpgrade(ctx, last)
}

// successorOfDeleted is for a user who has deleted the folder from before an upgrade, and its notes with it. It returns
// the named folder if there is no other. Keys may be good for that one alone, so an error is no failure here.
func (a *attempt) successorOfDeleted(ctx context.Context, named *barman.Store) *barman.Store {
	if found, err := readLeftovers(ctx, named); err != nil || !found.isEmpty() {
		return named
	}
	next := named.Sibling(contract.UpgradedArchive(named.Spec().ServerName, a.input.Spec.MajorVersion(), 1))
	writer, err := next.PresentWriter(ctx)
	if err != nil {
		slog.Warn("it is unknown whether the archive has gone on after a major upgrade", "error", err)
	}
	if writer.Number == 0 {
		return named
	}
	return next
}

// requireBackupSinceUpgrade keeps a Cluster that has had data from starting empty.
func requireBackupSinceUpgrade(ctx context.Context, store *barman.Store) error {
	if contract.ArchiveMajor(store.Spec().ServerName) == 0 {
		return nil
	}
	found, err := readLeftovers(ctx, store)
	if err != nil || found.hasBackup || found.writer.ServesSince.IsZero() {
		return err
	}
	return job.Hopeless("%s has no backup, because none was taken after the major upgrade. For the data from before "+
		"it, use the former image and the former archive: remove fromOwnArchive, %s", store, recoverElsewhere)
}

// findSourceArchive moves a recovery on to the folder of the image's version, if its source was upgraded to that.
func (a *attempt) findSourceArchive(ctx context.Context) error {
	if a.recovery.Store == nil || a.isInPlace() || a.input.Spec.IsReplicaCluster() {
		return nil
	}
	named, err := barman.Open(a.layout, a.recovery.Store)
	if err != nil {
		return err
	}
	last, err := named.LastToServe(ctx, a.input.Spec.MajorVersion())
	if err != nil || last == named {
		return err
	}
	if id := a.recovery.BackupID; id != "" {
		// A backup from before the upgrade is refused where it is, for its version.
		catalog, err := named.List(ctx)
		if err != nil || slices.ContainsFunc(catalog, func(backup barman.Backup) bool { return backup.ID == id }) {
			return err
		}
	}
	slog.Info("the archive has gone on after a major upgrade", "archive", last.String())
	a.recovery.Store = last.Spec()
	return exportRecovery(a.recovery)
}
