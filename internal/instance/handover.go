package instance

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/disk"
	"github.com/statehook/statehook/internal/pgpod"
)

// shutDown stops PostgreSQL in good order. A primary then resigns.
func (m *manager) shutDown(ctx context.Context, successor string) error {
	if !m.started {
		return m.Stop()
	}
	primary := m.facts.Serving
	m.closeSession()
	err := m.Stop()
	m.stopped(ctx)
	if primary && m.control.Clean() {
		m.resignation = &resignation{final: m.control.Checkpoint(), successor: successor}
	}
	return err
}

// successorAtExit is anyone if a replica streams, and otherwise this instance's next Pod.
func (m *manager) successorAtExit() string {
	if len(m.streamingOf(m.duties.Roster)) > 0 && m.in.Plan.Stay != m.Instance {
		return ""
	}
	return m.Instance
}

// switchOver hands the role to the replica that the plan names, once that one could take it.
func (m *manager) switchOver(ctx context.Context) error {
	wanted := m.in.Plan.Switchover
	if wanted.From != m.Instance || !slices.Contains(m.streamingOf(m.duties.Roster), wanted.To) || time.Now().Before(m.switchOverAt) {
		return nil
	}
	slog.Info("switching over", "successor", wanted.To)
	// Clients can still write during this checkpoint, which shortens the final one.
	if _ = m.Execute(ctx, "CHECKPOINT"); ctx.Err() != nil {
		return nil
	}
	// If the role comes back, the successor has failed, and another try at once would only stop writes again.
	defer func() { m.switchOverAt = time.Now().Add(retryInterval) }()
	return m.shutDown(ctx, wanted.To)
}

// retiredMarker keeps an instance that was given up from ever running again. That is what makes
// its report true, however late the hooks read it.
func (m *manager) retiredMarker() string { return m.Path(pgpod.DataMount, "statehook-retired") }

func (m *manager) retire(ctx context.Context) error {
	slog.Info("retiring")
	// An empty file needs no block of a full volume.
	if err := disk.Write(m.retiredMarker(), nil); err != nil {
		return err
	}
	m.retired = true
	err := m.shutDown(ctx, "")
	m.noteSpent()
	return err
}
