package election

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Node is one manager's part in the election. It lasts as long as the manager's process, and is for one goroutine.
type Node struct {
	// Name is the instance's, and Pod the UID of its Pod.
	Name, Pod, Address string

	// leaseVersion and lsn are the Lease's version and our position, as last seen.
	leaseVersion string
	lsn          uint64
	// signOfLife is when either of them last changed. Both change only while the holder lives.
	signOfLife time.Time
	// sawRenewal is set once the Lease has changed under our eyes. That voids any ballot of an earlier process.
	sawRenewal bool
	// votedAt is when we cast a ballot on the version that we last saw. It is zero if we have not.
	votedAt time.Time

	// holderPause is the last [View.HolderPause] of another instance, and holderPausedAt when that was seen.
	holderPause    string
	holderPausedAt time.Time
	// replaced is the record that our claim replaces, for as long as it could be put back. It may be nil.
	replaced *Record
	// term is nil unless we hold the Lease.
	term *term
}

// Decide is called after each read of the Lease, and at least once per [Timing.Renew].
func (n *Node) Decide(v View) Decision {
	v.Timing = v.Timing.OrDefault()
	v.Self.Ineligible = v.Self.Ineligible || v.Self.Hung || n.isHolderPaused(v)
	n.observe(v)
	n.observePause(v)
	if v.Self.AcceptsWrites || v.Self.IsDesignated() {
		n.replaced = nil
	}
	decision := n.decide(v)
	if n.term != nil {
		return decision
	}
	if v.Lease.System == v.Self.System {
		decision.Site = v.Lease.Site
	}
	if v.Self.Ineligible {
		decision.Write = nil
	}
	if !n.withholdsFailover(v) {
		decision.Due = n.failoverAt(v)
	}
	isWaiting := decision.Write == nil && (decision.Waiting != "" || v.Lease.isGivenUp())
	if isWaiting && n.sparesHolder(v) {
		decision.Waiting = n.holderPause
	}
	return decision
}

// observe looks for a sign of the holder's life.
func (n *Node) observe(v View) {
	isFirstLook := n.signOfLife.IsZero()
	if isFirstLook || v.Lease.Version != n.leaseVersion {
		n.leaseVersion = v.Lease.Version
		n.signOfLife = v.Now
		n.sawRenewal = !isFirstLook
		n.votedAt = time.Time{}
	}
	// The WAL of a replica cluster is not its holder's.
	hasNewWAL := v.Self.LSN > n.lsn && !v.Lease.IsDesignated
	if movedAt := cmp.Or(v.Self.MovedAt, v.Now); hasNewWAL && movedAt.After(n.signOfLife) {
		n.signOfLife = movedAt
	}
	if v.Self.LSN != 0 {
		n.lsn = v.Self.LSN
	}
}

// silence is how long the holder has shown no sign of life.
func (n *Node) silence(v View) time.Duration { return v.Now.Sub(n.signOfLife) }

func (n *Node) holderIsSilent(v View) bool { return n.silence(v) >= v.Lease.duration() }

// failoverAt is when a standby begins to replace the holder, unless that shows another sign of life.
func (n *Node) failoverAt(v View) time.Time {
	expiry := n.signOfLife.Add(v.Lease.duration())
	if v.Lease.isGivenUp() {
		return expiry
	}
	return expiry.Add(v.FailoverDelay)
}

func (n *Node) hasVoted() bool { return !n.votedAt.IsZero() }

// decide returns an empty decision to wait.
func (n *Node) decide(v View) Decision {
	if n.term != nil {
		isReplaced := v.Lease.exists() && !n.isHolderOf(v.Lease)
		makesWay := v.Self.Hung && (len(n.PossibleSuccessors()) > 0 || n.replaced != nil)
		if n.Expired(v.Now) || isReplaced || makesWay {
			n.term = nil
			return Decision{}
		}
		return n.term.lead(v)
	}
	lease := v.Lease
	isOtherDatabase := lease.System != v.Self.System
	switch {
	case !lease.exists(), isOtherDatabase && n.holderIsSilent(v):
		return n.electWithoutLease(v)
	case isOtherDatabase:
		return Decision{Waiting: "the Lease is about another database"}
	case n.isHolderOf(lease) && v.Self.Hung && n.replaced != nil:
		// Our roster is empty, so nobody could succeed us.
		record := *n.replaced
		// A demotion that we have written stands.
		record.Site = lease.Site
		return Decision{HandBack: &record}
	case lease.Holder == n.Name:
		return n.takeLeaseBack(v)
	case n.maySucceed(v):
		return n.electSuccessor(v)
	case n.mayFollow(v):
		return n.follow(v)
	case n.holderIsSilent(v) && slices.Contains(lease.Roster, n.Name):
		return Decision{Waiting: fmt.Sprintf("the primary %s is silent, and spec.failoverDelay gives it %s more",
			lease.Holder, v.FailoverDelay)}
	case n.holderIsSilent(v):
		return Decision{Waiting: fmt.Sprintf("the primary %s is silent, and this instance had not caught up with it; "+
			"bring it or another replica back", lease.Holder)}
	}
	return Decision{}
}

// isHolderOf is false of a Lease that has been given up.
func (n *Node) isHolderOf(lease Lease) bool {
	return lease.Holder == n.Name && lease.Pod == n.Pod && !lease.isGivenUp()
}

// maySucceed is true for a standby on the roster, once the holder has gone. One that has voted stays in the election
// until the Lease changes, because others may count its ballot.
func (n *Node) maySucceed(v View) bool {
	lease := v.Lease
	if !slices.Contains(lease.Roster, n.Name) {
		return false
	}
	isOpenToUs := lease.isGivenUp() && (lease.Successor == "" || lease.Successor == n.Name)
	isOverdue := !n.withholdsFailover(v) && !v.Now.Before(n.failoverAt(v))
	return isOverdue || n.hasVoted() || isOpenToUs
}

// mayFollow is true if the holder has been promoted and is alive, and no ballot of ours can still be counted.
func (n *Node) mayFollow(v View) bool {
	holderServes := v.Lease.Timeline != 0 && !v.Lease.isGivenUp() && !n.holderIsSilent(v)
	return holderServes && n.sawRenewal && !n.hasVoted()
}

// follow lets a leaving standby go once the others are enough. It stops receiving first, and then
// looks again: a holder that has yet to hear of its leave may have begun to count on it.
func (n *Node) follow(v View) Decision {
	lease := v.Lease
	quorumNeedsUs := !lease.IsDesignated && len(lease.confirmers()) < max(lease.Quorum, v.Quorum)
	isNeeded := slices.Contains(lease.Roster, n.Name) || quorumNeedsUs
	switch {
	case !slices.Contains(v.Leaving, n.Name) || isNeeded:
		return Decision{Order: Order{Role: Follow, Address: lease.Address, Timeline: lease.Timeline}}
	case v.Self.PositionIsFinal:
		return Decision{Order: Order{Role: Retire, Address: lease.Address, Timeline: lease.Timeline}}
	}
	return Decision{Order: Order{Role: Detach}}
}

// takeLeaseBack is for a Lease that still has our name, as after a restart.
func (n *Node) takeLeaseBack(v View) Decision {
	record := v.Lease.Record
	if record.Timeline != 0 && !v.Self.WasPrimary && !record.Site.Follows {
		return Decision{Waiting: "the Lease names this instance as the primary, but its volume holds a standby; " +
			"if no replica takes over, delete the Lease"}
	}
	if !n.hasFirstRight(v) && !n.holderIsSilent(v) {
		return Decision{}
	}
	record.Pod = n.Pod
	record.Address = n.Address
	record.Site = nextSite(record, v)
	record.Final = 0
	record.Successor = ""
	return Decision{Write: &record}
}

// hasFirstRight reports whether a Lease with our name can be taken before it expires.
func (n *Node) hasFirstRight(v View) bool {
	lease := v.Lease
	if !lease.isGivenUp() {
		// A namesake in another Pod may still be alive.
		return lease.Pod == n.Pod
	}
	return lease.Successor == n.Name || len(lease.Roster) == 0 || n.silence(v) >= handoverWait
}
