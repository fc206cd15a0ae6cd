package election_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/manager/election"
)

const callTimeout = 2 * time.Second

// machine is an instance. This file is its manager, which uses the node as package instance does.
type machine struct {
	*world
	server
	name  string
	rate  float64
	epoch time.Time

	// node is nil while no manager runs.
	node     *election.Node
	pods     int
	decision election.Decision
	facts    election.Facts
	// These reach each manager in its own time.
	wantedQuorum int
	leaving      []string
	nearby       []string
	timing       election.Timing
	wished       election.SiteWish
	// predecessor is the machine that was promoted before this one.
	predecessor *machine
	// isOld is set for a manager of release 0.1.0, which knows neither a timing nor zones.
	isOld bool

	hungUntil, frozenUntil, slowUntil, apiCutUntil, peersCutUntil time.Duration
}

func (m *machine) clock() time.Time { return m.epoch.Add(time.Duration(float64(m.now) * m.rate)) }

// in runs a step of a process, unless that has ended. A frozen one takes its steps later, in any order.
func (m *machine) in(process *election.Node, do func()) {
	switch {
	case m.node == nil || m.node != process:
	case m.now < m.frozenUntil:
		m.schedule(m.frozenUntil-m.now+m.upTo(time.Second), func() { m.in(process, do) })
	default:
		do()
	}
}

func (m *machine) after(delay time.Duration, do func()) {
	process := m.node
	m.schedule(time.Duration(float64(delay)/m.rate), func() { m.in(process, do) })
}

func (m *machine) every(longest time.Duration, do func()) {
	m.after(longest/2+m.upTo(longest/2), func() {
		m.every(longest, do)
		do()
	})
}

func (m *machine) boot(newPod bool) {
	if newPod {
		m.pods++
		delete(m.ballots, m.name)
	}
	m.node = &election.Node{Name: m.name, Pod: fmt.Sprint(m.name, "/", m.pods), Address: m.name}
	m.decision, m.facts = election.Decision{}, m.gather()
	m.every(300*time.Millisecond, m.work)
	m.every(time.Second>>m.random.IntN(3), func() {
		m.obey()
		facts := m.gather()
		if facts.MovedAt = m.facts.MovedAt; facts.LSN != m.facts.LSN {
			facts.MovedAt = m.clock()
		}
		m.facts = facts
	})
	m.every(300*time.Millisecond, m.sendHeartbeat)
	m.round()
}

func (m *machine) crash() {
	m.node = nil
	m.stop()
}

func (m *machine) give(decision election.Decision) {
	if decision.Order != m.decision.Order {
		if m.facts.PositionIsFinal = false; m.decision.Order.Role == election.Lead {
			m.facts.AcceptsWrites = false
			m.facts.Designation = election.Designation{}
			m.stop()
		}
	}
	m.decision = decision
}

func (m *machine) armFence() {
	if deadline, ok := m.node.Deadline(); ok {
		m.after(max(0, deadline.Sub(m.clock()))+time.Millisecond, func() {
			if m.node.Expired(m.clock()) {
				m.give(election.Decision{})
			}
		})
	}
}

func (m *machine) round() {
	view := election.View{Self: m.facts, Members: m.members(), Leaving: m.leaving, Quorum: m.wantedQuorum}
	view.Site = m.wished
	view.HolderPause = m.pause
	view.Self.Hung = m.now < m.hungUntil
	m.call(func() bool {
		view.Lease, view.Ballots = m.lease, maps.Clone(m.ballots)
		return true
	}, func(ok bool) {
		if !ok {
			m.publish()
			return
		}
		if m.isOld {
			view.Lease.Timing, view.Lease.Asynchronous, view.Self.MovedAt = election.Timing{}, nil, time.Time{}
		} else {
			view.Timing, view.Nearby = m.timing, m.nearby
			if m.maxConfirmers > 0 {
				view.MaxConfirmers = max(m.maxConfirmers, view.Quorum)
			}
		}
		view.Now = m.clock()
		m.give(m.node.Decide(view))
		if record := m.decision.HandBack; record != nil {
			m.call(func() bool { return m.handBack(view.Lease.Version, *record) }, func(bool) { m.publish() })
			return
		}
		if m.decision.Write == nil {
			m.publish()
			return
		}
		record, sent := *m.decision.Write, m.clock()
		m.node.Sending(record, sent)
		m.armFence()
		m.call(func() bool { return m.store(view.Lease.Version, record) }, func(ok bool) {
			if ok {
				m.node.Wrote(record, sent)
				m.armFence()
			}
			m.publish()
		})
	})
}

// handBack undoes a promotion that may have happened, if no commit has relied on it.
func (m *machine) handBack(version string, record election.Record) bool {
	if !m.store(version, record) {
		return false
	}
	if m.newest == m {
		m.newest = m.predecessor
	}
	return true
}

// sendHeartbeat runs beside the rounds, so the Lease may be written while a heartbeat is under way.
func (m *machine) sendHeartbeat() {
	witnesses, written := m.node.PossibleSuccessors(), m.clock()
	if !m.serving || m.now < m.hungUntil || !m.node.NeedsHeartbeat(written) {
		return
	}
	m.append()
	position := m.position()
	m.after(m.upTo(callTimeout), func() {
		if m.serving && !slices.ContainsFunc(witnesses, func(name string) bool { return m.flushed[name] < position }) {
			m.node.SuccessorsReceived(written)
			m.armFence()
		}
	})
}

func (m *machine) publish() {
	ballot, pause := m.decision.Ballot, time.Second
	if m.decision.Order.Role == election.Detach {
		pause /= 5
	}
	if _, published := m.ballots[m.name]; ballot == nil && !published {
		m.after(pause, m.round)
		return
	}
	m.call(func() bool {
		if delete(m.ballots, m.name); ballot != nil {
			m.ballots[m.name] = *ballot
		}
		return true
	}, func(bool) { m.after(pause, m.round) })
}

// resign shuts a primary down in good order, and ends its manager.
func (m *machine) resign(successor string) {
	final := m.position()
	m.append()
	for _, standby := range m.machines {
		standby.receive(len(m.wal))
	}
	record, version := m.node.Resign(m.lease, final, successor), m.lease.Version
	if record != nil {
		m.call(func() bool { return m.store(version, *record) }, func(bool) {})
	}
	m.crash()
}
