package contract

import "slices"

// LogicalSlotReport is what an instance says about logical replication slots. Temporary slots are left out, since they
// end with their session.
type LogicalSlotReport struct {
	// Failover are the primary's slots that the replicas are to copy.
	Failover []string `json:"failover,omitempty"`
	// Unmarked are the primary's slots that lack PostgreSQL's failover option, and so are not copied.
	Unmarked []string `json:"unmarked,omitempty"`
	// Invalidated are the primary's slots that PostgreSQL has given up. No consumer can read them any more.
	Invalidated []string `json:"invalidated,omitempty"`
	// WaitsFor are the physical slots that must have a change before the primary's consumers get it.
	WaitsFor []string `json:"waitsFor,omitempty"`
	// HeldUpBy are those of WaitsFor that no replica is using.
	HeldUpBy []string `json:"heldUpBy,omitempty"`

	// Copies are the slots that a replica would have if it were promoted now.
	Copies []string `json:"copies,omitempty"`
	// Own are the slots that were made on a replica itself. It cannot copy one of the same name.
	Own []string `json:"own,omitempty"`

	// Obstacle says why no slot is copied at all, such as the version of PostgreSQL.
	Obstacle string `json:"obstacle,omitempty"`
}

// Usable lists, sorted, the primary's slots that a consumer can read.
func (r LogicalSlotReport) Usable() []string {
	return slices.Sorted(slices.Values(slices.Concat(r.Failover, r.Unmarked)))
}

// MissingFrom returns the primary's usable slots that are not among a replica's copies.
func (r LogicalSlotReport) MissingFrom(copies []string) []string {
	return slices.DeleteFunc(r.Usable(), func(slot string) bool { return slices.Contains(copies, slot) })
}

// LogicalSlotWaitMinutes is how long a switchover waits for its successor to copy the slots.
const LogicalSlotWaitMinutes = 5
