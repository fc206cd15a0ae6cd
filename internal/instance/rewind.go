package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/disk"
	"github.com/statehook/statehook/internal/flow"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/postgres"
)

// rewindMarker exists while the data is half rewound, and for good once it is known that it cannot be.
func (m *manager) rewindMarker() string { return m.Path(pgpod.DataMount, "statehook-diverged") }

func (m *manager) rewindFailure() error {
	cause, _ := os.ReadFile(m.rewindMarker())
	return errors.New(string(cause))
}

// rewind makes stopped data a standby of the primary that the order names.
func (m *manager) rewind(ctx context.Context) {
	if time.Now().Before(m.rewindAt) {
		return
	}
	m.rewindAt = time.Now().Add(300 * time.Millisecond)
	if err := flow.InOrder(func() error { return m.checkSource(ctx) }, func() error { return m.finishCrashRecovery(ctx) }); err != nil {
		if time.Since(m.unsettledSince) > stuckAfter {
			m.problems["follow"] = fmt.Errorf("it cannot rewind yet: %w", err)
		}
		return
	}
	slog.Info("rewinding")
	m.archiveLeftovers(ctx)
	arguments := []string{"--target-pgdata", m.DataDir, "--source-server", m.PeerConnInfo(m.order.Address), "--no-ensure-shutdown"}
	// A trial changes nothing, so most failures leave the data whole.
	err := postgres.RunProgram(ctx, "pg_rewind", append(arguments, "--dry-run")...)
	if m.facts.WasPrimary && m.facts.Timeline >= m.order.Timeline {
		err = fmt.Errorf("it was the primary of timeline %d, and the present one's is %d", m.facts.Timeline, m.order.Timeline)
	} else if err != nil && (m.checkSource(ctx) != nil || m.checkSpace() != nil) {
		return
	}
	if err == nil {
		err = flow.InOrder(
			func() error { return disk.Write(m.rewindMarker(), []byte("pg_rewind was interrupted")) },
			func() error { return postgres.RunProgram(context.WithoutCancel(ctx), "pg_rewind", arguments...) },
			func() error { return disk.Write(m.standbySignal(), nil) },
			func() error { return os.Remove(m.rewindMarker()) },
			func() error { return disk.Sync(m.Path(pgpod.DataMount)) })
	}
	if m.unsettledSince = time.Now(); err != nil {
		m.markDiverged(err)
	} else {
		m.stopped(ctx)
	}
}

// markDiverged is for a server that has stopped.
func (m *manager) markDiverged(cause error) {
	m.diverged = true
	_ = disk.Write(m.rewindMarker(), []byte(cause.Error()))
	m.problems["follow"] = errors.Join(errDiverged, cause)
	m.noteSpent()
}

func (m *manager) askPrimary(ctx context.Context, query string) ([][]string, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, m.PeerConnInfo(m.order.Address))
	if err != nil {
		return nil, errors.New("the primary cannot be reached")
	}
	defer func() { _ = conn.Close(ctx) }()
	return postgres.Rows(ctx, conn, query)
}

// checkSource passes once the primary has a checkpoint on its timeline. Before that, pg_rewind would see no fork.
func (m *manager) checkSource(ctx context.Context) error {
	rows, err := m.askPrimary(ctx, "SELECT timeline_id FROM pg_control_checkpoint() WHERE NOT pg_is_in_recovery()")
	if err == nil && (len(rows) == 0 || rows[0][0] != strconv.FormatUint(m.order.Timeline, 10)) {
		return errors.New("the primary has no checkpoint on its timeline yet")
	}
	return err
}

// finishCrashRecovery does what pg_rewind would, but keeps the WAL that pg_rewind then needs.
func (m *manager) finishCrashRecovery(ctx context.Context) error {
	control, err := postgres.ReadControl(ctx, m.DataDir)
	if err != nil || control.Clean() || !m.facts.WasPrimary {
		return err
	}
	config := m.workingSettings()
	config.Managed = map[string]string{"wal_keep_size": "1TB", "archive_mode": "on", "archive_command": "false"}
	return flow.InOrder(m.ClearLeftovers,
		func() error { return m.WriteConfig(config) },
		func() error {
			return postgres.RunProgram(ctx, "postgres", append(append([]string{"--single"}, m.Arguments()...), "template1")...)
		})
}

// archiveLeftovers closes the gap that a crash leaves in the archive. Nobody else has these segments queued.
func (m *manager) archiveLeftovers(ctx context.Context) {
	queued, _ := filepath.Glob(m.DataDir + "/pg_wal/archive_status/*.ready")
	for _, status := range queued {
		segment := m.DataDir + "/pg_wal/" + strings.TrimSuffix(filepath.Base(status), ".ready")
		if m.in.Spec.Backup.BarmanObjectStore == nil || postgres.RunProgram(ctx, m.Path(pgpod.Manager), "wal-archive", segment) != nil {
			return
		}
	}
}
