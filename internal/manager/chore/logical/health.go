package logical

import (
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// This file finds out whether a subscription replicates. That its worker runs does not show it: PostgreSQL starts a
// worker that fails again every few seconds.

// worker is a subscription's apply worker.
type worker struct {
	PID         int
	HasReceived bool
	// IsSilent is set if it has read nothing for longer than the publisher would ever be quiet.
	IsSilent bool
	// WaitsFor is the type of its wait event, such as Lock.
	WaitsFor string
}

// workerQuery is about the row o of pg_subscription. It leaves out the workers that copy, and the parallel ones.
const workerQuery = `
  SELECT json_build_object('pid', w.pid, 'hasReceived', w.received_lsn IS NOT NULL,
    'isSilent', now() - w.last_msg_receipt_time >
      coalesce(nullif(current_setting('wal_receiver_timeout')::interval, '0'), '1 minute'),
    'waitsFor', (SELECT wait_event_type FROM pg_stat_activity a WHERE a.pid = w.pid))
  FROM pg_stat_subscription w
  WHERE w.subid = o.oid AND w.pid IS NOT NULL AND w.relid IS NULL AND to_jsonb(w) ->> 'leader_pid' IS NULL LIMIT 1`

// health is what the passes remember of the worker.
type health struct {
	// since is when the subscription was last seen to work. Older errors are over.
	since time.Time
	// pid is the worker's, and firstConfirmed is where the slot stood when that was first seen.
	pid            int
	firstConfirmed uint64
	isProven       bool
}

// observe reports whether the present worker has caught up, or has got any further than where it began.
func (h *health) observe(present *worker, published remote) bool {
	if present == nil || !present.HasReceived || published.Slot == nil || !published.Slot.IsActive {
		return false
	}
	confirmed := published.Slot.Confirmed
	if present.PID != h.pid {
		h.pid, h.firstConfirmed, h.isProven = present.PID, confirmed, false
	}
	h.isProven = h.isProven || confirmed > h.firstConfirmed || confirmed >= published.Position
	return h.isProven
}

func (p *pass) judgeSubscription(found *subscription, published remote) error {
	works := p.health.observe(found.Worker, published)
	if cause := p.lastError(""); !works && cause != "" {
		return because(contract.LogicalApplyFailing, "The apply worker of the %s fails.%s", p, cause)
	}
	for _, copying := range found.Copying {
		if cause := p.lastError(copying.Name); cause != "" {
			return because(contract.LogicalCopyFailing,
				"The first copy of %s has failed, and is tried again.%s", listTables([]table{copying}), cause)
		}
	}
	switch {
	case found.Worker == nil:
		return p.starting()
	case len(found.Copying) > 0:
		return because(contract.LogicalCopying,
			"The first copy of these tables has not ended: %s. If the view pg_stat_subscription shows no worker for "+
				"them, raise max_logical_replication_workers.", listTables(found.Copying))
	case found.Worker.IsSilent && published.Slot != nil && published.Slot.Confirmed < published.Position:
		return p.notAdvancing(found.Worker)
	case !works:
		return p.starting()
	}
	p.health.since = p.began
	return because(contract.LogicalReplicating,
		"The %s has all tables of the publication %q, and applies its changes.%s",
		p, p.request.Subscription.PublicationName, p.failoverWarning(found))
}

// failoverWarning is a sentence with a space before it, or "".
func (p *pass) failoverWarning(found *subscription) string {
	commit := canonical(found.Columns["subsynccommit"])
	waitsForReplicas := p.input.Spec.PostgreSQL.Synchronous != nil && commit != "false" && commit != "local"
	if len(p.input.Plan.Members) <= 1 || waitsForReplicas {
		return ""
	}
	return " It confirms them before a replica has them, so a failover of this Cluster may lose the last ones."
}

func (p *pass) starting() error {
	return because(contract.LogicalStarting,
		"Waiting for the apply worker of the %s to confirm a change. If this lasts, see the log of Pod %s, and its "+
			"max_logical_replication_workers and max_worker_processes.", p, p.layout.Instance)
}

func (p *pass) notAdvancing(stuck *worker) error {
	cause := "See the view pg_stat_activity."
	if stuck.WaitsFor == "Lock" {
		cause = "It waits for a lock that another session holds."
	}
	return because(contract.LogicalNotAdvancing,
		"The apply worker of the %s is behind, and has read nothing for longer than wal_receiver_timeout. %s", p, cause)
}

// lastError is a sentence with a space before it, or "". It is about the first copy of a table, or for "" about the
// apply worker.
func (p *pass) lastError(table string) string {
	logged := postgres.LastWorkerError(postgres.Worker{Subscription: p.object.Name, Table: table})
	if !logged.At.After(p.health.since) {
		return ""
	}
	return " The last error was: " + steady(logged.Message) + "."
}
