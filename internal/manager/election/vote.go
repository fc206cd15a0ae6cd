package election

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// electSuccessor is a failover, or the second half of a switchover: the holder is silent, or has given the Lease up.
func (n *Node) electSuccessor(v View) Decision {
	lease := v.Lease
	if n.mayTakeOverWithoutVote(v) {
		return Decision{Write: n.claim(v)}
	}
	if (v.Self.Ineligible || v.Self.WasPrimary) && lease.Quorum > 0 {
		// Data that is out of service has no position, and that of a claim which was undone has none that compares.
		// Either may be the only copy of a commit, so it counts as missing.
		return Decision{Order: Order{Role: Detach}}
	}
	decision := n.vote(v)
	if decision.Ballot == nil || !n.holderIsSilent(v) {
		return decision
	}
	if v.IsStaged && slices.Contains(v.Members, lease.Holder) {
		decision.Waiting = fmt.Sprintf("the last commits may be on the primary %s alone; "+
			"bring it back, or delete its PVCs to do without them", lease.Holder)
		return decision
	}
	votes := n.count(v, *decision.Ballot, lease.Roster, compareOnOneTimeline)
	if v.Now.Sub(n.votedAt) < votes.patience() {
		return decision
	}
	// Each acknowledged commit is on Quorum confirmers. If so many may have more than we do, we may lack one.
	mayHaveMore := intersection(union(votes.missing, votes.ahead), lease.confirmers())
	if lease.Quorum > 0 && len(mayHaveMore) >= lease.Quorum {
		others := strings.Join(mayHaveMore, " and ")
		decision.Waiting = fmt.Sprintf(
			"the last commits may be on %s alone, or on the primary %s; bring one of them back", others, lease.Holder)
		return decision
	}
	decision.Write = n.claim(v)
	return decision
}

// mayTakeOverWithoutVote is true for a standby that has the final checkpoint of a holder that has shut down.
func (n *Node) mayTakeOverWithoutVote(v View) bool {
	lease := v.Lease
	hasAllWAL := lease.isGivenUp() && v.Self.LSN > lease.Final && !v.Self.WasPrimary
	if !hasAllWAL || slices.Contains(v.Leaving, n.Name) {
		return false
	}
	anotherMayServeSooner := v.Self.Replayed <= lease.Final && lease.Successor == "" && len(lease.Roster) > 1
	return !anotherMayServeSooner || n.silence(v) >= replayWait
}

// electWithoutLease chooses a Cluster's first primary, or one after the Lease was deleted.
// Any member might have the newest data, so all must vote.
func (n *Node) electWithoutLease(v View) Decision {
	decision := n.vote(v)
	if decision.Ballot == nil || !slices.Contains(v.Members, n.Name) {
		return decision
	}
	votes := n.count(v, *decision.Ballot, v.Members, compareAcrossTimelines)
	if len(votes.missing) > 0 {
		others := strings.Join(votes.missing, " or ")
		decision.Waiting = fmt.Sprintf("there is no Lease, and %s may have newer data; let every instance run", others)
	} else if !votes.anotherWins() {
		v.Lease = Lease{}
		decision.Write = n.claim(v)
		decision.Write.Site = siteWithoutLease(v)
	}
	return decision
}

// vote orders the standby to stop receiving. Once its position is final, the decision has a ballot.
func (n *Node) vote(v View) Decision {
	decision := Decision{Order: Order{Role: Detach}}
	if !v.Self.PositionIsFinal {
		return decision
	}
	if !n.hasVoted() {
		n.votedAt = v.Now
	}
	decision.Ballot = &Ballot{
		Version:    v.Lease.Version,
		Timeline:   v.Self.Timeline,
		LSN:        v.Self.LSN,
		WasPrimary: v.Self.WasPrimary,
		Replayed:   v.Self.Replayed,
		Site:       v.Site,
	}
	return decision
}

// claim is the record that makes us the holder. Its roster is empty until standbys have caught up with us.
func (n *Node) claim(v View) *Record {
	n.replaced = nil
	// After a failover with a quorum, the others could not do without us anyway.
	if lease := v.Lease; slices.Contains(lease.Roster, n.Name) && (lease.isGivenUp() || lease.Quorum == 0) {
		n.replaced = &lease.Record
	}
	record := &Record{
		Holder:  n.Name,
		Pod:     n.Pod,
		Address: n.Address,
		System:  v.Self.System,
		Quorum:  v.Quorum,
		Timing:  v.Timing,
		Site:    nextSite(v.Lease.Record, v),
	}
	n.passOnRoster(v.Lease.Record, record)
	return record
}

// tally names the other voters that stand in our way.
type tally struct {
	// missing have not voted on this version of the Lease.
	missing []string
	// ahead have more WAL than we do.
	ahead []string
	// preferred have as much, and win the tie.
	preferred []string
}

func (n *Node) count(v View, own Ballot, voters []string, compare func(a, b Ballot) int) (votes tally) {
	for _, name := range voters {
		if name == n.Name {
			continue
		}
		ballot, cast := v.Ballots[name]
		switch {
		case !cast || ballot.Version != own.Version:
			votes.missing = append(votes.missing, name)
		case compare(ballot, own) > 0:
			votes.ahead = append(votes.ahead, name)
		case compare(ballot, own) == 0 && n.losesTie(own, name, ballot):
			votes.preferred = append(votes.preferred, name)
		}
	}
	return votes
}

// losesTie prefers the one that has replayed more, and then the name that sorts first.
func (n *Node) losesTie(own Ballot, otherName string, other Ballot) bool {
	// The replay counts only if both state it. Otherwise each could wait for the other.
	bothStateReplay := own.Replayed != 0 && other.Replayed != 0
	if bothStateReplay && own.Replayed != other.Replayed {
		return other.Replayed > own.Replayed
	}
	return otherName < n.Name
}

func (t tally) anotherWins() bool { return len(t.ahead)+len(t.preferred) > 0 }

// patience is how long after our own vote we leave the Lease to the others.
func (t tally) patience() time.Duration {
	switch {
	case t.anotherWins():
		return winnerWait
	case len(t.missing) > 0:
		return stragglerWait
	}
	return 0
}

// compareOnOneTimeline is for a roster. That is on one timeline, even where replay has yet to reach it.
func compareOnOneTimeline(a, b Ballot) int { return cmp.Compare(a.LSN, b.LSN) }

// compareAcrossTimelines puts a timeline's primary ahead of its standbys: its control file understates its WAL.
func compareAcrossTimelines(a, b Ballot) int {
	switch {
	case a.Timeline != b.Timeline:
		return cmp.Compare(a.Timeline, b.Timeline)
	case a.WasPrimary && !b.WasPrimary:
		return 1
	case b.WasPrimary && !a.WasPrimary:
		return -1
	}
	return cmp.Compare(a.LSN, b.LSN)
}
