package instance

import (
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// goal is what one tick of the supervisor works towards: the election's order, and the hooks' input.
type goal struct {
	order  *order
	duties election.Duties
	// input is replaced and never changed, because chores that still run may be reading it.
	input *postgres.Input
	// rescuer is the replica that is to take over because this node's kubelet is dead, or "".
	rescuer string
}

// holdsLease is the right to accept writes. Whether the server does is another fact: [election.Facts.AcceptsWrites].
func (g goal) holdsLease() bool { return g.order.Role == election.Lead }

// follows is true in a replica cluster, by the Lease. The holder then accepts no writes.
func (g goal) follows() bool { return g.duties.Site.Follows }

// sitePlan is zero while this manager's plan is older than the Lease.
func (g goal) sitePlan() contract.SitePlan {
	if g.input.Plan.Site.Epoch < g.duties.Site.Epoch {
		return contract.SitePlan{}
	}
	return g.input.Plan.Site
}

// awaitsDemotion is true for the moment in which the plan has one, or the promotion after one, and the Lease does not.
func (g goal) awaitsDemotion() bool {
	plan := g.input.Plan.Site
	return (plan.Follow || plan.IsPromoting()) && plan.Epoch > g.duties.Site.Epoch && !g.follows()
}

func (g goal) asksForPromotion() bool {
	plan := g.sitePlan()
	return g.follows() && !plan.Follow && plan.Epoch > g.duties.Site.Epoch
}

// delaysReplay is also true in an election without a Lease.
func (g goal) delaysReplay() bool {
	plan := g.input.Plan.Site
	return plan.MinApplyDelay > 0 && (g.follows() || plan.Epoch > g.duties.Site.Epoch)
}

// switchover is the plan's, unless that instance needs a rescuer.
func (g goal) switchover(instance string) contract.Switchover {
	wanted := g.input.Plan.Switchover
	if g.rescuer != "" {
		wanted.From = instance
		wanted.To = g.rescuer
	}
	return wanted
}

func (g goal) spec() *v1alpha1.ClusterSpec { return &g.input.Spec }

func (g goal) hasArchive() bool { return g.spec().Backup.BarmanObjectStore != nil }

func (g goal) synchronous() replication.Synchronous {
	return replication.Synchronous{Setting: g.spec().PostgreSQL.Synchronous, Duties: g.duties}
}

// leaseTiming is what the input asks of a Lease that this instance writes.
func leaseTiming(input *postgres.Input) election.Timing {
	if input.Plan.DefaultTiming {
		return election.DefaultTiming
	}
	lease := input.Spec.PrimaryLease
	return election.Timing{Renew: lease.RetryPeriod(), Fence: lease.RenewDeadline(), Duration: lease.Duration()}
}

// nearby lists the members that are not known to be in another zone than an instance, if the spec cares about that.
func nearby(input *postgres.Input, instance string) []string {
	if len(input.Spec.PostgreSQL.ZoneLabels()) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(input.Plan.Members), func(member string) bool {
		return contract.AreApart(input.Plan.Zones[instance], input.Plan.Zones[member])
	})
}

// leader is the primary that the order names, as the instance with that layout reaches it.
func (g goal) leader(layout postgres.Layout) postgres.Primary {
	return postgres.Primary{Layout: layout, Address: g.order.Address, Timeline: g.order.Timeline}
}
