package instance

import (
	"context"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// sendHeartbeats puts the fence off while renewals are late, if every possible successor receives new WAL. To a
// replica, that is as good a sign of life. It has a goroutine of its own, because one call to an API server that does
// not answer can outlast a short Lease.
func (e *elector) sendHeartbeats(ctx context.Context) {
	for ctx.Err() == nil {
		current := e.mailbox.readStatus()
		now := time.Now()
		var successors []string
		e.seat.use(func(node *election.Node) {
			if current.facts.AcceptsWrites && !current.facts.Hung && node.NeedsHeartbeat(now) {
				successors = node.PossibleSuccessors()
			}
		})
		if len(successors) > 0 && sendHeartbeat(ctx, e.layout, successors, current.timing().Fence) == nil {
			e.seat.use(func(node *election.Node) { node.SuccessorsReceived(now) })
		}
		_ = flow.Pause(ctx, min(idleInterval, current.timing().Renew/4))
	}
}

// sendHeartbeat has the primary write some WAL, and returns once all the standbys have received it.
func sendHeartbeat(ctx context.Context, layout postgres.Layout, standbys []string, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err := layout.Connect(ctx, postgres.MaintenanceDatabase, nil)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	// The commit of an empty transaction is the least WAL that can be written.
	rows, err := postgres.Rows(ctx, conn, "SELECT pg_current_wal_insert_lsn(), txid_current()")
	if err != nil {
		return err
	}
	before := wal.ParseLSN(rows[0][0])
	for {
		replicas, err := postgres.Rows(ctx, conn, streamingReplicas)
		if err != nil {
			return err
		}
		if allFlushedBeyond(parseSenders(replicas), standbys, before) {
			return nil
		}
		if err := flow.Pause(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

func allFlushedBeyond(senders map[string]walSender, standbys []string, lsn uint64) bool {
	for _, name := range standbys {
		if senders[name].flushed <= lsn {
			return false
		}
	}
	return true
}
