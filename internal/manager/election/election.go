// Package election decides which instance of a Cluster is its primary. It does no I/O: a manager
// shows a [Node] what it sees, and carries out the [Decision].
//
// One [Record] in a Lease settles everything. Every write of it names the version that it replaces, so of two
// managers that try at once, one fails. The holder is the instance that the record names. A position, or LSN, is
// a place in the write-ahead log (WAL). A standby is what the manual calls a replica.
//
// While all is well (term.go), the holder renews the Lease and keeps its roster: the standbys that have caught up
// with it. Only they may succeed it. All of them are on one timeline, so their positions can be compared.
//
// A failover (holder.go, vote.go) goes like this:
//
//  1. The holder gives no more signs of life. A sign is a renewal of the Lease, or new WAL.
//  2. The holder stops its server once [Timing.Fence] has passed since the last sign that is sure to count for
//     the whole roster. It also stops, and renews no more, if one of its volumes hangs.
//  3. Each standby waits for longer, [Timing.Duration]. Then it stops receiving, and states its final position in a
//     [Ballot].
//  4. The furthest writes the Lease. Among equals, the one that has replayed the most can serve soonest, and wins.
//
// With synchronous replication, every acknowledged commit is on a certain number of standbys: the quorum. A standby
// then takes over only if fewer than that many others have cast no ballot or are ahead of it, so no commit can be on
// those alone. That also leaves too few standbys for the old primary to get another commit confirmed. Standbys outside
// the Cluster take no part: the quorum is what a commit needs beyond all that they could confirm.
//
// A holder that shuts down gives the Lease up, and states the position of its last checkpoint. A standby that has
// received that checkpoint takes over without a vote. Without a Lease, all members state their positions, and the
// newest data wins.
//
// The holder of a replica cluster accepts no writes: see site.go.
package election

import (
	"slices"
	"time"
)

// Record is the content of the Lease. Managers of different releases share it.
type Record struct {
	// Holder is an instance, and Pod the UID of the Pod that it runs in.
	Holder  string `json:"holder"`
	Pod     string `json:"pod"`
	Address string `json:"address"`
	// System is PostgreSQL's system identifier, which all copies of one database share.
	System string `json:"system"`
	// Timeline is 0 until the holder has been promoted.
	Timeline uint64 `json:"timeline,omitempty"`
	// Roster lists the standbys that may succeed the holder.
	Roster []string `json:"roster,omitempty"`
	// Quorum says that every acknowledged commit is on at least this many standbys of the roster.
	Quorum int `json:"quorum,omitempty"`
	// Asynchronous lists those of the roster that need not be counted for that. An election can do without them.
	Asynchronous []string `json:"asynchronous,omitempty"`
	// Timing is the holder's. It is empty from a manager that knows only the default.
	Timing Timing `json:"timing,omitzero"`
	// Final is set once the holder has shut down. It is the position of its last checkpoint.
	Final uint64 `json:"final,omitempty"`
	// Successor, which may be the holder, then has the first right to the Lease.
	Successor string `json:"successor,omitempty"`
	// Site is zero for a Cluster that has never been a replica cluster.
	Site Site `json:"site,omitzero"`
	// IsDesignated is set once no instance of a replica cluster accepts writes any more.
	IsDesignated bool `json:"designated,omitempty"`
}

// confirmers are the standbys of which Quorum have every acknowledged commit.
func (r Record) confirmers() []string { return without(r.Roster, r.Asynchronous) }

// Lease is a record as it was read. Its version is empty if there is no Lease.
type Lease struct {
	Record
	Version string
}

func (l Lease) exists() bool { return l.Version != "" }

// isGivenUp is true once the holder has shut down in good order.
func (l Lease) isGivenUp() bool { return l.Final != 0 }

// duration is how long the holder may be silent. A Lease that was given up lasts no less than by default, so that its
// holder has the time to take it back before a standby does that lacks the last WAL.
func (l Lease) duration() time.Duration {
	if l.isGivenUp() {
		return max(l.Timing.Duration, DefaultTiming.Duration)
	}
	return l.Timing.OrDefault().Duration
}

// Ballot is a position that no longer moves for as long as the Lease has that version.
type Ballot struct {
	Version    string `json:"version"`
	Timeline   uint64 `json:"timeline"`
	LSN        uint64 `json:"lsn"`
	WasPrimary bool   `json:"wasPrimary,omitempty"`
	// Replayed may still move. It only breaks a tie, and is 0 from a manager that does not state it.
	Replayed uint64 `json:"replayed,omitempty"`
	// Site is the voter's plan. It counts only while there is no Lease.
	Site SiteWish `json:"site,omitzero"`
}

// Facts are what a manager knows of its own data.
type Facts struct {
	// System is as in a [Record].
	System string
	// WasPrimary is set for data that is not a standby's, whether or not the server runs.
	WasPrimary bool
	// AcceptsWrites is set for a running primary. The holder lacks it while it starts, or is being promoted.
	AcceptsWrites bool
	// Designation is zero unless it runs as the designated primary of a replica cluster.
	Designation Designation
	// Timeline and LSN are its position.
	Timeline, LSN uint64
	// MovedAt is when LSN was first seen to have its value. Zero stands for now.
	MovedAt time.Time
	// Replayed is how far a standby has applied its WAL.
	Replayed uint64
	// PositionIsFinal is set while the position cannot move: nothing is received or written.
	PositionIsFinal bool
	// Ineligible is set for an instance that must not take the Lease: it has diverged or retired, or its Pod stops.
	Ineligible bool
	// Hung is set while a volume takes no writes. Such an instance is ineligible too.
	Hung bool
	// Streaming holds the position that each streaming standby has flushed.
	Streaming map[string]uint64
	// StreamsByName counts the streams that may confirm commits, by their name in lower case. It includes those to
	// standbys outside the Cluster, and is empty if the spec names none. The election does not use it.
	StreamsByName map[string]int
	// Sync is the setting in force.
	Sync Sync
}

// StreamingAmong returns those of the standbys that stream from this primary.
func (f Facts) StreamingAmong(standbys []string) []string {
	return slices.DeleteFunc(slices.Clone(standbys), func(name string) bool { return f.Streaming[name] == 0 })
}

// Sync is the standbys that a commit waits for, and how many of them.
type Sync struct {
	Names  []string
	Number int
}

// Equal reports whether two settings are the same.
func (s Sync) Equal(other Sync) bool {
	return s.Number == other.Number && slices.Equal(s.Names, other.Names)
}

// View is all that a decision rests on.
type View struct {
	Now   time.Time
	Lease Lease
	Self  Facts
	// Members are the instances that have data, and Leaving those of them that are being given up.
	// The hooks' plan calls the latter Retiring.
	Members, Leaving []string
	// Quorum is how many standbys must have a commit before it is acknowledged.
	Quorum int
	// PreferredQuorum takes the place of a Quorum of 0, but falls to the number of standbys that are there.
	PreferredQuorum int
	// MaxConfirmers, unless it is 0, is how many standbys may count for a quorum at a time.
	MaxConfirmers int
	// Nearby are the members that must not count for that, because they may share this instance's zone.
	Nearby []string
	// Timing is what the spec asks for, and FailoverDelay how much longer it has standbys wait for a silent holder.
	Timing        Timing
	FailoverDelay time.Duration
	// IsStaged is set while no client waits for a primary, so that nothing is worth the loss of a commit.
	IsStaged bool
	// Site is what this manager's plan asks for.
	Site SiteWish
	// HolderPause says how the user has stopped the holder, or is "". No other instance takes the Lease meanwhile.
	HolderPause string
	// Ballots are the other members'. They are needed only while [Decision.Ballot] is set.
	Ballots map[string]Ballot
}

// Role is what a manager is to do with its server.
type Role string

// Under any role but Lead, it must not accept writes.
const (
	// Wait leaves a standby as it is.
	Wait Role = ""
	// Lead runs the primary, or the designated primary if [Duties.Site] says so.
	Lead Role = "lead"
	// Follow streams from the primary.
	Follow Role = "follow"
	// Detach runs a standby that receives nothing.
	Detach Role = "detach"
	// Retire stops the server for good.
	Retire Role = "retire"
)

// Order is a role, with the primary's address and timeline if that is Follow or Retire.
type Order struct {
	Role     Role
	Address  string
	Timeline uint64
}

// Duties are what a primary is told beside its role. Other instances are told only the Site.
type Duties struct {
	// Site is the Lease's. It is zero in a decision that was made without one.
	Site Site
	// Sync is the setting that a quorum needs.
	Sync Sync
	// Roster is the Lease's.
	Roster []string
	// Nearby are those of the roster that may share the primary's zone.
	Nearby []string
}

// Decision is what to do next.
type Decision struct {
	Order Order
	Duties
	// Ballot is to be published.
	Ballot *Ballot
	// Write is to replace the Lease's record, if its version is still the one that was read.
	Write *Record
	// HandBack is like Write, but begins no term. It undoes the claim of a standby that hangs in its promotion.
	HandBack *Record
	// Waiting says what keeps the Cluster without a primary.
	Waiting string
	// Due is when the Lease is to be renewed, or runs out. The next decision should be made no later.
	Due time.Time
}
