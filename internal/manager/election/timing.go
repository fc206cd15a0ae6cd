package election

import (
	"cmp"
	"time"
)

// Timing is that of a Lease. The holder writes it into the [Record], and the standbys go by what they read there. So
// it can change at any time, although each manager hears of a new spec at another moment.
type Timing struct {
	// Renew is how often the holder writes the Lease.
	Renew time.Duration `json:"renew"`
	// Fence is how long a holder that cannot renew goes on. It is shorter than Duration by enough for
	// clocks that run at different speeds, and for PostgreSQL to end.
	Fence time.Duration `json:"fence"`
	// Duration is how long the others wait for a holder that has gone silent.
	Duration time.Duration `json:"duration"`
}

// DefaultTiming is the only one that the managers of release 0.1.0 know.
var DefaultTiming = Timing{Renew: 2 * time.Second, Fence: 8 * time.Second, Duration: 12 * time.Second}

// OrDefault is for a timing that may not be stated.
func (t Timing) OrDefault() Timing { return cmp.Or(t, DefaultTiming) }

// HangLimit is how long a volume may take for one write before it counts as hung. A short Lease does not shorten it,
// because a disk that is merely slow must cause no failover.
func (t Timing) HangLimit() time.Duration { return max(20*time.Second, t.Duration) }

// absenceLimit is how long a standby that does not stream stays on the roster. It is longer than HangLimit, so that a
// primary whose hung volume has ended all streams still has successors.
func (t Timing) absenceLimit() time.Duration { return t.HangLimit() + 10*time.Second }

const (
	// stragglerWait is how long a candidate waits for the ballots that it could do without.
	stragglerWait = 3 * time.Second
	// winnerWait is how long a candidate leaves the Lease to a better one, which may have died after it voted.
	winnerWait = 12 * time.Second
	// replayWait is how long a standby that has WAL to replay leaves a Lease that was given up to the others.
	replayWait = time.Second
	// handoverWait is how long a holder that has shut down leaves the Lease to the standbys.
	handoverWait = 5 * time.Second
)
