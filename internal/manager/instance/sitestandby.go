package instance

import (
	"context"
	"errors"
	"fmt"

	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/site"
)

// This file is what differs for an instance of a replica cluster that does not hold the Lease.

var errAhead = errors.New("it has WAL that the designated primary has yet to copy from it")

// joinSite readies a former holder to follow another. A primary becomes a standby without the usual rewind.
func (s *standby) joinSite(ctx context.Context, goal goal) error {
	if goal.order.Role == election.Wait {
		return nil
	}
	if s.wasDesignated {
		s.wasDesignated = false
		// Its clients have come through the primary's Service, and must connect again.
		if err := s.server.shutDown(ctx, goal, anySuccessor); err != nil {
			return err
		}
	}
	if !goal.follows() {
		return nil
	}
	s.pastTheFork = false
	facts := s.observer.facts
	if !facts.WasPrimary || goal.order.Role != election.Follow || s.markers.outOfService() {
		return nil
	}
	// Its timeline is still the Cluster's, so its demotion was cut short, and the token needs its last checkpoint.
	endsTheTimeline := facts.Timeline == goal.order.Timeline
	return s.rewinder.makeStandby(ctx, goal, s.server, endsTheTimeline)
}

// chooseSiteParameters keeps the delay until the Lease has granted the promotion. Under the order Wait, a former
// designated primary goes on following the source, as it must while the API server is away.
func (s *standby) chooseSiteParameters(goal goal) {
	if goal.order.Role == election.Wait {
		return
	}
	s.server.siteParameters = map[string]string{}
	if goal.delaysReplay() {
		s.server.siteParameters = delayParameters(goal.input.Plan.Site)
	}
}

// diagnoseInSite comes before [standby.diagnose], whose cures would discard WAL. It returns nil if those are safe.
func (s *standby) diagnoseInSite(ctx context.Context, goal goal) error {
	timeline, _, err := s.observer.identify(ctx)
	if err != nil {
		return err
	}
	facts := s.observer.facts
	own := site.Own{System: facts.System, WAL: s.observer.wal(), Timeline: timeline, Replayed: facts.Replayed}
	holder, err := site.AskServer(ctx, s.layout.PeerConnInfo(goal.order.Address), own)
	switch {
	case site.DivergenceOf(err) != "":
		s.divergence = site.DivergenceOf(err)
		s.divergenceCause = fmt.Errorf("it cannot follow the designated primary: %w", err)
		return errors.Join(s.divergenceCause, site.RemoveForeignHistories(own.WAL, timeline, own.Replayed))
	case err != nil:
		return fmt.Errorf("the designated primary %w", err)
	case holder.LSN < facts.LSN && holder.History.Timeline <= timeline:
		return errAhead
	}
	return nil
}

// keepDivergedData serves no clients, and waits for the user's word.
func (s *standby) keepDivergedData(ctx context.Context, goal goal) {
	s.server.ready.Store(false)
	s.observer.streaming = false
	s.observer.facts.Ineligible = true
	s.restorer.Allow(false)
	err := s.rewinder.rewindFromSource(ctx, goal, s.server, s.divergence)
	s.problems[followProblem] = errors.Join(s.divergenceCause, err)
	if err == nil && !s.server.started {
		s.divergence = ""
		s.problems[followProblem] = nil
	}
}

// requireNothingUnique keeps an instance from retiring with WAL that the designated primary lacks.
func (s *standby) requireNothingUnique(ctx context.Context, goal goal) error {
	if !goal.follows() || !s.server.started {
		return nil
	}
	err := s.diagnoseInSite(ctx, goal)
	if divergence := site.DivergenceOf(err); divergence != "" && divergence == goal.sitePlan().Rewind {
		return nil
	}
	return err
}
