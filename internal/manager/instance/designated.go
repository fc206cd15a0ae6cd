package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/site"
)

// designated runs the instance that holds the Lease of a replica cluster: a standby of the source, from which the
// others stream. It never accepts writes. Once the Lease has granted a promotion, [primary] takes over.
type designated struct {
	layout   postgres.Layout
	server   *server
	observer *observer
	problems *problems
	restorer archive.Restorer
	rewinder *rewinder
	// findAddress returns that of another instance, from its report.
	findAddress func(ctx context.Context, instance string) (string, error)

	// order is the one that all the rest was found under.
	order     *order
	feed      feed
	promotion promotion
	demotion  demotion
	// found is the part of the report from the last tick, and lag the exact figures.
	found contract.SiteReport
	lag   lag
}

func newDesignated(server *server, rewinder *rewinder) *designated {
	layout := server.process.Layout
	return &designated{
		layout:   layout,
		server:   server,
		observer: server.observer,
		problems: server.problems,
		restorer: archive.Restorer{Layout: layout},
		rewinder: rewinder,
	}
}

// serve fails only if PostgreSQL should run and does not.
func (d *designated) serve(ctx context.Context, goal goal) error {
	d.problems[synchronousProblem] = nil
	if d.observer.markers.diverged {
		d.giveUp()
		return nil
	}
	d.problems[followProblem] = d.demote(ctx, goal)
	if d.problems[followProblem] != nil {
		return nil //nolint:nilerr // The report has it, and the next tick tries again.
	}
	slotsAreDue := d.server.settings.Due(goal.input)
	if goal.order != d.order || !d.server.started {
		d.forget(goal)
		slotsAreDue = true
	}
	if err := d.keepRunning(ctx, goal); err != nil {
		return err
	}
	d.server.mailbox.setLeadsAsStandby(true)
	if slotsAreDue {
		d.problems[replicationProblem] = d.keepSlots(ctx, goal)
	}
	replay, err := d.observer.readDesignated(ctx, goal.duties.Site.Epoch)
	if err != nil {
		d.found = contract.SiteReport{Problem: "PostgreSQL does not answer"}
		return nil //nolint:nilerr // The next tick asks again.
	}
	d.server.ready.Store(true)

	d.watch(ctx, goal, replay)
	d.found = d.describeFeed(goal, replay)
	d.finishDemotion(goal)
	d.decidePromotion(ctx, goal, replay)
	if d.steer(ctx, goal, replay) {
		d.server.mailbox.wakeSupervisor.send()
	}
	d.rewindIfAllowed(ctx, goal)
	d.problems[switchoverProblem] = d.switchOver(ctx, goal)
	return nil
}

// forget is for a new term, and for a server that has stopped.
func (d *designated) forget(goal goal) {
	d.feed.forget()
	d.order = goal.order
	d.promotion = promotion{}
	d.demotion = demotion{}
	d.found = contract.SiteReport{}
	d.lag = lag{caughtUpAt: d.lag.caughtUpAt}
	d.restorer.Allow(false)
}

// giveUp leaves the Lease to another instance, after a rewind has failed halfway.
func (d *designated) giveUp() {
	d.problems[followProblem] = errors.Join(errDiverged, d.observer.markers.causeOfDivergence())
	d.server.resignation = &resignation{final: election.AnyPosition}
}

func (d *designated) keepRunning(ctx context.Context, goal goal) error {
	d.server.runsAsPrimary = false
	d.server.slotParameters = nil
	d.server.siteParameters = d.parameters(goal)
	if !d.server.started {
		if err := prepareStartInSite(d.server, goal, true); err != nil {
			return err
		}
		defer d.restorer.Allow(false)
	}
	return d.server.keepRunning(ctx, goal, "")
}

// parameters say where the WAL comes from, and when it is replayed.
func (d *designated) parameters(goal goal) map[string]string {
	parameters := map[string]string{}
	plan := goal.sitePlan()
	if !d.promotion.endsDelay {
		maps.Copy(parameters, delayParameters(goal.input.Plan.Site))
	}
	if d.feed.upstream != "" {
		parameters["primary_conninfo"] = d.feed.upstream
	}
	if !plan.HasConnection() && !goal.asksForPromotion() {
		// Each try costs requests to the store.
		parameters["wal_retrieve_retry_interval"] = "3s"
	}
	return parameters
}

func delayParameters(plan contract.SitePlan) map[string]string {
	if plan.MinApplyDelay == 0 {
		return map[string]string{}
	}
	return map[string]string{"recovery_min_apply_delay": strconv.FormatInt(plan.MinApplyDelay.Milliseconds(), 10)}
}

// prepareStartInSite comes before each start of an instance of a replica cluster, and after its siteParameters are set.
// With maySeekSource, a base backup gets the rest of its WAL from the source, since it cannot be asked what it lacks.
func prepareStartInSite(server *server, goal goal, maySeekSource bool) error {
	layout, control, plan := server.process.Layout, server.observer.control, goal.input.Plan.Site
	if !isBaseBackup(layout, control) {
		err := site.RemoveForeignHistories(server.observer.wal(), control.Timeline(), consistentFrom(control))
		if err != nil {
			return fmt.Errorf("looking for timelines that the data cannot follow: %w", err)
		}
		return nil
	}
	if !maySeekSource {
		return nil
	}
	archive.Restorer{Layout: layout}.AllowBoth()
	if !plan.HasConnection() {
		return nil
	}
	server.siteParameters["primary_conninfo"] = site.SourceConnInfo(layout, plan.Source)
	return layout.WritePassfile(plan.Source, goal.input.Files)
}

const replicationRoleWorks = "SELECT FROM pg_roles WHERE rolname = '" + contract.ReplicationRole +
	"' AND rolreplication AND rolcanlogin"

// keepSlots cannot make the replicas' role, which has to come from the source.
func (d *designated) keepSlots(ctx context.Context, goal goal) error {
	plan := goal.input.Plan
	err := errors.Join(d.layout.MakeTablespaceDirs(goal.spec()), d.server.slots(goal).KeepOnStandbyFor(ctx, plan))
	if err != nil || len(plan.Members)+len(plan.Joining) < 2 {
		return err
	}
	roles, err := d.observer.query(ctx, replicationRoleWorks)
	if err == nil && len(roles) == 0 {
		return fmt.Errorf("the other instances cannot stream from this one, because the source has no role %s; "+
			"create it there with LOGIN REPLICATION, or keep to one instance until the promotion",
			contract.ReplicationRole)
	}
	return err
}

// isBusy is true while something is due that no signal announces, and that clients may be waiting for.
func (d *designated) isBusy(goal goal) bool {
	isNew := d.found.Feed == "" && time.Since(d.server.unsettledSince) < streamGrace
	return isNew || d.promotion.isUrgent() || d.awaitsFinalUpload(goal)
}

// switchOver stops the server, which is how its clients learn that they are to connect again.
func (d *designated) switchOver(ctx context.Context, goal goal) error {
	wanted := goal.switchover(d.layout.Instance)
	if wanted.From != d.layout.Instance || !d.server.started || d.promotion.isProven {
		return nil
	}
	streams := d.observer.facts.Streaming[wanted.To] != 0 || goal.input.Plan.Site.MinApplyDelay > 0
	if !streams || !slices.Contains(goal.duties.Roster, wanted.To) || time.Now().Before(d.feed.nextSwitchover) {
		return nil
	}
	slog.Info("switching over", "successor", wanted.To)
	d.feed.nextSwitchover = time.Now().Add(switchoverPause)
	return d.server.shutDown(ctx, goal, wanted.To)
}

// furthestOnRoster is the best successor of a designated primary that exits. It is this instance if none streams.
func (d *designated) furthestOnRoster(roster []string) string {
	facts := d.observer.facts
	furthest := d.layout.Instance
	for _, name := range roster {
		if facts.Streaming[name] > facts.Streaming[furthest] {
			furthest = name
		}
	}
	return furthest
}

// siteReport is zero for a Cluster that has never been a replica cluster.
func (s *supervisor) siteReport() contract.SiteReport {
	goal, facts := s.goal, s.observer.facts
	report := contract.SiteReport{Divergence: s.standby.divergence}
	switch {
	case !goal.holdsLease():
	case !goal.follows():
		if goal.input.Plan.Site.IsPromoting() && !facts.AcceptsWrites {
			report.Phase = contract.SitePromoting
			report.Problem = "it is being promoted"
		}
	case facts.IsDesignated():
		report = s.designated.found
	case facts.WasPrimary:
		report.Phase = contract.SiteDemoting
		report.Problem = "the primary has yet to start again as a standby"
	default:
		report.Problem = "PostgreSQL does not run"
	}
	if goal.holdsLease() && goal.follows() && report.Phase == "" {
		report.Phase = contract.SiteFollowing
		if goal.asksForPromotion() {
			report.Phase = contract.SitePromoting
		}
	}
	report.Epoch = goal.duties.Site.Epoch
	if goal.follows() {
		report.Address = s.address
	}
	return report
}
