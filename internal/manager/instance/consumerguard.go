package instance

import (
	"maps"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/election"
)

// guardReloadWait is the time for the consumers' WAL senders to take up a new list.
const guardReloadWait = 200 * time.Millisecond

// consumerGuard keeps logical consumers behind every replica that may be promoted. A consumer that was ahead would
// resume beyond the end of the new primary's WAL, and skip what that writes first.
//
// PostgreSQL holds a change back until the replicas in synchronized_standby_slots have it. The guard makes that list,
// in step with the roster:
//
//  1. A replica that streams is listed.
//  2. It may join the roster only once it has all that consumers can have got before then.
//  3. It stays listed until it has left the roster. So one that is down holds consumers up only until then.
//
// It does no I/O, and lasts for one term of a primary.
type consumerGuard struct {
	// linger keeps a replica listed after it last streamed, because a write of the Lease that puts it on the roster
	// may still be under way. It must be longer than a primary can go on without learning what became of that write.
	linger time.Duration
	listed map[string]*listedReplica
}

type listedReplica struct {
	listedAt, streamedAt time.Time
	// mustReach is the primary's position once the listing was in force, or 0 before that.
	mustReach uint64
}

// list returns the replicas that consumers are to wait for. Those that stream are the keys of senders.
func (g *consumerGuard) list(
	now time.Time, plan contract.Plan, roster []string, senders map[string]walSender,
) []string {
	if g.listed == nil {
		g.listed = map[string]*listedReplica{}
	}
	for _, name := range slices.Concat(roster, plan.Members) {
		_, streams := senders[name]
		if g.listed[name] == nil && (streams || slices.Contains(roster, name)) {
			g.listed[name] = &listedReplica{listedAt: now}
		}
		if streams {
			g.listed[name].streamedAt = now
		}
	}
	for name, replica := range g.listed {
		_, streams := senders[name]
		isMember := slices.Contains(plan.Members, name)
		mayLinger := !slices.Contains(plan.Retiring, name) && now.Sub(replica.streamedAt) < g.linger
		mayJoinRoster := isMember && (streams || mayLinger)
		if !mayJoinRoster && !slices.Contains(roster, name) {
			delete(g.listed, name)
		}
	}
	return slices.Sorted(maps.Keys(g.listed))
}

// hideLaggards takes the replicas that must not join the roster yet out of the facts that the election makes it from.
func (g *consumerGuard) hideLaggards(now time.Time, roster []string, facts *election.Facts) {
	for _, replica := range g.listed {
		if replica.mustReach == 0 && now.Sub(replica.listedAt) >= guardReloadWait {
			replica.mustReach = facts.LSN
		}
	}
	maps.DeleteFunc(facts.Streaming, func(name string, flushed uint64) bool {
		replica := g.listed[name]
		isAheadOfConsumers := replica != nil && replica.mustReach != 0 && flushed >= replica.mustReach
		return !isAheadOfConsumers && !slices.Contains(roster, name)
	})
}
