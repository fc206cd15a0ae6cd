package barman

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
)

// Backup is a finished base backup.
type Backup = protocol.Backup

// Catalog holds finished backups, the oldest first.
type Catalog []Backup

// List returns the folder's backups that can be restored: they have all their objects, and so have all that they
// build on. It logs what is wrong with the others.
func (s *Store) List(ctx context.Context) (Catalog, error) { return s.ListWith(ctx, "") }

// ListWith is [Store.List] for a recovery that may ask for one backup. If that is broken, the error names the object.
func (s *Store) ListWith(ctx context.Context, wantedID string) (Catalog, error) {
	backups, err := ask(ctx, s, protocol.ListBackups, protocol.Nothing{})
	if problem := backups.Broken[wantedID]; problem != "" && wantedID != "" {
		return nil, contract.HopelessError{Err: fmt.Errorf("the backup %s cannot be restored: %s", wantedID, problem)}
	}
	for id, problem := range backups.Broken {
		slog.Warn("a backup cannot be restored", "id", id, "error", problem)
	}
	return backups.Whole, err
}

// HasBackup also counts one that is broken. A folder that has only such backups is not an empty one.
func (s *Store) HasBackup(ctx context.Context) (bool, error) {
	backups, err := ask(ctx, s, protocol.ListBackups, protocol.Nothing{})
	return len(backups.Whole)+len(backups.Broken) > 0, err
}

func (c Catalog) newest(fits func(Backup) bool) (Backup, bool) {
	for _, backup := range slices.Backward(c) {
		if fits(backup) {
			return backup, true
		}
	}
	return Backup{}, false
}

// Pick returns the backup with that ID or, without one, the newest from which the target can be reached.
func (c Catalog) Pick(id string, target v1alpha1.RecoveryTarget) (Backup, error) {
	if id != "" {
		return c.pickByID(id, target)
	}
	if len(c) == 0 {
		return Backup{}, errors.New("there is no finished backup")
	}
	backup, found := c.newest(func(b Backup) bool { return precedes(b, target) })
	if !found {
		oldest := c[0].Ended.UTC().Format(time.RFC3339Nano)
		err := fmt.Errorf("no backup ends before recoveryTarget; the oldest ends at %s", oldest)
		return Backup{}, contract.HopelessError{Err: err}
	}
	return backup, nil
}

func (c Catalog) pickByID(id string, target v1alpha1.RecoveryTarget) (Backup, error) {
	backup, found := c.newest(func(b Backup) bool { return b.ID == id })
	if !found {
		return Backup{}, fmt.Errorf("there is no finished backup %s, or the log names an object that it lacks", id)
	}
	if !precedes(backup, target) {
		err := fmt.Errorf("the backup %s ends after recoveryTarget; choose an older one", id)
		return Backup{}, contract.HopelessError{Err: err}
	}
	return backup, nil
}

// precedes is false if the backup is known to end after the target. An XID or a name cannot be compared.
func precedes(b Backup, target v1alpha1.RecoveryTarget) bool {
	if moment, isTimed := target.Time(); isTimed && b.Ended.After(moment) {
		return false
	}
	if target.TargetLSN != "" && b.EndLSN > wal.ParseLSN(target.TargetLSN) {
		return false
	}
	timeline, _ := strconv.ParseUint(target.TargetTLI, 10, 64)
	return timeline == 0 || b.Timeline <= timeline
}
