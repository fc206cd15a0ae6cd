package bootstrap

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/barman"
	"github.com/statehook/statehook/internal/flow"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/postgres"
)

// ExitNoSuchWAL is the exit code by which the command behind [FetchWAL] reports [barman.ErrNoSuchWAL].
const ExitNoSuchWAL = 44

// origin is the archive that a recovery reads. Snapshots may come without one.
type origin struct {
	store    *barman.Store
	backupID string
}

func readRecovery() (recovery pgpod.Recovery, err error) {
	err = json.Unmarshal([]byte(cmp.Or(os.Getenv(pgpod.EnvRecovery), "{}")), &recovery)
	return recovery, err
}

func openOrigin(layout postgres.Layout) (origin, error) {
	recovery, err := readRecovery()
	if err != nil {
		return origin{}, fmt.Errorf("%s: %w", pgpod.EnvRecovery, err)
	}
	if recovery.Store == nil {
		return origin{}, nil
	}
	store, err := barman.Open(layout, recovery.Store)
	return origin{store: store, backupID: recovery.BackupID}, err
}

// openArchive is [openOrigin] for work that cannot do without one.
func openArchive(layout postgres.Layout) (origin, error) {
	from, err := openOrigin(layout)
	if err == nil && from.store == nil {
		err = errors.New(pgpod.EnvRecovery + " names no archive")
	}
	return from, err
}

// FetchWAL is a recovery Job's restore_command. It rides out a short outage, which would cost the whole attempt.
func FetchWAL(ctx context.Context, layout postgres.Layout, name, destination string) error {
	from, err := openArchive(layout)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		err := from.store.RestoreWAL(ctx, name, destination)
		if err == nil {
			noteFetched(layout, name)
			return nil
		}
		if errors.Is(err, barman.ErrNoSuchWAL) || attempt == 3 || flow.Pause(ctx, time.Second) != nil {
			return err
		}
		slog.Warn("trying the download again", "error", err)
	}
}

// checkOwnArchive refuses, before any work, a Cluster that could never archive.
func (j *job) checkOwnArchive(ctx context.Context, from origin) error {
	if j.spec.Backup.BarmanObjectStore == nil {
		return nil
	}
	own, err := barman.Open(j.Layout, j.spec.Backup.BarmanObjectStore.Named(j.Cluster))
	if err != nil {
		return err
	}
	if from.store != nil && own.String() == from.store.String() {
		return fmt.Errorf("this Cluster would archive into %s, which it is recovered from; set another spec.backup.barmanObjectStore.serverName", own)
	}
	return own.CheckEmpty(ctx)
}

func (j *job) target() v1alpha1.RecoveryTarget {
	if recovery := j.spec.Bootstrap.Recovery; recovery != nil && recovery.RecoveryTarget != nil {
		return *recovery.RecoveryTarget
	}
	return v1alpha1.RecoveryTarget{}
}

func (j *job) replayParameters() map[string]string {
	target := j.target()
	parameters := map[string]string{
		// PostgreSQL takes any exit code up to 125 for the end of the archive, and would promote.
		"restore_command":           fmt.Sprintf("%s instance fetch-wal %%f %%p || exit $(($? == %d ? 1 : 255))", j.Path(pgpod.Manager), ExitNoSuchWAL),
		"recovery_target_action":    "promote",
		"recovery_target_timeline":  cmp.Or(target.TargetTLI, "latest"),
		"recovery_target_inclusive": strconv.FormatBool(!target.Exclusive),
	}
	switch moment, timed := target.Time(); {
	case timed:
		parameters["recovery_target_time"] = moment.UTC().Format("2006-01-02 15:04:05.999999-07")
	case target.TargetLSN != "":
		parameters["recovery_target_lsn"] = target.TargetLSN
	case target.TargetXID != "":
		// PostgreSQL reads a leading zero as octal.
		xid, _ := strconv.ParseUint(target.TargetXID, 10, 32)
		parameters["recovery_target_xid"] = strconv.FormatUint(xid, 10)
	case target.TargetName != "":
		parameters["recovery_target_name"] = target.TargetName
	case target.TargetImmediate:
		parameters["recovery_target"] = "immediate"
	}
	return parameters
}
