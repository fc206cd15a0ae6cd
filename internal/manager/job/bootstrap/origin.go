package bootstrap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/replay"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// origin is the archive that a recovery reads.
type origin struct {
	// store is nil for snapshots that come without an archive.
	store *barman.Store
	// backupID is set if the spec names a Backup.
	backupID string
	// succession is set for a restore in place, once [attempt.checkOrigin] has returned it.
	succession *succession
}

// readRecovery returns what the hooks have put into the Job's environment.
func readRecovery() (contract.Recovery, error) {
	var recovery contract.Recovery
	encoded := os.Getenv(contract.EnvRecovery)
	if encoded == "" {
		return recovery, nil
	}
	if err := json.Unmarshal([]byte(encoded), &recovery); err != nil {
		return recovery, fmt.Errorf("%s: %w", contract.EnvRecovery, err)
	}
	return recovery, nil
}

// exportRecovery replaces what [readRecovery] returns. The restore_command is a process of its own, which inherits it.
func exportRecovery(recovery contract.Recovery) error {
	encoded, err := json.Marshal(recovery)
	if err != nil {
		return fmt.Errorf("encoding the recovery: %w", err)
	}
	return os.Setenv(contract.EnvRecovery, string(encoded))
}

func openOrigin(layout postgres.Layout) (origin, error) {
	recovery, err := readRecovery()
	if err != nil {
		return origin{}, err
	}
	if recovery.Store == nil {
		return origin{}, nil
	}
	store, err := barman.Open(layout, recovery.Store)
	if err != nil {
		return origin{}, err
	}
	return origin{store: store, backupID: recovery.BackupID}, nil
}

var errNoArchive = errors.New(contract.EnvRecovery + " names no archive")

// requireOrigin is [openOrigin] for work that cannot do without an archive.
func requireOrigin(layout postgres.Layout) (origin, error) {
	from, err := openOrigin(layout)
	if err != nil {
		return origin{}, err
	}
	if from.store == nil {
		return origin{}, errNoArchive
	}
	return from, nil
}

// checkOrigin makes sure that the recovered data will be able to archive. The result is nil unless it is in place.
func (a attempt) checkOrigin(ctx context.Context, from origin) (*succession, error) {
	if a.isInPlace() {
		return a.prepareSuccession(ctx, from.store)
	}
	return nil, from.checkOwnArchive(ctx, a.layout, &a.input.Spec)
}

// checkOwnArchive refuses, before any work, a Cluster that could never archive: one whose own archive is the origin,
// or is not empty.
func (o origin) checkOwnArchive(ctx context.Context, layout postgres.Layout, spec *v1alpha1.ClusterSpec) error {
	if spec.Backup.BarmanObjectStore == nil {
		return nil
	}
	own, err := barman.Open(layout, spec.Backup.BarmanObjectStore.Named(layout.Cluster))
	if err != nil {
		return err
	}
	if o.store != nil && own.String() == o.store.String() {
		return job.Hopeless("this Cluster would archive into %s, which it is recovered from; "+
			"set another spec.backup.barmanObjectStore.serverName, or write spec.bootstrap.fromOwnArchive instead", own)
	}
	err = own.CheckEmpty(ctx)
	if errors.Is(err, barman.ErrNotEmpty) {
		return contract.HopelessError{Err: err}
	}
	if err != nil {
		return fmt.Errorf("checking that this Cluster's own archive is empty: %w", err)
	}
	return nil
}

func hasRecoveryTarget(spec *v1alpha1.ClusterSpec) bool {
	return spec.Bootstrap.Recovery != nil && spec.Bootstrap.Recovery.RecoveryTarget != nil
}

// target is the Job's own, or else that of the bootstrap. It is empty if neither has one.
func (a attempt) target() v1alpha1.RecoveryTarget {
	if a.recovery.Target != nil {
		return *a.recovery.Target
	}
	if !hasRecoveryTarget(&a.input.Spec) {
		return v1alpha1.RecoveryTarget{}
	}
	return *a.input.Spec.Bootstrap.Recovery.RecoveryTarget
}

// ExitNoSuchWAL is the exit code by which the command behind [FetchWAL] reports [barman.ErrNoSuchWAL].
const ExitNoSuchWAL = replay.ExitNoSuchWAL

// FetchWAL is the restore_command of a recovery Job. PostgreSQL runs it as a process of its own.
func FetchWAL(ctx context.Context, layout postgres.Layout, name, destination string) error {
	from, err := requireOrigin(layout)
	if err != nil {
		return err
	}
	return replay.Fetch(ctx, layout, from.store, name, destination)
}
