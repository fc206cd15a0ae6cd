package postgres

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/statehook/statehook/internal/common/wal"
)

// Control is the output of pg_controldata, by the name of each line.
type Control map[string]string

// ReadControl reads a data directory's control file.
func ReadControl(ctx context.Context, dataDir string) (Control, error) {
	return ReadControlWith(ctx, "pg_controldata", dataDir)
}

// ReadControlWith is [ReadControl] with the pg_controldata of another major version.
func ReadControlWith(ctx context.Context, program, dataDir string) (Control, error) {
	cmd := exec.CommandContext(ctx, program, "-D", dataDir)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("pg_controldata: %w: %s", err, strings.TrimSpace(string(output)))
	}
	control := Control{}
	for line := range strings.Lines(string(output)) {
		name, value, _ := strings.Cut(line, ":")
		control[name] = strings.TrimSpace(value)
	}
	return control, nil
}

// MajorVersionOf is that of the PostgreSQL which made a data directory.
func MajorVersionOf(dataDir string) (int, error) {
	version, err := os.ReadFile(filepath.Join(dataDir, "PG_VERSION"))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(version)))
}

// System is the system identifier.
func (c Control) System() string { return c["Database system identifier"] }

// Clean reports whether a primary was shut down in good order.
func (c Control) Clean() bool { return c["Database cluster state"] == "shut down" }

// Stopped is like [Control.Clean], but is also true of a standby.
func (c Control) Stopped() bool { return strings.HasPrefix(c["Database cluster state"], "shut down") }

// InProduction is true of a running primary, until its final checkpoint begins.
func (c Control) InProduction() bool { return c["Database cluster state"] == "in production" }

// InRecovery is true of a standby or a recovery from an archive, until its promotion is complete.
func (c Control) InRecovery() bool {
	return !c.InProduction() && !c.Clean() && wal.ParseLSN(c["Minimum recovery ending location"]) != 0
}

// InBackup reports whether the data is a base backup that has not been replayed to its end.
func (c Control) InBackup() bool { return c["End-of-backup record required"] == "yes" }

// Checkpoint is the position of the last checkpoint.
func (c Control) Checkpoint() uint64 { return wal.ParseLSN(c["Latest checkpoint location"]) }

// Timeline is the newest one that the data directory is known to have reached.
func (c Control) Timeline() uint64 {
	return max(c.number("Latest checkpoint's TimeLineID"), c.number("Min recovery ending loc's timeline"))
}

// SegmentSize is that of the database's WAL.
func (c Control) SegmentSize() wal.SegmentSize {
	return wal.SegmentSize(c.number("Bytes per WAL segment"))
}

// RedoSegment names the segment in which a crash recovery would begin.
func (c Control) RedoSegment() string { return c["Latest checkpoint's REDO WAL file"] }

func (c Control) number(name string) uint64 {
	number, _ := strconv.ParseUint(c[name], 10, 64)
	return number
}

// A server cannot replay WAL with less of these than its writer had.
var replayLimits = map[string]struct {
	// line is the name under which pg_controldata prints it.
	line      string
	byDefault uint64
}{
	"max_connections":           {"max_connections setting", 100},
	"max_wal_senders":           {"max_wal_senders setting", 40},
	"max_worker_processes":      {"max_worker_processes setting", 8},
	"max_prepared_transactions": {"max_prepared_xacts setting", 0},
	"max_locks_per_transaction": {"max_locks_per_xact setting", 64},
}

// ReplayParameters returns what must override the user's parameters while WAL is replayed.
func (c Control) ReplayParameters(parameters map[string]string) map[string]string {
	raised := map[string]string{}
	for name, limit := range replayLimits {
		wanted := limit.byDefault
		for given, value := range parameters {
			if number, err := strconv.ParseUint(value, 10, 64); err == nil && strings.EqualFold(given, name) {
				wanted = number
			}
		}
		if c.number(limit.line) > wanted {
			raised[name] = c[limit.line]
		}
	}
	return raised
}
