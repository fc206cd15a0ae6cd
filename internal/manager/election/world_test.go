package election_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/statehook/statehook/internal/manager/election"
)

// rules say what a history may do.
type rules struct {
	instances, quorum int
	freezes           bool
	// drift is how much faster or slower than true time a clock may run.
	drift float64
	// hasty primaries acknowledge without their standbys.
	hasty bool
	// leases are the durations, in seconds, among which the spec's changes.
	leases []int
	// zones lets instances come to share a zone.
	zones bool
	// maxConfirmers is as in a view, but never less than the quorum.
	maxConfirmers int
	// oldManagers is how many instances run release 0.1.0.
	oldManagers int
	// sites lets the Cluster be demoted and promoted.
	sites bool
}

// world is a Cluster and its API server, in simulated time.
type world struct {
	rules
	random *rand.Rand
	now    time.Duration
	events []event

	machines []*machine
	lease    election.Lease
	writes   int
	ballots  map[string]election.Ballot
	// loss is the chance that a message is lost, and delay the longest that one takes.
	loss  float64
	delay time.Duration
	idle  bool

	// newest is the machine that was last promoted, and records counts the WAL records ever written.
	newest     *machine
	records    int
	promotions int
	// wish is the hooks' newest, and sitePromotions counts those that the Lease has granted.
	wish           election.SiteWish
	sitePromotions int
	// pause is that of every manager's view.
	pause string
	// acked is the WAL up to the last acknowledged commit.
	acked     []int
	violation error
}

type event struct {
	at time.Duration
	do func()
}

func newWorld(seed uint64, r rules) *world {
	w := &world{
		rules:   r,
		random:  rand.New(rand.NewPCG(seed, 0)),
		ballots: map[string]election.Ballot{},
		delay:   20 * time.Millisecond,
	}
	for serial := range r.instances {
		m := &machine{
			world:        w,
			name:         fmt.Sprint("pg-", serial+1),
			rate:         1 + r.drift*float64(w.random.IntN(3)-1),
			epoch:        time.Unix(w.random.Int64N(1e9), 0),
			wantedQuorum: r.quorum,
			isOld:        serial >= r.instances-r.oldManagers,
		}
		m.wal, m.timeline, m.wasPrimary = []int{0}, 1, serial == 0
		w.machines = append(w.machines, m)
	}
	for _, m := range w.machines {
		m.boot(true)
	}
	return w
}

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(limit)))
}

func (w *world) chance(of float64) bool { return w.random.Float64() < of }

func (w *world) schedule(delay time.Duration, do func()) {
	at := w.now + delay
	i, _ := slices.BinarySearchFunc(w.events, at, func(e event, at time.Duration) int {
		return cmp.Or(cmp.Compare(e.at, at), -1)
	})
	w.events = slices.Insert(w.events, i, event{at, do})
}

func (w *world) run(span time.Duration) {
	end := w.now + span
	for w.violation == nil && len(w.events) > 0 && w.events[0].at <= end {
		next := w.events[0]
		w.events, w.now = w.events[1:], next.at
		next.do()
	}
	w.now = end
}

func (w *world) require(holds bool, format string, args ...any) {
	if !holds && w.violation == nil {
		w.violation = fmt.Errorf("at %v: %s", w.now, fmt.Sprintf(format, args...))
	}
}

func (w *world) machine(name string) *machine {
	return w.machines[slices.IndexFunc(w.machines, func(m *machine) bool { return m.name == name })]
}

func (w *world) members() (names []string) {
	for _, m := range w.machines {
		if !m.retired {
			names = append(names, m.name)
		}
	}
	return names
}

func (w *world) store(version string, record election.Record) bool {
	if version != w.lease.Version {
		return false
	}
	w.checkSite(record)
	w.writes++
	w.lease = election.Lease{Record: record, Version: strconv.Itoa(w.writes)}
	w.checkRecord()
	return true
}

// checkRecord holds the Lease to what an election relies on.
func (w *world) checkRecord() {
	confirmers := slices.DeleteFunc(slices.Clone(w.lease.Roster), func(name string) bool {
		return slices.Contains(w.lease.Asynchronous, name)
	})
	having := slices.DeleteFunc(slices.Clone(confirmers), func(name string) bool {
		return !isPrefix(w.acked, w.machine(name).wal)
	})
	w.require(w.hasty || len(having) >= min(w.lease.Quorum, len(confirmers)),
		"only %v have every commit, and the Lease is %+v", having, w.lease)
}

// call is a request to the API server. One that times out may still be carried out, even later than that.
func (m *machine) call(serve func() bool, done func(ok bool)) {
	answered := false
	answer := func(ok bool) {
		if !answered {
			answered = true
			done(ok)
		}
	}
	send := func(deliver func()) {
		if m.now >= m.apiCutUntil && !m.chance(m.loss) {
			m.schedule(m.upTo(m.delay), deliver)
		}
	}
	process := m.node
	m.after(callTimeout, func() { answer(false) })
	send(func() {
		ok := serve()
		send(func() { m.in(process, func() { answer(ok) }) })
	})
}

func isPrefix(part, whole []int) bool {
	// Each record is written once, so equal ones have equal pasts.
	return len(part) == 0 || len(part) <= len(whole) && part[len(part)-1] == whole[len(part)-1]
}
