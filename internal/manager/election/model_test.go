package election_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/manager/election"
)

// tolerableDrift is far beyond that of any real clock.
const tolerableDrift = 0.15

// strike brings one fault, which mends itself.
func (w *world) strike() {
	m, span := w.machines[w.random.IntN(len(w.machines))], w.upTo(40*time.Second)
	if w.lease.Holder != "" && w.chance(0.5) {
		m = w.machine(w.lease.Holder)
	}
	restart := func() { w.schedule(span, func() { m.boot(w.chance(0.5)) }) }
	switch until := w.now + span; w.random.IntN(14) {
	case 0:
		m.apiCutUntil = until
	case 1:
		m.peersCutUntil = until
	case 2:
		m.apiCutUntil, m.peersCutUntil = until, until
	case 3:
		for _, m := range w.machines {
			m.apiCutUntil = until
		}
	case 4:
		if w.freezes {
			m.frozenUntil = until
		}
	case 5:
		if m.node != nil {
			m.crash()
			restart()
		}
	case 6:
		if m.serving && w.now >= m.frozenUntil {
			m.resign([]string{"", m.name, w.machines[0].name}[w.random.IntN(3)])
			restart()
		}
	case 7:
		w.loss = w.random.Float64() * 0.3
		w.delay = time.Millisecond + w.upTo(3*time.Second>>w.random.IntN(6))
		w.idle = w.chance(0.3)
	case 8:
		if quorum := 1 + w.random.IntN(max(1, w.instances-2)); w.quorum > 0 {
			w.tell(func(m *machine) { m.wantedQuorum = quorum })
		}
	case 9:
		m.slowUntil = until
	case 10:
		if leaving := []string{w.machines[w.instances-1].name}[:w.random.IntN(2)]; w.instances > 2 && !w.sites {
			w.tell(func(m *machine) { m.leaving = leaving })
		}
	case 11:
		m.hungUntil = until
	case 12:
		if len(w.leases) > 0 {
			duration := time.Duration(w.leases[w.random.IntN(len(w.leases))]) * time.Second
			timing := election.Timing{Renew: duration / 6, Fence: duration * 2 / 3, Duration: duration}
			w.tell(func(m *machine) { m.timing = timing })
		}
	case 13:
		if nearby := []string{m.name}; w.zones {
			w.tell(func(m *machine) { m.nearby = nearby })
		}
	}
}

// tell hands each manager new input, in its own time.
func (w *world) tell(change func(*machine)) {
	for _, m := range w.machines {
		w.schedule(w.upTo(10*time.Second), func() { change(m) })
	}
}

// history is faults, then a calm in which all must mend, and at last the primary's loss for good.
func history(seed uint64, r rules) *world {
	w := newWorld(seed, r)
	w.run(10 * time.Second)
	for range 30 {
		w.strike()
		if r.sites && w.chance(0.3) {
			w.wishFor(!w.wish.Follow)
		}
		w.run(w.upTo(30 * time.Second >> w.random.IntN(6)))
	}
	w.loss, w.delay, w.idle = 0, 20*time.Millisecond, true
	w.run(10 * time.Second)
	w.tell(func(m *machine) {
		m.wantedQuorum, m.leaving, m.nearby, m.timing = r.quorum, nil, nil, election.DefaultTiming
	})
	if r.sites {
		w.wishFor(false)
	}
	w.run(2 * time.Minute)

	primary := w.machine(cmp.Or(w.lease.Holder, "pg-1"))
	w.require(primary.serving && len(w.lease.Roster) == len(w.members())-1, "the calm ends with the Lease %+v", w.lease)
	for _, name := range w.members() {
		w.require(slices.Equal(w.machine(name).wal, primary.wal), "%s differs from the primary", name)
	}
	w.require(isPrefix(w.acked, primary.wal), "an acknowledged commit is lost")
	primary.crash()
	w.run(20 * time.Second)
	w.require(w.newest != nil && w.newest.serving, "nobody succeeds a lost primary")
	return w
}

// histories is raised for a long run with ELECTION_HISTORIES.
func histories() uint64 {
	count, _ := strconv.ParseUint(os.Getenv("ELECTION_HISTORIES"), 10, 64)
	return cmp.Or(count, 100)
}

func TestNoHistoryHasTwoPrimariesOrLosesASynchronousCommit(t *testing.T) {
	for _, r := range []rules{
		{instances: 2}, {instances: 3}, {instances: 3, freezes: true},
		{instances: 2, quorum: 1, freezes: true},
		{instances: 3, quorum: 1},
		{instances: 3, quorum: 1, freezes: true},
		{instances: 5, quorum: 2, freezes: true},
		{instances: 3, leases: []int{3, 4, 12, 40}},
		{instances: 3, leases: []int{4, 12}, oldManagers: 1},
		{instances: 3, quorum: 1, freezes: true, zones: true, leases: []int{4, 12, 40}},
		{instances: 5, quorum: 2, freezes: true, zones: true, oldManagers: 2},
		{instances: 3, quorum: 1, freezes: true, maxConfirmers: 1},
		{instances: 5, quorum: 2, freezes: true, zones: true, maxConfirmers: 2, oldManagers: 1},
	} {
		t.Run(fmt.Sprintf("%+v", r), func(t *testing.T) {
			t.Parallel()
			r.drift = tolerableDrift
			var promotions, acked int
			for seed := range histories() {
				w := history(seed, r)
				require.NoError(t, w.violation, "seed %d", seed)
				promotions, acked = promotions+w.promotions, acked+len(w.acked)
			}
			require.Greater(t, promotions, int(histories())*3/2, "the faults must cause failovers")
			require.Equal(t, r.quorum > 0, acked > 0)
		})
	}
}

// This is why the hooks keep to the default timing while there is an old manager.
func TestALongLeaseIsUnsafeBesideAnOldManager(t *testing.T) {
	var found []error
	for seed := range uint64(100) {
		found = append(found, history(seed, rules{instances: 3, leases: []int{60}, oldManagers: 2}).violation)
	}
	require.Contains(t, fmt.Sprint(found), "takes writes")
}

func TestTheModelCatchesWhatTheElectionCannotPrevent(t *testing.T) {
	for violation, r := range map[string]rules{
		"takes writes":                   {instances: 3, drift: 0.6},
		"without an acknowledged commit": {instances: 3, quorum: 1, hasty: true},
	} {
		var found []error
		for seed := range uint64(30) {
			found = append(found, history(seed, r).violation)
		}
		require.Contains(t, fmt.Sprint(found), violation)
	}
}
