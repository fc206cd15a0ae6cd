package pooler

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/manager/flow"
)

const drainPoll = 100 * time.Millisecond

// drain ends PgBouncer without cutting a transaction short, unless that outlasts the grace period.
//
// Kubernetes takes the Pod out of its Service at the same moment at which it sends SIGTERM. No connection can move to
// another Pod, so a client that stays is disconnected between two transactions.
func (m *manager) drain(ctx context.Context, stopFollowing func()) {
	grace := m.pod.GracePeriod
	ctx, cancel := context.WithTimeout(ctx, grace-min(2*time.Second, grace/8))
	defer cancel()

	slog.Info("waiting to leave the Service, and for the clients to go")
	_ = flow.Pause(ctx, min(5*time.Second, grace/3))
	m.awaitNoClients(ctx, min(10*time.Second, grace/6))
	for m.follower.Load().IsPaused() && !m.bouncer.input().Paused && ctx.Err() == nil {
		// The clients that wait for a switchover are served first.
		_ = flow.Pause(ctx, drainPoll)
	}
	// The end of a pause would call the shutdown off.
	stopFollowing()

	slog.Info("waiting for the open transactions to end")
	// In session mode, these two free each connection to PostgreSQL as soon as it is outside a transaction.
	for _, command := range []string{"SET server_fast_close = 1", "RECONNECT"} {
		if _, err := m.bouncer.command(ctx, command); err != nil {
			slog.Warn("PgBouncer cannot be told to end its sessions", "error", err)
		}
	}
	// At SIGINT, PgBouncer begins no further transaction, and exits once it has no connection to PostgreSQL.
	m.bouncer.process.signal(os.Interrupt)
	select {
	case <-m.bouncer.process.exited:
	case <-ctx.Done():
		slog.Warn("the transactions that are still open are rolled back, because the grace period ends")
	}
}

// awaitNoClients gives clients that connect for a moment the time to finish.
func (m *manager) awaitNoClients(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for ; ctx.Err() == nil; _ = flow.Pause(ctx, drainPoll) {
		clients, err := m.bouncer.command(ctx, "SHOW CLIENTS")
		if err != nil || !slices.ContainsFunc(clients, func(client row) bool { return client["addr"] != "unix" }) {
			return
		}
	}
}
