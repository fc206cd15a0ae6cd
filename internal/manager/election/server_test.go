package election_test

import (
	"maps"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/manager/election"
)

// server is a machine's PostgreSQL. Its WAL is a list of records, each with a number of its own.
type server struct {
	wal                 []int
	timeline            uint64
	wasPrimary, retired bool

	running, serving bool
	// designation is set while it runs as a designated primary.
	designation election.Designation
	source      election.Order
	sync        election.Sync
	// flushed is what each standby has confirmed, and heard when it last did.
	flushed map[string]uint64
	heard   map[string]time.Duration
}

func (m *machine) position() uint64 { return uint64(len(m.wal)) }

func (m *machine) append() {
	m.records++
	m.wal = append(m.wal, m.records)
}

func (m *machine) stop() {
	m.running, m.serving, m.source = false, false, election.Order{}
	m.designation = election.Designation{}
}

func (m *machine) gather() election.Facts {
	facts := election.Facts{System: "1", Ineligible: m.retired, PositionIsFinal: m.retired}
	if !m.retired && (m.running || m.wasPrimary) {
		facts.Timeline, facts.LSN, facts.WasPrimary = m.timeline, m.position(), m.wasPrimary
		facts.PositionIsFinal = !m.running || m.decision.Order.Role == election.Detach
	}
	if m.serving {
		facts.AcceptsWrites, facts.Sync, facts.Streaming = true, m.sync, maps.Clone(m.flushed)
	}
	if m.designation.Epoch != 0 {
		facts.Designation, facts.Streaming = m.designation, maps.Clone(m.flushed)
	}
	return facts
}

func (m *machine) obey() {
	switch order := m.decision.Order; {
	case m.retired:
		m.require(order.Role != election.Lead, "%s leads after it retired", m.name)
	case order.Role == election.Lead && m.decision.Site.Follows:
		m.runDesignated()
	case order.Role == election.Follow && m.decision.Site.Follows:
		// Nothing is rewound.
		m.wasPrimary, m.running, m.source = false, true, order
	case order.Role == election.Lead:
		if m.sync = m.decision.Sync; !m.serving {
			m.lead()
		}
	case order.Role == election.Retire:
		m.retired = true
		hasAcknowledged := func(other *machine) bool {
			return !other.retired && other != m.newest && isPrefix(m.acked, other.wal)
		}
		m.require(slices.ContainsFunc(m.machines, hasAcknowledged),
			"%s retires with the only copy of a commit", m.name)
		m.stop()
	case order.Role == election.Follow:
		if primary := m.machine(order.Address); m.reaches(primary, order) {
			for !isPrefix(m.wal, primary.wal) {
				m.wal = slices.Clip(m.wal[:len(m.wal)-1])
			}
			m.wasPrimary = false
		}
		m.running, m.source = !m.wasPrimary, order
	case order.Role == election.Detach:
		m.running, m.source = !m.wasPrimary, election.Order{}
	}
}

func (m *machine) lead() {
	if !m.wasPrimary {
		for _, other := range m.machines {
			m.require(!other.serving || m.freezes, "%s is promoted while %s takes writes", m.name, other.name)
		}
		m.require(isPrefix(m.acked, m.wal), "%s is promoted without an acknowledged commit", m.name)
		m.promotions++
		m.predecessor = m.newest
		m.timeline, m.wasPrimary, m.newest = uint64(m.promotions+1), true, m
		m.append()
	}
	m.require(!m.lease.IsDesignated || m.freezes, "%s takes writes in a replica cluster", m.name)
	m.running, m.serving, m.source = true, true, election.Order{}
	m.designation = election.Designation{}
	m.flushed, m.heard = map[string]uint64{}, map[string]time.Duration{}
}

func (m *machine) reaches(primary *machine, order election.Order) bool {
	return (primary.serving || primary.designation.Epoch != 0) && primary.timeline == order.Timeline &&
		m.now >= max(m.peersCutUntil, primary.peersCutUntil, m.frozenUntil, primary.frozenUntil)
}

// receive takes up to so many records from the primary.
func (m *machine) receive(records int) {
	if !m.running || m.source.Role != election.Follow {
		return
	}
	primary := m.machine(m.source.Address)
	if !m.reaches(primary, m.source) || !isPrefix(m.wal, primary.wal) {
		return
	}
	m.wal = append(m.wal, primary.wal[len(m.wal):min(len(m.wal)+records, len(primary.wal))]...)
	// Replay may lag behind the switch of timelines.
	if m.chance(0.01) {
		m.timeline = primary.timeline
	}
	if !m.chance(m.loss) {
		primary.flushed[m.name], primary.heard[m.name] = m.position(), m.now
	}
}

func (m *machine) work() {
	if !m.serving {
		if m.now >= m.slowUntil || m.chance(0.05) {
			m.receive(m.random.IntN(8))
		}
		return
	}
	if !m.idle {
		m.append()
	}
	maps.DeleteFunc(m.flushed, func(name string, _ uint64) bool { return m.now-m.heard[name] > 5*time.Second })
	if m.quorum > 0 {
		m.acknowledge()
	}
}

func (m *machine) acknowledge() {
	var confirmed []uint64
	for _, name := range m.sync.Names {
		confirmed = append(confirmed, m.flushed[name])
	}
	slices.Sort(confirmed)
	var commits []int
	if m.hasty || m.sync.Number == 0 {
		commits = m.wal
	} else if len(confirmed) >= m.sync.Number {
		commits = m.wal[:confirmed[len(confirmed)-m.sync.Number]]
	}
	m.require(m.newest == nil || isPrefix(commits, m.newest.wal),
		"%s acknowledges a commit that its successor lacks", m.name)
	if len(commits) > len(m.acked) {
		m.acked = slices.Clone(commits)
		m.checkRecord()
	}
}
