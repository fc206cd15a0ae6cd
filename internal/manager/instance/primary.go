package instance

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/chore"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// primary runs an instance that holds the Lease.
type primary struct {
	layout   postgres.Layout
	server   *server
	observer *observer
	problems *problems
	logical  primarySlots

	// inSyncAt is when commits last waited for the right replicas, and had them.
	inSyncAt time.Time
	// releasedFor is the setting under which waiting commits were last looked at.
	releasedFor election.Sync
	// nextSwitchover is the earliest time for one.
	nextSwitchover time.Time
	failedShutdown failedShutdown
}

func newPrimary(server *server) *primary {
	layout := server.process.Layout
	return &primary{
		layout:   layout,
		server:   server,
		observer: server.observer,
		problems: server.problems,
		logical:  primarySlots{slots: replication.LogicalSlots{Layout: layout}, observer: server.observer},
	}
}

// lead takes the instance from holding the Lease to accepting writes, and keeps it there. The order of the numbered
// steps is a safety rule. It fails only if PostgreSQL does not run afterwards.
func (p *primary) lead(ctx context.Context, goal goal) error {
	p.server.mailbox.setLeadsAsStandby(false)
	p.server.runsAsPrimary = true
	p.server.siteParameters = nil
	slotsAreDue := p.server.settings.Due(goal.input)

	// 0. Kept data that comes back is made a standby, so that step 2 gives it a new timeline.
	if err := p.leaveOldTimeline(ctx, goal); err != nil {
		return err
	}

	// 1. The settings come first, so that the very first commit waits for synchronous_standby_names, and
	// the very first logical consumer for the roster.
	p.server.slotParameters = p.logical.parameters(goal)
	if err := p.server.keepRunning(ctx, goal, ""); err != nil {
		return err
	}

	// 2. A standby is promoted. That may take several ticks.
	if p.server.promoting || disk.Exists(p.layout.StandbySignal()) {
		p.problems[replicationProblem] = p.promote(ctx, goal)
		if p.server.promoting {
			return nil
		}
		slotsAreDue = true
	}

	// 3. The slots exist before clients write, or a checkpoint could remove WAL that a replica needs.
	if slotsAreDue {
		p.problems[replicationProblem] = p.server.slots(goal).KeepFor(ctx, goal.input.Plan)
	}

	// 4. New data has no passwords, and restored data has its source's. A promoted replica was ready, and has its own.
	if slotsAreDue && !p.server.ready.Load() {
		chore.SetPasswordsNow(ctx, p.layout, goal.input)
	}

	// 5. The server says that it accepts writes. Only now is the Pod labelled, and do the chores that write begin.
	if !p.server.noteRead(p.observer.readPrimary(ctx, goal.synchronous()), synchronousProblem) {
		return nil
	}
	p.logical.restrictRoster(goal)
	p.releaseCommits(ctx)
	p.server.ready.Store(true)
	p.problems[synchronousProblem] = p.checkSynchronous(goal.synchronous())
	p.problems[switchoverProblem] = p.switchOver(ctx, goal)
	return nil
}

// promote returns after a second at most, so that a long replay is reported. It is called until promoting is false.
func (p *primary) promote(ctx context.Context, goal goal) error {
	if !p.server.promoting {
		slog.Info("promoting")
	}
	p.server.promoting = true
	if err := p.skipTimelines(goal); err != nil {
		return err
	}
	// This ends a download from the archive, which would hold the promotion up.
	archive.Restorer{Layout: p.layout}.Allow(false)
	if _, err := p.observer.query(ctx, "SELECT pg_promote(wait => false) WHERE pg_is_in_recovery()"); err != nil {
		return err
	}
	unblockReplay(ctx, p.observer.query)
	endSlotSyncWorker(ctx, p.observer.query)

	began := time.Now()
	for time.Since(began) < tickInterval {
		rows, err := p.observer.query(ctx, "SELECT pg_is_in_recovery()")
		if err != nil {
			return err
		}
		if inRecovery := rows[0][0] != "f"; !inRecovery {
			p.server.promoting = false
			p.server.mailbox.chronicle.notePromotion()
			// The former primary cannot rewind until a checkpoint is on the new timeline.
			go func() { _ = p.layout.Execute(ctx, "CHECKPOINT") }()
			return nil
		}
		if err := flow.Pause(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
	return errors.New("it is being promoted, and first replays the WAL that it has received")
}

// A commit is flushed at once only if its transaction has written other WAL too, and a restore point changes no data.
const flushSomeWAL = "SELECT pg_create_restore_point('statehook: new synchronous standbys'), txid_current()"

// releaseCommits has the replicas answer after synchronous_standby_names has changed. PostgreSQL looks at waiting
// commits only when one does, and with all clients waiting, nothing else would make it before the next keepalive.
func (p *primary) releaseCommits(ctx context.Context) {
	inForce := p.observer.facts.Sync
	if len(inForce.Names) > 0 && !inForce.Equal(p.releasedFor) {
		// If this fails, the keepalive does the same.
		_, _ = p.observer.query(ctx, flushSomeWAL)
	}
	p.releasedFor = inForce
}

// checkSynchronous reports only a problem that has lasted, since replicas need a moment to follow a change.
func (p *primary) checkSynchronous(synchronous replication.Synchronous) error {
	err := synchronous.Check(p.observer.facts)
	if err == nil {
		p.inSyncAt = time.Now()
	}
	if time.Since(p.inSyncAt) < stuckAfter || time.Since(p.server.unsettledSince) < stuckAfter {
		return nil
	}
	return err
}
