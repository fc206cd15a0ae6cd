package instance

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	apiTimeout   = 2 * time.Second
	idleInterval = time.Second
	// An election is watched more closely than a healthy Cluster.
	electionInterval = 200 * time.Millisecond
)

// elector is this instance's part in the election. It does the I/O for an [election.Node].
type elector struct {
	layout     postgres.Layout
	kubernetes Kubernetes
	mailbox    *mailbox
	seat       *seat
	publisher  publisher

	decision election.Decision
	// resigned is the last resignation that was dealt with.
	resigned *resignation
	// leaseFailure is the first error since the Lease was last read and written.
	leaseFailure string
}

// run ends with ctx, after a last round that gives the Lease up and takes the role off.
func (e *elector) run(ctx context.Context) {
	defer e.seat.leave()
	go e.sendHeartbeats(ctx)
	go e.watchLease(ctx)
	go e.mailbox.chronicle.send(ctx, e.kubernetes)

	for ctx.Err() == nil {
		current := e.mailbox.readStatus()
		if knowsItsData := current.facts.System != ""; knowsItsData {
			e.round(ctx, current)
		}
		e.publish(ctx, current)
		select {
		case <-ctx.Done():
		case <-e.mailbox.wakeElector:
		case <-time.After(e.timeToNextRound(current)):
		}
	}

	last := e.mailbox.readStatus()
	if e.mustResign(last) {
		e.round(ctx, last)
	}
	e.decision = election.Decision{}
	e.publish(ctx, last)
}

func (e *elector) timeToNextRound(current status) time.Duration {
	pause := min(idleInterval, current.timing().Renew)
	role := e.decision.Order.Role
	rosterIsGrowing := role == election.Lead && len(current.facts.Streaming) > len(e.decision.Roster)
	if role == election.Detach || rosterIsGrowing {
		pause = electionInterval
	}
	if untilDue := time.Until(e.decision.Due); untilDue > 0 {
		return min(pause, untilDue)
	}
	return pause
}

// watchLease only makes the rounds come sooner, so its failures do not matter.
func (e *elector) watchLease(ctx context.Context) {
	for ctx.Err() == nil {
		_ = e.kubernetes.WatchLease(ctx, e.mailbox.wakeElector.send)
		_ = flow.Pause(ctx, time.Second)
	}
}

// withAPITimeout goes on after ctx ends, because the last round happens then.
func withAPITimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), apiTimeout)
}

func (e *elector) round(ctx context.Context, current status) {
	err := e.decide(ctx, current)
	if err == nil {
		e.leaseFailure = ""
		return
	}
	if e.leaseFailure == "" {
		e.leaseFailure = err.Error()
		slog.Warn("the Lease cannot be read or written", "error", err)
	}
}

// decide reads the Lease, gives the supervisor its order, and writes the Lease if the node asks for that.
func (e *elector) decide(ctx context.Context, current status) error {
	ctx, cancel := withAPITimeout(ctx)
	defer cancel()
	lease, err := e.kubernetes.ReadLease(ctx)
	if err != nil {
		return err
	}
	if e.mustResign(current) {
		return e.resign(ctx, lease, current.resignation)
	}
	view := election.View{
		Lease:           lease,
		Self:            current.facts,
		Members:         current.input.Plan.Members,
		Leaving:         current.input.Plan.Retiring,
		Quorum:          current.input.Spec.PostgreSQL.Synchronous.Quorum(),
		PreferredQuorum: current.input.Spec.PostgreSQL.Synchronous.PreferredQuorum(),
		MaxConfirmers:   current.input.Spec.PostgreSQL.Synchronous.MaxReplicas(),
		Nearby:          nearby(current.input, e.layout.Instance),
		Timing:          current.timing(),
		FailoverDelay:   time.Duration(current.input.Spec.FailoverDelay) * time.Second,
		IsStaged:        current.input.Plan.Generation.IsStaged,
		Site:            siteWish(current.input.Plan.Site),
		HolderPause:     holderPause(current.input.Plan, lease.Holder),
	}
	if e.decision.Ballot != nil {
		view.Ballots = e.readBallots(ctx, view.Members)
	}
	decision := e.seat.decide(view)
	if decision.Order != e.decision.Order {
		slog.Info("the role changes", "role", decision.Order.Role, "holder", lease.Holder)
	}
	e.decision = decision
	if decision.HandBack != nil {
		slog.Warn("handing the Lease back, because a volume has hung before the promotion")
		_, err := e.kubernetes.WriteLease(ctx, lease.Version, *decision.HandBack)
		return err
	}
	if decision.Write == nil {
		return nil
	}
	if lease.Holder != "" && lease.Holder != e.layout.Instance && !lease.Site.Follows {
		e.mailbox.chronicle.predecessor.Store(&lease.Record)
	}
	return e.writeLease(ctx, lease.Version, *decision.Write)
}

func siteWish(plan contract.SitePlan) election.SiteWish {
	return election.SiteWish{Epoch: plan.Epoch, Follow: plan.Follow, IsPromoting: plan.IsPromoting()}
}

// holderPause is the [election.View.HolderPause].
func holderPause(plan contract.Plan, holder string) string {
	switch {
	case plan.Fences(holder):
		return "the primary " + holder + " is fenced"
	case plan.Hibernation.IsOn():
		return "the Cluster hibernates"
	}
	return ""
}

func (e *elector) writeLease(ctx context.Context, version string, record election.Record) error {
	sent := time.Now()
	e.seat.use(func(node *election.Node) { node.Sending(record, sent) })
	if _, err := e.kubernetes.WriteLease(ctx, version, record); err != nil {
		return err
	}
	e.seat.use(func(node *election.Node) { node.Wrote(record, sent) })
	e.mailbox.wakeElector.send()
	return nil
}

func (e *elector) mustResign(current status) bool {
	return current.resignation != nil && current.resignation != e.resigned
}

func (e *elector) resign(ctx context.Context, lease election.Lease, wish *resignation) error {
	var record *election.Record
	e.seat.use(func(node *election.Node) { record = node.Resign(lease, wish.final, wish.successor) })
	e.decision = election.Decision{}
	if record != nil {
		slog.Info("giving the Lease up", "successor", wish.successor)
		if _, err := e.kubernetes.WriteLease(ctx, lease.Version, *record); err != nil {
			return err
		}
	}
	e.resigned = wish
	e.mailbox.giveOrder(election.Decision{})
	return nil
}

// readBallots leaves out what it cannot read, which only makes the election wait.
func (e *elector) readBallots(ctx context.Context, members []string) map[string]election.Ballot {
	ballots := map[string]election.Ballot{}
	for _, name := range members {
		if name == e.layout.Instance {
			continue
		}
		report, err := e.kubernetes.ReadReport(ctx, name)
		if err != nil {
			continue
		}
		var ballot election.Ballot
		if err := json.Unmarshal(report.Ballot, &ballot); err == nil {
			ballots[name] = ballot
		}
	}
	return ballots
}

// publish adds the election's part to the supervisor's status, and writes that on the Pod.
func (e *elector) publish(ctx context.Context, current status) {
	role := current.role
	// The label needs both facts: the Lease is held, and the server accepts writes or is the designated primary.
	isPrimary := e.seat.holdsLease() && (current.facts.AcceptsWrites || current.facts.IsDesignated())
	if role == contract.Primary && !isPrimary {
		role = ""
	}
	report := current.report
	if e.decision.Ballot != nil {
		report.Ballot, _ = json.Marshal(e.decision.Ballot)
	}
	if e.decision.Waiting != "" && !current.facts.Hung {
		report.Problem = "no primary can be chosen: " + e.decision.Waiting
	} else if role == "" && report.Problem == "" {
		report.Problem = e.leaseFailure
	}
	plan := current.input.Plan
	e.publisher.publish(ctx, plan.Generation.Label(role), report, plan.Members)
}
