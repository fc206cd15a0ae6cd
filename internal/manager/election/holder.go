package election

import "time"

// How long a node holds the Lease. The manager reports each write, and stops the primary at [Node.Deadline].

// Sending must be called before a [Decision.Write] is sent. Even a write that seems to fail may arrive, and then its
// roster and its timing count, from no earlier than now.
func (n *Node) Sending(record Record, now time.Time) {
	if n.term == nil {
		return
	}
	fence := record.Timing.OrDefault().Fence
	hadNoDeadline := len(n.PossibleSuccessors()) == 0
	if hadNoDeadline || now.Add(fence).Before(n.term.deadline) {
		n.term.deadline = now.Add(fence)
	}
	n.term.shortestFence = min(n.term.shortestFence, fence)
	n.term.maybeOnRoster = union(n.term.maybeOnRoster, record.Roster)
}

// Wrote reports a write that succeeded, and when it was sent. The first one begins a term.
func (n *Node) Wrote(record Record, sent time.Time) {
	if n.term == nil {
		n.term = &term{lastStreamed: map[string]time.Time{}}
	}
	n.term.record = record
	n.term.renewedAt = sent
	// No earlier write can arrive any more.
	n.term.maybeOnRoster = nil
	n.term.shortestFence = record.Timing.OrDefault().Fence
	n.term.provedAliveAt(sent)
}

// provedAliveAt puts the deadline off, for a sign of life that every possible successor is sure to go by.
func (t *term) provedAliveAt(sign time.Time) {
	if deadline := sign.Add(t.shortestFence); deadline.After(t.deadline) {
		t.deadline = deadline
	}
}

// PossibleSuccessors are the standbys that are on the roster, or may be. It is empty unless the node holds the Lease.
func (n *Node) PossibleSuccessors() []string {
	if n.term == nil {
		return nil
	}
	return union(n.term.record.Roster, n.term.maybeOnRoster)
}

// SuccessorsReceived reports that all possible successors have received WAL that was written after the given time.
// None of them tries to take over for [Timing.Duration] from then, so the primary can go on without the API server.
func (n *Node) SuccessorsReceived(written time.Time) {
	if n.term != nil {
		n.term.provedAliveAt(written)
	}
}

// NeedsHeartbeat reports whether the deadline draws near, because a renewal is late.
func (n *Node) NeedsHeartbeat(now time.Time) bool {
	deadline, ok := n.Deadline()
	if !ok {
		return false
	}
	lastSign := deadline.Add(-n.term.shortestFence)
	return now.Sub(lastSign) > n.term.record.Timing.OrDefault().Renew*5/4
}

// Deadline is when the primary must stop, unless [Node.Wrote] or [Node.SuccessorsReceived] puts that off.
// ok is false if nobody could succeed it.
func (n *Node) Deadline() (deadline time.Time, ok bool) {
	if len(n.PossibleSuccessors()) == 0 {
		return time.Time{}, false
	}
	return n.term.deadline, true
}

// Expired reports whether the deadline has passed.
func (n *Node) Expired(now time.Time) bool {
	deadline, ok := n.Deadline()
	return ok && !now.Before(deadline)
}

// HoldsLease reports whether the node may call itself the primary.
func (n *Node) HoldsLease(now time.Time) bool { return n.term != nil && !n.Expired(now) }

// Resign ends the term of a primary that has shut down in good order, and returns the record that gives the Lease up.
// That is nil if the node does not hold the Lease.
func (n *Node) Resign(lease Lease, final uint64, successor string) *Record {
	n.term = nil
	if !n.isHolderOf(lease) {
		return nil
	}
	lease.Final = final
	lease.Successor = successor
	return &lease.Record
}
