package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

// bootstrapBy makes a Cluster's first data directory with a method of spec.bootstrap. With fromOwnArchive, an earlier
// Cluster may have left an archive, and then:
//
//  1. That Cluster is asked whether it still runs.
//  2. The data is recovered from the archive. Only if there is no backup is the method used.
//  3. The new data is recorded as the archive's writer.
func bootstrapBy(ctx context.Context, layout postgres.Layout, method func(attempt) error) error {
	return workOnDraft(ctx, layout, func(a attempt) error {
		if !a.input.Spec.Bootstrap.FromOwnArchive || a.isInPlace() {
			return method(a)
		}
		if err := a.findOwnArchive(ctx); err != nil {
			return err
		}
		store, err := barman.Open(layout, a.ownStore())
		if err != nil {
			return err
		}
		progress.Say(ctx, "looking into the Cluster's own archive")
		found, err := readLeftovers(ctx, store)
		if err != nil {
			return err
		}
		if found.isEmpty() {
			slog.Info("the archive is empty", "archive", store.String())
			return method(a)
		}
		return a.continueArchive(ctx, store, found.writer, method)
	})
}

// leftovers is what an archive holds. No error of the store is ever taken for an empty one.
type leftovers struct {
	writer    barman.Writer
	hasBackup bool
	wal       wal.Listing
}

func (l leftovers) isEmpty() bool { return l.writer.Number == 0 && !l.hasBackup && len(l.wal) == 0 }

func readLeftovers(ctx context.Context, store *barman.Store) (leftovers, error) {
	writer, err := store.PresentWriter(ctx)
	if err != nil {
		return leftovers{}, err
	}
	hasBackup, err := store.HasBackup(ctx)
	if err != nil {
		return leftovers{}, fmt.Errorf("listing the backups of %s: %w", store, err)
	}
	listing, err := store.ListWAL(ctx)
	if err != nil {
		return leftovers{}, err
	}
	return leftovers{writer: writer, hasBackup: hasBackup, wal: listing}, nil
}

func (a attempt) continueArchive(
	ctx context.Context, store *barman.Store, writer barman.Writer, method func(attempt) error,
) error {
	if writer.Number == 0 {
		return job.Hopeless("%s was written by another program or by statehook 0.1.0, which cannot say whether it "+
			"still runs; %s", store, recoverElsewhere)
	}
	progress.Say(ctx, "waiting %s to see whether another Cluster still uses the archive", barman.AnswerLimit())
	question, err := store.Ask(ctx)
	if err != nil {
		return err
	}
	defer question.Withdraw(ctx)
	if err := question.AwaitSilence(ctx); err != nil {
		return refuseIfInUse(err)
	}
	// The earlier Cluster may have archived its last WAL during that wait.
	before, err := readLeftovers(ctx, store)
	if err != nil {
		return err
	}
	switch {
	case before.hasBackup:
		err = a.recoverOwnArchive(ctx, store)
	case a.input.Spec.Bootstrap.InitDB != nil:
		slog.Warn("the archive has no backup, so the Cluster starts empty", "archive", store.String())
		a.firstTimeline = newestTimeline(before.wal) + 1
		err = method(a)
	default:
		err = job.Hopeless("%s has no backup to recover from, and is not empty either; "+
			"choose another serverName, or empty the folder", store)
	}
	if err != nil {
		return err
	}

	// The earlier Cluster may have come back since.
	if err := question.RequireUnanswered(ctx); err != nil {
		return refuseIfInUse(err)
	}
	after, err := store.ListWAL(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(after, func(name string) bool { return !before.wal.Has(name) }) {
		return fmt.Errorf("%s has got more WAL during the recovery, so its Cluster may be running again", store)
	}
	return store.TakeOver(ctx, writer, a.volumes.DataDir)
}

// recoverOwnArchive recovers all that is archived, whatever source and target spec.bootstrap names.
func (a attempt) recoverOwnArchive(ctx context.Context, store *barman.Store) error {
	slog.Info("recovering from the Cluster's own archive", "archive", store.String())
	a.recovery = contract.Recovery{Store: a.ownStore(), Target: &v1alpha1.RecoveryTarget{}}
	if err := exportRecovery(a.recovery); err != nil {
		return err
	}
	err := a.restoreFrom(ctx, origin{store: store})
	if errors.As(err, new(contract.HopelessError)) {
		return job.Hopeless("%w. fromOwnArchive takes no recoveryTarget and no other backup; for those, remove it, %s",
			err, recoverElsewhere)
	}
	return err
}

const recoverElsewhere = "recover from it with spec.bootstrap.recovery, and archive under another serverName"

func (a attempt) ownStore() *v1alpha1.ObjectStore {
	return a.input.Spec.Backup.BarmanObjectStore.Named(a.layout.Cluster)
}

func refuseIfInUse(err error) error {
	if errors.Is(err, barman.ErrInUse) {
		return job.Hopeless("%w; delete that Cluster first, or give this one another serverName", err)
	}
	return err
}

// newestTimeline is at least 1.
func newestTimeline(listing wal.Listing) uint64 {
	newest := uint64(1)
	for _, name := range listing {
		newest = max(newest, wal.TimelineOf(name))
	}
	return newest
}

// startOnTimeline moves what initdb has just made to a later timeline. Its WAL then has other names than that of the
// earlier database in the archive.
func startOnTimeline(ctx context.Context, dataDir string, timeline uint64) error {
	control, err := postgres.ReadControl(ctx, dataDir)
	if err != nil {
		return err
	}
	dir := wal.In(dataDir, control.SegmentSize())
	first := dir.Name(wal.Segment{Timeline: timeline, Number: 1})
	if err := postgres.RunProgram(ctx, "pg_resetwal", "--next-wal-file="+first, dataDir); err != nil {
		return err
	}
	name := wal.HistoryFile(timeline)
	if err := disk.Write(dir.File(name), []byte("# a new database, without a parent timeline\n")); err != nil {
		return fmt.Errorf("writing the timeline's history: %w", err)
	}
	return dir.Enqueue(name)
}
