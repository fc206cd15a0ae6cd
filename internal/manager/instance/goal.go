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
