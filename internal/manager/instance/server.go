package instance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/chore/settings"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// anySuccessor leaves it to the election who takes over from a primary that shuts down.
const anySuccessor = ""

// server starts and stops PostgreSQL, in either role.
type server struct {
	process  *postgres.Server
	settings *settings.Settings
	observer *observer
	keeper   *archive.Keeper
	mailbox  *mailbox
	problems *problems

	// ready is true while clients may be sent here. The probes read it from other goroutines.
	ready atomic.Bool
	// started is set while PostgreSQL is meant to run.
	started bool
	// runsAsPrimary is the role that it runs in, or last ran in. It is set before a start or a promotion is tried.
	runsAsPrimary bool
	// promoting is set from the request for a promotion until its end.
	promoting bool
	// unsettledSince is when it was last started, got a new order, or streamed. Waits are measured from then.
	unsettledSince time.Time
	// unreadSince is when it began to fail the manager's queries. It is zero while it answers.
	unreadSince time.Time
	// slotParameters are those for logical slots. The role's own step sets them before it calls keepRunning.
	slotParameters map[string]string
	// siteParameters are those of a replica cluster. They are set in the same way.
	siteParameters map[string]string
	// generation is that of the chores' state.
	generation int
	// resignation is set from the clean shutdown of a primary until the next order.
	resignation *resignation
}

// exited is closed if PostgreSQL has ended although it is meant to run.
func (s *server) exited() <-chan struct{} {
	if !s.started {
		return nil
	}
	return s.process.Exited()
}

func (s *server) requireSpace(goal goal) error { return s.observer.volumes(goal.spec()).RequireSpace() }

func (s *server) slots(goal goal) replication.Slots {
	return replication.Slots{Layout: s.process.Layout, Setting: goal.spec().ReplicationSlots.HighAvailability}
}

// keepRunning starts PostgreSQL, or brings its settings in step with the goal. A standby streams from the primary
// at that address, unless it is empty. It fails only if PostgreSQL does not run afterwards.
func (s *server) keepRunning(ctx context.Context, goal goal, primaryAddress string) error {
	synchronous := goal.synchronous()
	wanted := settings.Wanted{
		Input:        goal.input,
		SegmentSize:  s.observer.segmentSize,
		Primary:      primaryAddress,
		LogicalSlots: s.slotParameters,
		Site:         s.siteParameters,
		StandbyNames: synchronous.StandbyNames(synchronous.Wanted(s.observer.facts)),
	}
	if s.started {
		restartNow := s.settings.Update(ctx, wanted)
		if !restartNow {
			return nil
		}
		slog.Info("restarting PostgreSQL for a parameter that needs it")
		s.pausePoolers(goal, anySuccessor)
		s.awaitClients(goal, anySuccessor)
		err := s.stop(goal, anySuccessor)
		s.noteStopped(ctx, goal)
		if err != nil {
			return err
		}
	}
	return s.settings.Start(ctx, wanted, settings.Starter{
		Start:        func(ctx context.Context, config postgres.Config) error { return s.start(ctx, goal, config) },
		RequireSpace: func() error { return s.requireSpace(goal) },
	})
}

// start also fails for a server that runs, but lets nobody in.
func (s *server) start(ctx context.Context, goal goal, config postgres.Config) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.process.MakeTablespaceDirs(goal.spec()); err != nil {
		return err
	}
	if err := s.observer.wal().RemoveLastSkipped(); err != nil {
		return fmt.Errorf("removing the history files of an unfinished promotion: %w", err)
	}
	done := s.mailbox.explainIfSlow("PostgreSQL is starting, and replays WAL until its data is consistent")
	err := s.process.Start(ctx, config)
	done()
	if err != nil {
		return err
	}
	if err := s.process.Execute(ctx); err != nil {
		return errors.Join(err, s.stop(goal, anySuccessor))
	}
	s.started = true
	s.unsettledSince = time.Now()
	return nil
}

// shutDown stops PostgreSQL in good order. A primary then resigns, which has the elector give the Lease up.
func (s *server) shutDown(ctx context.Context, goal goal, successor string) error {
	if !s.started {
		return s.stop(goal, successor)
	}
	acceptedWrites := s.observer.facts.AcceptsWrites
	wasDesignated := s.observer.facts.IsDesignated()
	s.pausePoolers(goal, successor)
	// A Service still leads to a deleted Pod while that is ready and there is no other. The Poolers need that until
	// they have paused.
	s.ready.Store(false)
	if isPodStopping := s.mailbox.ctx.Err() != nil; isPodStopping {
		s.awaitClients(goal, successor)
	}
	err := s.stop(goal, successor)
	s.noteStopped(ctx, goal)
	if control := s.observer.control; acceptedWrites && control.Clean() {
		s.resignation = &resignation{final: control.Checkpoint(), successor: successor}
	}
	if wasDesignated && goal.holdsLease() && goal.follows() {
		s.resignation = &resignation{final: election.AnyPosition, successor: successor}
	}
	return err
}

// stopKeepingLease is a planned stop after which a primary does not resign. One that fails leaves the volumes at rest
// all the same, and the next start replays their WAL.
func (s *server) stopKeepingLease(ctx context.Context, goal goal) {
	s.pausePoolers(goal, anySuccessor)
	s.ready.Store(false)
	if err := s.stop(goal, anySuccessor); err != nil {
		slog.Warn("PostgreSQL has not shut down in good order", "error", err)
	}
	s.noteStopped(ctx, goal)
}

// awaitClients gives them spec.smartShutdownTimeout to disconnect. A new order ends that, because an election may be
// waiting for this instance. The caller must stop the server next.
func (s *server) awaitClients(goal goal, successor string) {
	limit := goal.spec().SmartShutdownLimit()
	if limit == 0 {
		return
	}
	s.ready.Store(false)
	s.mailbox.explain("PostgreSQL is shutting down, and gives its clients spec.smartShutdownTimeout to disconnect")
	s.process.AwaitClients(postgres.SmartShutdown{
		Limit:      limit,
		Successors: s.observer.sendersOfSuccessors(goal.duties.Roster, successor),
		MayWait: func() bool {
			order, _ := s.mailbox.readOrder()
			return order == goal.order && !s.mailbox.readStatus().facts.Hung
		},
	})
}

// stop waits neither for the archive, nor long for any replication client but a possible successor.
func (s *server) stop(goal goal, successor string) error {
	s.observer.closeSession()
	s.keeper.SetShuttingDown(true)
	defer s.keeper.SetShuttingDown(false)
	defer s.mailbox.explain("")
	limit := time.Duration(goal.spec().StopDelay) * time.Second
	if successor != anySuccessor && successor != s.process.Instance {
		limit = goal.spec().SwitchoverLimit()
	}
	return s.process.ShutDown(postgres.Shutdown{
		Successors: slices.Concat(
			s.observer.sendersOfSuccessors(goal.duties.Roster, successor),
			s.observer.sendersOfUpgrade(goal.input.Plan.Upgrade)),
		Limit:   limit,
		Explain: s.mailbox.explain,
	})
}

// finishFencing is for a primary whose order has ended. The mailbox has aborted it, unless it was still starting.
func (s *server) finishFencing(ctx context.Context, goal goal) {
	s.process.Abort()
	// An aborted server ends in any way but a clean one.
	_ = s.process.Stop()
	s.noteStopped(ctx, goal)
}

// noteStopped forgets what was true of the running server, and reads what is true of its files.
func (s *server) noteStopped(ctx context.Context, goal goal) {
	s.ready.Store(false)
	s.started = false
	s.promoting = false
	s.reapplyEverything()
	s.problems[spaceProblem] = s.requireSpace(goal)
	ctx = context.WithoutCancel(ctx)
	undoErr := s.observer.markers.undoUnfinishedPromotion(ctx)
	s.problems[controlFileProblem] = cmp.Or(s.observer.readStopped(ctx), undoErr)
}

// noteRead takes the outcome of reading the server's state. A failure that has lasted becomes the problem of that step,
// since nobody knows then whether commits wait for the right replicas, or whether a standby follows.
func (s *server) noteRead(failure error, of step) (succeeded bool) {
	if failure == nil {
		s.unreadSince = time.Time{}
		return true
	}
	if s.unreadSince.Before(s.unsettledSince) {
		s.unreadSince = time.Now()
	}
	if time.Since(s.unreadSince) > stuckAfter {
		s.problems[of] = fmt.Errorf("it cannot read the state of PostgreSQL: %w", failure)
	}
	return false
}

// reapplyEverything has the settings and all chores done again, although the input is the same.
func (s *server) reapplyEverything() {
	s.settings.Forget()
	s.generation++
}
