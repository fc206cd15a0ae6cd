package barman

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/manager/progress"
)

// DefaultPatience is how long a backup waits for a server that sends nothing, or for an archive that takes no WAL.
const DefaultPatience = 10 * time.Minute

// TakeBackup streams a base backup into the store. It returns once the primary has archived the backup's WAL there.
// Its error is a [protocol.ErrRefused] only if the store has refused the credentials from the start.
func (s *Store) TakeBackup(ctx context.Context, request protocol.Take) (protocol.Taken, error) {
	progress.Say(ctx, "waiting for a checkpoint")
	var hasBegun bool
	taken, err := call(ctx, s, protocol.TakeBackup, request, callOptions{onProgress: func(p protocol.Progress) {
		hasBegun = true
		if p.Finished == protocol.AllObjects {
			progress.Say(ctx, "waiting for the backup's WAL to be archived")
		} else {
			progress.Say(ctx, "uploading the backup: %s", describeBytes(p))
		}
	}})
	if hasBegun && errors.Is(err, protocol.ErrRefused) {
		// The archiver reads the keys once, and the Secret may have newer ones by now.
		return taken, errors.New(err.Error() + "; they were good when the backup began")
	}
	return taken, err
}

// RestoreBackup downloads a backup into empty directories. Those of tablespaces are by name.
func (s *Store) RestoreBackup(ctx context.Context, id, dataDir string, tablespaces map[string]string) error {
	progress.Say(ctx, "downloading the backup %s", id)
	request := protocol.Restore{ID: id, DataDir: dataDir, Tablespaces: tablespaces}
	_, err := call(ctx, s, protocol.RestoreBackup, request, callOptions{onProgress: func(p protocol.Progress) {
		if p.Finished == protocol.AllObjects {
			progress.Say(ctx, "combining the backup %s with those that it builds on: %s", id, describeBytes(p))
		} else {
			progress.Say(ctx, "downloading the backup %s: %s", id, describeBytes(p))
		}
	}})
	return err
}

func describeBytes(p protocol.Progress) string {
	if p.Total == 0 {
		return progress.Size(p.Bytes)
	}
	return progress.Size(p.Bytes) + " of " + progress.Size(p.Total)
}

// CheckSystem fails if the folder is that of a database with another system identifier. It passes for a clone's.
func (s *Store) CheckSystem(ctx context.Context, system string) error {
	identity, err := s.WritersIdentity(ctx)
	if identity != "" && !strings.HasPrefix(identity, "# system "+system+" ") {
		return fmt.Errorf("%s %w", s, ErrNotEmpty)
	}
	return err
}

// Retention says what [Store.DeleteObsolete] must leave.
type Retention struct {
	// Policy is a recovery window such as 30d. Without one, everything stays.
	Policy string
	// Timeline is the one that the database is on.
	Timeline uint64
	// KeepWALFrom is the first segment that snapshots need, or empty.
	KeepWALFrom string
}

// DeleteObsolete deletes the backups and WAL that are not needed. It is only for a folder to which the database's
// primary has just archived.
func (s *Store) DeleteObsolete(ctx context.Context, retention Retention) error {
	if retention.Policy == "" {
		return nil
	}
	since, err := windowStart(retention.Policy, time.Now())
	if err != nil {
		return err
	}
	progress.Say(ctx, "deleting obsolete backups")
	window := protocol.Prune{Since: since, Timeline: retention.Timeline, KeepWALFrom: retention.KeepWALFrom}
	_, err = call(ctx, s, protocol.PruneBackups, window, callOptions{})
	return err
}

// daysPerUnit is how barman counts.
var daysPerUnit = map[string]uint64{"d": 1, "w": 7, "m": 31}

// maxWindowDays reaches back to before there was any backup, and still fits a [time.Duration].
const maxWindowDays = 100 * 365

func windowStart(policy string, now time.Time) (time.Time, error) {
	digits := strings.TrimRight(policy, "dwm")
	// A number that is too large comes back as the largest.
	number, _ := strconv.ParseUint(digits, 10, 32)
	days := min(number*daysPerUnit[policy[len(digits):]], maxWindowDays)
	if days == 0 {
		return time.Time{}, fmt.Errorf("the retentionPolicy %q is not a number of days, weeks or months", policy)
	}
	return now.Add(-time.Duration(days) * 24 * time.Hour), nil
}
