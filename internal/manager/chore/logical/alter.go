package logical

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
)

// This file applies edits to a subscription that exists.

const (
	// settleLimit is how long an edit waits for the worker to end, or to catch up.
	settleLimit  = 5 * time.Second
	pollInterval = 250 * time.Millisecond
	// alterTwoPhaseSince is the first PostgreSQL that can change two_phase.
	alterTwoPhaseSince = 18
	// parallelByDefaultSince is the first one in which streaming is parallel by default.
	parallelByDefaultSince = 18
)

var subscriptionParameters = []parameter{
	{name: "synchronous_commit", column: "subsynccommit", fallback: "false"},
	{name: "binary", column: "subbinary", since: 14, fallback: "false"},
	{
		name: "streaming", column: "substream", since: 14, fallback: "false",
		codes: map[string]string{"f": "false", "t": "true", "p": "parallel"},
	},
	{name: "disable_on_error", column: "subdisableonerr", since: 15, fallback: "false"},
	{
		name: "two_phase", column: "subtwophasestate", since: 15, fallback: "false",
		codes: map[string]string{"d": "false", "p": "true", "e": "true"},
	},
	{name: "origin", column: "suborigin", since: 16, fallback: "any"},
	{name: "password_required", column: "subpasswordrequired", since: 16, fallback: "true"},
	{name: "run_as_owner", column: "subrunasowner", since: 16, fallback: "false"},
	{name: "failover", column: "subfailover", since: failoverSince},
}

// slotParameters change the slot too, which PostgreSQL does only for a disabled subscription.
var slotParameters = []string{"failover", "two_phase"}

func (p *pass) wantedSubscriptionValues(major int) (values, error) {
	declared := p.request.Subscription.Parameters
	wanted, err := wantedValues(subscriptionParameters, declared, major)
	if err != nil {
		return nil, err
	}
	if declared["failover"] == "" {
		// Its default depends on the publisher, and holds only for a new subscription.
		delete(wanted, "failover")
	}
	if declared["streaming"] == "" && major >= parallelByDefaultSince {
		wanted["streaming"] = "parallel"
	}
	if declared["synchronous_commit"] == "" && p.input.Spec.PostgreSQL.Synchronous != nil {
		// The publisher forgets a change once it is confirmed. It must not be confirmed before a successor has it.
		wanted["synchronous_commit"] = "true"
	}
	return wanted, nil
}

// differingValues are the parameters that the subscription lacks, divided into its own and the [slotParameters].
func (p *pass) differingValues(found *subscription) (own, ofSlot values, err error) {
	wanted, err := p.wantedSubscriptionValues(found.Major)
	own = wanted.differingFrom(storedValues(subscriptionParameters, found.Columns))
	ofSlot = maps.Clone(own)
	maps.DeleteFunc(own, func(name, _ string) bool { return slices.Contains(slotParameters, name) })
	maps.DeleteFunc(ofSlot, func(name, _ string) bool { return !slices.Contains(slotParameters, name) })
	return own, ofSlot, err
}

// alterLocally applies what needs no publisher, so that a wrong address can be corrected.
func (p *pass) alterLocally(ctx context.Context, found *subscription, source publisher) error {
	differing, _, err := p.differingValues(found)
	if err != nil {
		return err
	}
	var statements []string
	if found.Columns["subconninfo"] != source.connInfo {
		statements = append(statements, p.alter("CONNECTION "+pgtext.Literal(source.connInfo)))
	}
	if len(differing) > 0 {
		statements = append(statements, p.alter("SET "+differing.clause()))
	}
	if len(statements) > 0 {
		// PostgreSQL starts another, which has yet to show that it works.
		found.Worker = nil
	}
	if !p.option("enabled") && (found.isEnabled() || !found.claimed.Paused) {
		statements = append(statements, p.pause(found)...)
	}
	return p.execute(ctx, statements...)
}

// pause returns the statements.
func (p *pass) pause(found *subscription) []string {
	found.claimed.Paused = true
	return []string{p.alter("DISABLE"), p.writeMark(found.claimed)}
}

func (p *pass) needsNoRemoteChange(found *subscription) bool {
	_, ofSlot, _ := p.differingValues(found)
	hasSlot := !found.claimed.SlotPending && found.slotName() == p.request.Subscription.Slot()
	return hasSlot && len(ofSlot) == 0 && p.hasWantedPublication(found)
}

// alterWithPublisher applies the rest, once the publisher is known to have the publication.
func (p *pass) alterWithPublisher(ctx context.Context, found *subscription, source publisher, published remote) error {
	if err := p.keepSlot(ctx, found, source, published); err != nil {
		return err
	}
	if !p.hasWantedPublication(found) {
		if found.isEnabled() {
			p.awaitPosition(ctx, source, published.Position)
		}
		name := pgtext.Identifier(p.request.Subscription.PublicationName)
		if err := p.execute(ctx, p.alter("SET PUBLICATION "+name+" WITH (refresh = false)")); err != nil {
			return err
		}
		found.Worker = nil
	}
	return p.alterSlotParameters(ctx, found, published)
}

// awaitPosition gives the worker a moment to read on. Before PostgreSQL 18, a publisher fails for good on a change that
// is older than the publication. The wait is short, because the edit may be the cure for a worker that is stuck.
func (p *pass) awaitPosition(ctx context.Context, source publisher, position uint64) {
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	for {
		now, err := source.read(ctx, "", p.request.Subscription.Slot())
		if err != nil || now.Slot == nil || now.Slot.Confirmed >= position || flow.Pause(ctx, pollInterval) != nil {
			return
		}
	}
}

func (p *pass) alterSlotParameters(ctx context.Context, found *subscription, published remote) error {
	_, differing, err := p.differingValues(found)
	if err != nil || len(differing) == 0 {
		return err
	}
	if differing["two_phase"] != "" && found.Major < alterTwoPhaseSince {
		return because(contract.LogicalCannotApply,
			"PostgreSQL %d cannot change spec.parameters.two_phase to %s. Set it back, or make the Subscription anew.",
			found.Major, differing["two_phase"])
	}
	if err := p.checkFailover(published); err != nil {
		return err
	}
	if found.isEnabled() {
		if err := p.execute(ctx, p.pause(found)...); err != nil {
			return err
		}
	}
	// PostgreSQL refuses until the worker has ended.
	set := p.alter("SET " + differing.clause())
	refusal := p.execute(ctx, set)
	for end := time.Now().Add(settleLimit); refusal != nil && time.Now().Before(end); refusal = p.execute(ctx, set) {
		if err := flow.Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
	if refusal == nil {
		return nil
	}
	// An edit that fails must not leave the subscription disabled.
	resumed := p.resume(ctx, found)
	if _, isExplained := asFinding(resumed); resumed != nil && !isExplained {
		return resumed
	}
	return because(contract.LogicalRefused, "PostgreSQL refuses to change %s in spec.parameters: %s.",
		strings.Join(slices.Sorted(maps.Keys(differing)), " and "), describe(refusal))
}

// wantsFailover is true by default wherever the publisher can keep the slot through a change of its primary.
func (p *pass) wantsFailover(published remote) bool {
	if declared, isDeclared := v1alpha1.ParseBoolean(p.request.Subscription.Parameters["failover"]); isDeclared {
		return declared
	}
	return published.canFailOver()
}

func (p *pass) checkFailover(published remote) error {
	if p.wantsFailover(published) && !published.canFailOver() {
		return because(contract.LogicalCannotApply,
			"spec.parameters.failover needs a publisher that is a primary of PostgreSQL %d or later. Remove it.",
			failoverSince)
	}
	return nil
}
