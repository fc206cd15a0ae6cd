package chore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// logicalSlots reports the users' logical replication slots, and helps the replicas to copy them. It has no problem
// to report: the condition LogicalSlots names each slot that is not copied, and the Cluster serves all the same.
type logicalSlots struct {
	layout postgres.Layout

	// report stands while the server cannot be asked, for as long as the generation is the same.
	report     contract.LogicalSlotReport
	generation int
	// logged is the last failure, which is not logged again.
	logged string
}

func (*logicalSlots) Schedule() Schedule {
	return Schedule{Name: "looking after the logical slots", Interval: 2 * time.Second, Deadline: 5 * time.Second}
}

func (l *logicalSlots) Do(ctx context.Context, state State) Result {
	slots := replication.LogicalSlots{Layout: l.layout}
	if l.generation != state.Generation {
		l.generation = state.Generation
		l.report = contract.LogicalSlotReport{}
	}
	if !slots.Exist() {
		l.report = contract.LogicalSlotReport{}
		return Result{}
	}
	// A server that is stopped has nothing to report.
	if conn, err := l.layout.Connect(ctx, postgres.MaintenanceDatabase, nil); err == nil {
		defer func() { _ = conn.Close(ctx) }()
		query := func(ctx context.Context, statement string) ([][]string, error) {
			return postgres.Rows(ctx, conn, statement)
		}
		l.logOnce(l.update(ctx, slots, query, state))
	}
	found := l.report
	return Result{Report: func(report *contract.Report) { report.LogicalSlots = found }}
}

func (l *logicalSlots) update(
	ctx context.Context, slots replication.LogicalSlots, query replication.Query, state State,
) error {
	report, err := slots.Read(ctx, query)
	if err != nil {
		return err
	}
	report.Obstacle = slots.Obstacle(&state.Input.Spec)
	l.report = report

	plan := state.Input.Plan
	hasReplicas := len(plan.Members)+len(plan.Joining) > 1
	switch {
	case report.Obstacle != "" || !hasReplicas:
		return nil
	case !state.AcceptsWrites:
		_, err := query(ctx, dropFormerPrimarysSlots)
		return err
	}

	var failures error
	// A switchover would disconnect the consumers anyway.
	disconnect := plan.Switchover.From == l.layout.Instance
	for _, slot := range report.Unmarked {
		if err := slots.MarkForFailover(ctx, query, slot, disconnect); err != nil {
			failures = errors.Join(failures, fmt.Errorf("turning failover on for the slot %s: %w", slot, err))
		}
	}
	if len(report.Failover) > 0 {
		// A new copy becomes usable only once the slot has moved on, and a slot moves on only at a record of this
		// kind. An idle server would write none.
		_, err := query(ctx, "SELECT pg_log_standby_snapshot()")
		failures = errors.Join(failures, err)
	}
	return failures
}

// A rewind removes a former primary's slots, but an earlier release may have left them. No user can make such a slot
// on a standby, and it would stand in the way of the copy.
const dropFormerPrimarysSlots = `
SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots
WHERE pg_is_in_recovery() AND failover AND NOT synced AND NOT active`

func (l *logicalSlots) logOnce(err error) {
	if err == nil {
		l.logged = ""
		return
	}
	if err.Error() != l.logged {
		slog.Warn("the logical slots were not looked after", "error", err)
	}
	l.logged = err.Error()
}
