package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/chore"
	"github.com/statehook/statehook/internal/manager/chore/settings"
	"github.com/statehook/statehook/internal/manager/chore/space"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	tickInterval = time.Second
	// busyTickInterval is for the moments around a change of primary.
	busyTickInterval = 100 * time.Millisecond
	// stuckAfter is how long a wait may take before it is reported as a problem.
	stuckAfter = 15 * time.Second
)

// supervisor carries out the election's order. It and its parts are for one goroutine.
type supervisor struct {
	mailbox  *mailbox
	keeper   *archive.Keeper
	chores   *chore.Runner
	problems *problems

	server     *server
	observer   *observer
	markers    *markers
	primary    *primary
	standby    *standby
	designated *designated
	reclaimer  space.Reclaimer
	reporter   reporter

	// address is the Pod's.
	address string
	// goal is that of the present tick.
	goal goal
	// wasFenced is set if the last report said that PostgreSQL is stopped for the user's fence.
	wasFenced bool
}

func newSupervisor(ctx context.Context, layout postgres.Layout, chores []chore.Chore) *supervisor {
	process := &postgres.Server{Layout: layout, DataDir: layout.Path(contract.DataDir)}
	s := &supervisor{
		mailbox:  newMailbox(ctx, process.Abort),
		keeper:   archive.NewKeeper(layout),
		problems: &problems{},
		markers:  &markers{layout: layout},
		goal:     goal{order: &order{}, input: &postgres.Input{}},
	}
	s.chores = chore.NewRunner(chores, s.mailbox.wakeSupervisor.send)
	s.observer = &observer{layout: layout, markers: s.markers}
	s.server = &server{
		process:  process,
		settings: settings.New(process),
		observer: s.observer,
		keeper:   s.keeper,
		mailbox:  s.mailbox,
		problems: s.problems,
	}
	s.primary = newPrimary(s.server)
	s.standby = newStandby(s.server, s.markers)
	s.designated = newDesignated(s.server, &s.standby.rewinder)
	s.reporter = reporter{server: s.server, markers: s.markers, chores: s.chores}
	return s
}

// run lasts until ctx ends, or PostgreSQL should run and does not.
func (s *supervisor) run(ctx context.Context) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	if err := s.prepareOrStayFenced(ctx); err != nil {
		return err
	}
	for {
		if err := s.tick(); err != nil {
			return err
		}
		s.chores.Update(s.goal.order.ctx, s.choreState())
		s.report()
		select {
		case <-ctx.Done():
			return nil
		case <-hangups:
			s.server.reapplyEverything()
		case <-s.server.exited():
		case <-s.mailbox.wakeSupervisor:
		case <-time.After(s.timeToNextTick()):
		}
	}
}

func (s *supervisor) prepare(ctx context.Context) error {
	process := s.server.process
	input, err := process.ReadInput()
	if err != nil {
		return err
	}
	if !input.HasPlan {
		return errSetAside
	}
	s.goal.input = &input
	// From here on the volumes are touched, so their watchers must know of them.
	s.mailbox.postInput(&input)
	s.markers.read()
	if !s.markers.diverged {
		if err := requireDataDirectory(process.DataDir); err != nil {
			return err
		}
		if err := process.PlaceWAL(); err != nil {
			return err
		}
	}
	if err := undoUnfinishedSkip(process.Layout); err != nil {
		return err
	}
	if err := s.markers.undoUnfinishedPromotion(ctx); err != nil {
		return err
	}
	return s.observer.readStopped(ctx)
}

// tick carries out the order. It fails if PostgreSQL should run and does not.
func (s *supervisor) tick() error {
	isNewOrder := s.readGoal()
	if errors.Is(s.problems[inputProblem], errSetAside) {
		return errSetAside
	}
	ctx := s.goal.order.ctx
	if s.server.started && s.server.runsAsPrimary && isNewOrder {
		s.server.finishFencing(ctx, s.goal)
	} else if s.server.started && !s.server.process.Running() {
		s.server.noteStopped(ctx, s.goal)
		// On a full volume the manager stays, to archive and to free space. Otherwise the container restarts.
		if s.problems[spaceProblem] == nil && ctx.Err() == nil {
			return s.server.process.ExitError()
		}
	}
	if !s.isFenced() {
		s.endFence(ctx)
		s.checkVolumes(ctx)
	}

	// The keeper gets a new order before a step that may take long, and then learns what that step has changed.
	s.assignArchiving()
	err := s.carryOutOrder(ctx)
	s.assignArchiving()

	if ctx.Err() != nil {
		s.server.settings.MarkInterrupted()
		return nil //nolint:nilerr // A step that a new order or a shutdown cut short has not failed, and is done again.
	}
	// On a full volume that is the cause, and PostgreSQL's own words would change the report at every attempt.
	if err != nil && s.server.requireSpace(s.goal) != nil {
		err = nil
	}
	s.problems[startProblem] = err
	return err
}

// readGoal keeps the last input if the present one cannot be read.
func (s *supervisor) readGoal() (isNewOrder bool) {
	order, duties := s.mailbox.readOrder()
	isNewOrder = order != s.goal.order
	s.goal.order = order
	s.goal.duties = duties
	s.goal.rescuer = s.mailbox.readRescuer()
	if isNewOrder {
		s.server.unsettledSince = time.Now()
		s.server.resignation = nil
	}
	input, err := s.server.process.ReadInput()
	if err == nil && !input.HasPlan {
		err = errSetAside
	}
	s.problems[inputProblem] = err
	if err == nil {
		s.goal.input = &input
	}
	return isNewOrder
}

// checkVolumes removes files from the data directory, so it must not overlap with a start or a rewind.
func (s *supervisor) checkVolumes(ctx context.Context) {
	volumes := s.observer.volumes(s.goal.spec())
	if !s.markers.outOfService() && !s.observer.facts.AcceptsWrites {
		s.reclaimer.Reclaim(ctx, volumes, s.server.started)
	}
	s.problems[spaceProblem] = volumes.RequireSpace()
}

// carryOutOrder fails only if PostgreSQL should run and does not.
func (s *supervisor) carryOutOrder(ctx context.Context) error {
	s.checkpointForUpgrade(ctx)
	switch {
	case s.server.resignation != nil, s.markers.retired:
		// PostgreSQL stays stopped: until the elector has given the Lease up, or for good.
		return nil
	case s.isFenced():
		s.stayStopped(ctx, "the instance is fenced")
		return nil
	case s.goal.stopsForUpgrade():
		s.stayStopped(ctx, "a major upgrade cuts over")
		return nil
	case s.isToStayStopped():
		s.stayStopped(ctx, "a Backup takes cold snapshots")
		return nil
	case s.goal.order.Role == election.Retire:
		s.problems[followProblem] = s.retire(ctx)
		return nil
	case !s.goal.holdsLease():
		return s.standby.serve(ctx, s.goal)
	case s.awaitsArchiveForSpace():
		return nil
	case s.goal.awaitsDemotion() && !s.observer.facts.AcceptsWrites:
		// The other site may have been promoted, and even a start would make this one diverge from it.
		return nil
	case s.goal.follows():
		s.standby.stopFollowing()
		s.standby.wasDesignated = true
		return s.designated.serve(ctx, s.goal)
	default:
		s.standby.stopFollowing()
		s.standby.wasDesignated = false
		return s.primary.lead(ctx, s.goal)
	}
}

// awaitsArchiveForSpace keeps a primary that has stopped on a full volume from starting only to stop again.
func (s *supervisor) awaitsArchiveForSpace() bool {
	stoppedForSpace := !s.server.started && s.server.runsAsPrimary && s.problems[spaceProblem] != nil
	if !stoppedForSpace || !s.goal.hasArchive() || !s.observer.facts.WasPrimary {
		return false
	}
	queue, _ := s.observer.wal().Queue()
	return len(queue) > 0
}

// retire stops an instance for good, so that the hooks can give its volumes up.
func (s *supervisor) retire(ctx context.Context) error {
	if err := errors.Join(s.standby.requireNothingUnique(ctx, s.goal), s.keeper.RequireShared(ctx)); err != nil {
		return fmt.Errorf("it cannot retire yet: %w", err)
	}
	slog.Info("retiring")
	if err := s.markers.markRetired(); err != nil {
		return err
	}
	err := s.server.shutDown(ctx, s.goal, anySuccessor)
	s.observer.noteOutOfService()
	return err
}

func (s *supervisor) choreState() chore.State {
	outcome := s.server.settings.Outcome()
	return chore.State{
		Input:           *s.goal.input,
		Volumes:         s.observer.volumes(s.goal.spec()),
		AcceptsWrites:   s.observer.facts.AcceptsWrites,
		SettingsInForce: !outcome.NeedsRestart && !outcome.Refused,
		Generation:      s.server.generation,
	}
}

func (s *supervisor) report() {
	current := s.reporter.status(s.goal)
	s.server.announceRole(s.goal.input.Plan.Generation.Label(current.role))
	current.report.Site = s.siteReport()
	current.lag = s.designated.lag
	current.report.Stopped = s.stopReport()
	current.report.Upgrade = s.upgradeReport()
	current.report.Fenced = s.isFenced() && !s.server.started
	s.noteFence(current.report.Fenced)
	s.mailbox.postStatus(current)
}

func (s *supervisor) timeToNextTick() time.Duration {
	if s.awaitsPeers() && time.Since(s.server.unsettledSince) < stuckAfter {
		return busyTickInterval
	}
	if s.observer.facts.IsDesignated() && s.designated.isBusy(s.goal) {
		return busyTickInterval
	}
	// A replica times the primary's silence from the tick that finds its last WAL.
	return min(tickInterval, leaseTiming(s.goal.input).Duration/12)
}

// isReady is for any goroutine.
func (s *supervisor) isReady() bool {
	return s.server.ready.Load() && !s.mailbox.readStatus().facts.Hung
}

// awaitsPeers is true while something is due that no signal announces, and that clients may be waiting for.
func (s *supervisor) awaitsPeers() bool {
	if s.goal.holdsLease() {
		replicas := len(s.goal.input.Plan.Members) - 1
		streaming := len(s.observer.facts.StreamingAmong(s.goal.duties.Roster))
		isReloading := s.observer.facts.AcceptsWrites && !s.observer.facts.Sync.Equal(s.goal.duties.Sync) &&
			s.goal.duties.Sync.Number > 0
		return s.server.promoting || isReloading || (s.server.started && streaming < replicas)
	}
	shouldStream := s.server.started || s.goal.order.Role == election.Follow
	return shouldStream && !s.observer.streaming
}

// shutDownForExit leaves a primary's role to any replica that streams, and otherwise to this instance's next Pod.
func (s *supervisor) shutDownForExit(ctx context.Context) error {
	// A replica may have joined the roster during the last tick.
	if order, duties := s.mailbox.readOrder(); order == s.goal.order {
		s.goal.duties.Roster = duties.Roster
	}
	successor := anySuccessor
	if s.staysPrimary() || len(s.observer.sendersOfSuccessors(s.goal.duties.Roster, anySuccessor)) == 0 {
		successor = s.server.process.Instance
	}
	if s.observer.facts.IsDesignated() && !s.staysPrimary() {
		successor = s.designated.furthestOnRoster(s.goal.duties.Roster)
	}
	return s.server.shutDown(ctx, s.goal, successor)
}

// staysPrimary is true if the hooks replace this Pod, and want the instance to keep its role.
func (s *supervisor) staysPrimary() bool { return s.goal.input.Plan.Stay == s.server.process.Instance }

// hasHandedOver is true of a primary that has shut down, and has left its role to another instance.
func (s *supervisor) hasHandedOver() bool {
	return s.server.resignation != nil && s.server.resignation.successor != s.server.process.Instance
}

func (s *supervisor) reportExit(err error) {
	s.problems[exitProblem] = err
	s.report()
}
