package instance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/election"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/postgres"
)

const (
	// Asking the archive is slow, and delays streaming and promotion. So it is asked only when streaming does not begin.
	archiveAfter = 3 * time.Second
	// A replica that has not streamed for so long has a problem.
	stuckAfter = 15 * time.Second
	// An archive that has brought a replica nothing for so long is not going to.
	archiveHopeless = 5 * time.Minute
)

// standby is the state of an instance that is not the primary.
type standby struct {
	// following is the primary that it is configured to stream from.
	following election.Order
	streaming bool
	// unsettledSince is when it last streamed, or got its order.
	unsettledSince time.Time
	// diverged data is left as it is, until a fresh replica has replaced it.
	diverged bool
	retired  bool
	// advancedAt is when its position last moved.
	advancedAt time.Time
	position   uint64
	rewindAt   time.Time
}

var errDiverged = errors.New("the data cannot follow the primary any more, and is left as it is until a new replica has replaced it")

// serveAsStandby fails only if PostgreSQL should run and does not.
func (m *manager) serveAsStandby(ctx context.Context) error {
	role := m.order.Role
	m.problems["archive"], m.problems["sync"], m.problems["switchover"] = nil, nil, nil
	if m.facts.WasPrimary && role == election.Follow && !m.diverged {
		m.rewind(ctx)
	}
	if m.diverged {
		m.problems["follow"] = errors.Join(errDiverged, m.rewindFailure())
		return nil
	}
	if m.facts.WasPrimary || role == election.Wait && !m.started {
		return nil
	}
	if role != election.Wait {
		m.following, m.startedAs = m.order.Order, role
	}
	due := m.settingsDue()
	if !m.started {
		// A restored snapshot may need the archive to become consistent at all.
		defer time.AfterFunc(archiveAfter, func() { m.useArchive(true) }).Stop()
	}
	if err := m.configure(ctx); err != nil {
		return err
	}
	if due {
		// A former primary's slots would keep WAL here for ever.
		m.problems["roles"] = errors.Join(m.makeTablespaceDirs(), m.Execute(ctx, dropOtherSlots(nil)))
	}
	if m.readStandbyFacts(ctx) == nil {
		m.superviseStreaming(ctx)
	}
	return nil
}

func (m *manager) superviseStreaming(ctx context.Context) {
	if m.streaming {
		m.unsettledSince = time.Now()
		m.ready.Store(true)
	}
	if m.facts.LSN != m.position {
		m.position, m.advancedAt = m.facts.LSN, time.Now()
	}
	lapse := time.Since(m.unsettledSince)
	m.useArchive(m.order.Role == election.Follow && lapse > archiveAfter)
	m.problems["follow"] = nil
	switch {
	case m.order.Role != election.Follow || lapse <= archiveAfter:
	case m.isPastTheFork(ctx):
		if m.problems["follow"] = m.shutDown(ctx, ""); m.problems["follow"] == nil {
			m.rewind(ctx)
		}
	case lapse > stuckAfter && m.lacksWAL(ctx):
		// Data that is given up need not have stopped in good order.
		_ = m.shutDown(ctx, "")
		m.markDiverged(errors.New("the primary no longer has the WAL that it needs"))
	case lapse > stuckAfter:
		m.ready.Store(false)
		m.problems["follow"] = errors.New("it does not stream from the primary; the Pod's log says why")
	}
}

// isPastTheFork reports whether this standby has WAL that the primary's timeline left behind.
func (m *manager) isPastTheFork(ctx context.Context) bool {
	timeline, lsn, err := m.identify(ctx)
	history, unread := os.ReadFile(fmt.Sprintf("%s/pg_wal/%08X.history", m.DataDir, m.order.Timeline))
	if err != nil || unread != nil || timeline >= m.order.Timeline {
		return false
	}
	for line := range strings.Lines(string(history)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == strconv.FormatUint(timeline, 10) {
			return lsn > postgres.ParseLSN(fields[1])
		}
	}
	return true
}

// lacksWAL reports whether the next segment is gone from the primary, and no archive is going to bring it.
func (m *manager) lacksWAL(ctx context.Context) bool {
	if m.position == 0 || m.in.Spec.Backup.BarmanObjectStore != nil && time.Since(m.advancedAt) < archiveHopeless {
		return false
	}
	rows, err := m.askPrimary(ctx, fmt.Sprintf(`SELECT min(right(name, 16)) > right(pg_walfile_name('%X/%X'), 16)
FROM pg_ls_dir('pg_wal') name WHERE name ~ '^[0-9A-F]{24}$'`, (m.position+1)>>32, uint32(m.position+1)))
	return err == nil && rows[0][0] == "t"
}

func (m *manager) archiveSwitch() string { return m.Path(pgpod.ScratchMount, "use-archive") }

// useArchive is for any goroutine.
func (m *manager) useArchive(use bool) {
	if use {
		_ = os.WriteFile(m.archiveSwitch(), nil, 0o600)
	} else {
		_ = os.Remove(m.archiveSwitch())
	}
}
