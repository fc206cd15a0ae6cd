package instance

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	// Streaming usually begins by itself within this time.
	diagnoseAfter = 2 * time.Second
	// A replica that has replayed nothing for so long, although it reaches the primary, is not going to.
	hopelessAfter = 5 * time.Minute
)

var errDiverged = errors.New(
	"the data cannot follow the primary any more, and is left as it is until a new replica has replaced it")

// standby runs an instance that does not hold the Lease.
type standby struct {
	layout   postgres.Layout
	server   *server
	observer *observer
	markers  *markers
	problems *problems
	restorer archive.Restorer
	rewinder rewinder
	logical  standbySlots

	// following is the last order but Wait. The server is configured for it.
	following election.Order
	// pastTheFork is set for a standby that was stopped because it has WAL that the primary's timeline left behind.
	pastTheFork bool
	// advancedAt is when its replay last moved, or had a good reason not to. replayed is how far it has come.
	advancedAt  time.Time
	replayed    uint64
	diagnosedAt time.Time
	// divergence is set in a replica cluster, for data that is kept although it cannot follow the designated primary.
	divergence      string
	divergenceCause error
	// wasDesignated is set while the server still runs that was the designated primary.
	wasDesignated bool
}

func newStandby(server *server, markers *markers) *standby {
	layout := server.process.Layout
	return &standby{
		layout:   layout,
		server:   server,
		observer: server.observer,
		markers:  markers,
		problems: server.problems,
		restorer: archive.Restorer{Layout: layout},
		logical:  standbySlots{slots: replication.LogicalSlots{Layout: layout}, observer: server.observer},
		rewinder: rewinder{
			process:  server.process,
			settings: server.settings,
			keeper:   server.keeper,
			mailbox:  server.mailbox,
			markers:  markers,
		},
	}
}

// stopFollowing is for an instance that has got the Lease.
func (s *standby) stopFollowing() {
	s.following = election.Order{}
	s.observer.streaming = false
	s.divergence = ""
	s.problems[followProblem] = nil
}

// needsRewind is true of stopped data that may have WAL which the primary lacks.
func (s *standby) needsRewind() bool { return s.observer.facts.WasPrimary || s.pastTheFork }

// serve carries out the orders Wait, Follow and Detach. It fails only if PostgreSQL should run and does not.
func (s *standby) serve(ctx context.Context, goal goal) error {
	role := goal.order.Role
	s.problems[synchronousProblem] = nil
	s.problems[switchoverProblem] = nil
	if goal.order.Order != s.following {
		// Another primary may have another history.
		s.pastTheFork = false
		if role == election.Follow {
			s.divergence = ""
		}
	}
	if err := s.joinSite(ctx, goal); err != nil {
		s.problems[followProblem] = err
		return nil //nolint:nilerr // The report has it, and the next tick tries again.
	}
	if s.needsRewind() && role == election.Follow && !s.markers.diverged {
		s.rewind(ctx, goal)
	}
	if s.markers.diverged {
		s.problems[followProblem] = errors.Join(errDiverged, s.markers.causeOfDivergence())
		return nil
	}
	if s.needsRewind() || (role == election.Wait && !s.server.started) {
		return nil
	}
	hasLeftPrimary := role != election.Wait && s.following.Role == election.Follow && s.following != goal.order.Order
	if role != election.Wait {
		s.following = goal.order.Order
		s.server.runsAsPrimary = false
	}
	if err := s.keepRunning(ctx, goal); err != nil {
		return err
	}
	if hasLeftPrimary {
		endSlotSyncWorker(ctx, s.observer.query)
	}
	if role == election.Detach {
		unblockReplay(ctx, s.observer.query)
	}
	isRead := s.server.noteRead(s.observer.readStandby(ctx, s.following, goal), followProblem)
	switch {
	case s.divergence != "":
		s.keepDivergedData(ctx, goal)
	case isRead:
		s.watchStreaming(ctx, goal)
	}
	return nil
}

func (s *standby) keepRunning(ctx context.Context, goal goal) error {
	s.chooseSiteParameters(goal)
	if !s.server.started {
		stop, err := s.prepareStart(ctx, goal)
		defer stop()
		if err != nil {
			return err
		}
	}
	var primaryAddress string
	s.server.slotParameters = nil
	if s.following.Role == election.Follow && s.divergence == "" {
		if err := becomeOrdinaryStandby(s.layout); err != nil {
			return err
		}
		primaryAddress = s.following.Address
		// PostgreSQL copies no logical slots from a standby.
		if !goal.follows() {
			s.server.slotParameters = s.logical.parameters(ctx, goal, s.server.started)
		}
	}
	isDue := s.server.settings.Due(goal.input)
	if err := s.server.keepRunning(ctx, goal, primaryAddress); err != nil {
		return err
	}
	if isDue && !s.wasDesignated {
		// In the background, this could overlap with a promotion, and drop the slots that the new primary has made.
		s.problems[replicationProblem] = errors.Join(
			s.layout.MakeTablespaceDirs(goal.spec()),
			s.server.slots(goal).DropAll(ctx),
		)
	}
	return nil
}

// prepareStart lets the start read an archive, if it needs one, until stop is called.
func (s *standby) prepareStart(ctx context.Context, goal goal) (stop func(), err error) {
	plan := goal.input.Plan.Site
	// A replica cluster's first instance starts before there is a Lease.
	seeksSource := plan.Source != nil && goal.order.Role != election.Follow
	if seeksSource && isBaseBackup(s.layout, s.observer.control) {
		stop = func() { s.restorer.Allow(false) }
	} else {
		stop = allowArchiveForStart(ctx, s.restorer, s.startNeedsArchive(goal))
	}
	if plan.Source != nil || goal.follows() {
		err = prepareStartInSite(s.server, goal, seeksSource)
	}
	return stop, err
}

// rewind tries once to make stopped data a standby of the primary that the order names.
func (s *standby) rewind(ctx context.Context, goal goal) {
	if !s.rewinder.takeTurn() {
		return
	}
	done := s.server.mailbox.explainIfSlow("it is being rewound, to follow the new primary")
	defer done()
	source := goal.leader(s.layout)
	facts := s.observer.facts

	if err := s.rewinder.prepare(ctx, source, goal.spec(), facts.WasPrimary); err != nil {
		if time.Since(s.server.unsettledSince) > stuckAfter {
			s.problems[followProblem] = fmt.Errorf("it cannot rewind yet: %w", err)
		}
		return
	}
	if facts.WasPrimary && facts.Timeline >= source.Timeline {
		s.markDiverged(fmt.Errorf("it was the primary of timeline %d, and the present one's is %d",
			facts.Timeline, source.Timeline))
		return
	}
	worthRetry, err := s.rewinder.rewind(ctx, source, s.observer.volumes(goal.spec()))
	if worthRetry {
		s.problems[followProblem] = fmt.Errorf("it cannot rewind yet: %w", err)
		return
	}
	s.server.unsettledSince = time.Now()
	s.pastTheFork = false
	if err != nil {
		s.markDiverged(err)
		return
	}
	// The files are now those of a stopped standby.
	s.server.noteStopped(ctx, goal)
}

// markDiverged is for a server that has stopped.
func (s *standby) markDiverged(cause error) {
	s.markers.markDiverged(cause)
	s.problems[followProblem] = errors.Join(errDiverged, cause)
	s.observer.noteOutOfService()
}

func (s *standby) watchStreaming(ctx context.Context, goal goal) {
	if s.observer.streaming {
		s.server.unsettledSince = time.Now()
		s.server.ready.Store(true)
	}
	if replayed := s.observer.facts.Replayed; replayed != s.replayed {
		s.replayed = replayed
		s.advancedAt = time.Now()
	}
	if goal.order.Role == election.Follow && time.Since(s.server.unsettledSince) > diagnoseAfter {
		s.catchUp(ctx, goal)
		return
	}
	s.restorer.Allow(false)
	s.problems[followProblem] = nil
}

// catchUp finds out what keeps the replica from streaming, and cures what it can.
func (s *standby) catchUp(ctx context.Context, goal goal) {
	if time.Since(s.diagnosedAt) < tickInterval {
		return
	}
	unblockReplay(ctx, s.observer.query)
	var cause error
	if goal.follows() {
		cause = s.diagnoseInSite(ctx, goal)
	}
	if cause == nil {
		cause = s.diagnose(ctx, goal.leader(s.layout))
	}
	s.diagnosedAt = time.Now()
	walRemoved := errors.Is(cause, errWALRemoved)
	s.restorer.Allow(walRemoved)

	// Time without a primary or without space says nothing about this replica's data.
	isOwnFault := errors.Is(cause, errNotStreaming) || walRemoved
	if !isOwnFault || s.server.requireSpace(goal) != nil {
		s.advancedAt = time.Now()
	}
	withoutStreaming := time.Since(s.server.unsettledSince)
	withoutProgress := min(withoutStreaming, time.Since(s.advancedAt), time.Since(s.observer.delayedAt))
	isStuck := withoutStreaming > stuckAfter
	walIsLost := walRemoved && !goal.hasArchive()
	switch {
	case errors.Is(cause, errPastTheFork) && !goal.follows():
		s.pastTheFork = true
		s.problems[followProblem] = s.server.shutDown(ctx, goal, anySuccessor)
	case walIsLost && isStuck, withoutProgress > hopelessAfter:
		// Data that is given up need not have stopped in good order.
		_ = s.server.shutDown(ctx, goal, anySuccessor)
		s.markDiverged(cause)
	case isStuck:
		s.server.ready.Store(false)
		s.problems[followProblem] = explainLag(cause, s.restorer.Failure())
	}
}
