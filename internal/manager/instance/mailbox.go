package instance

import (
	"cmp"
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// order is what the elector tells the supervisor. Its context ends when the next one is given, or the manager exits.
type order struct {
	election.Order
	ctx    context.Context
	cancel context.CancelFunc
}

// status is what the supervisor tells the elector.
type status struct {
	// order is the one that the supervisor had carried out when it gathered the facts.
	order *order
	facts election.Facts
	input *postgres.Input
	// lag is that of a designated primary.
	lag lag
	// role is the label that the Pod should have, or empty.
	role   string
	report contract.Report
	// resignation is set while a primary that has shut down waits for the Lease to be given up.
	resignation *resignation
}

// resignation is a primary's wish to give the Lease up, after a clean shutdown.
type resignation struct {
	// final is the position of its last checkpoint.
	final     uint64
	successor string
}

// withoutPositions leaves out what moves all the time, and keeps the number of replicas that stream.
func (s status) withoutPositions() []any {
	return []any{
		s.facts.System, s.facts.AcceptsWrites, s.facts.PositionIsFinal, len(s.facts.Streaming),
		s.facts.Designation, s.facts.Timeline,
		s.input.Plan, s.input.Spec.PostgreSQL.Synchronous, s.timing(), s.role, s.report, s.resignation,
	}
}

func (s status) timing() election.Timing { return leaseTiming(s.input) }

// wakeup ends the pause of a loop. Any number of them count as one until the loop has taken it.
type wakeup chan struct{}

func (w wakeup) send() {
	select {
	case w <- struct{}{}:
	default:
	}
}

// mailbox is all that the elector and the supervisor share. Neither ever waits for the other, so a slow API server
// does not hold up PostgreSQL, and a long recovery does not cost the Lease. It is for any goroutine.
type mailbox struct {
	wakeSupervisor, wakeElector wakeup
	// abortPostgres ends the server at once.
	abortPostgres func()
	chronicle     *chronicle
	// ctx ends when the manager is to exit.
	ctx context.Context

	mutex  sync.Mutex
	order  *order
	duties election.Duties
	status status
	// waitingFor is what a long step of the supervisor waits for.
	waitingFor string
	// volumeFailure says which volume takes no writes. The supervisor cannot report that, since it may hang too.
	volumeFailure string
	// rescuer is as in a [goal].
	rescuer string
	// leadsAsStandby is set while the server is known to be a standby that nothing promotes.
	leadsAsStandby bool
}

// newMailbox starts with the order Wait.
func newMailbox(ctx context.Context, abortPostgres func()) *mailbox {
	m := &mailbox{
		wakeSupervisor: make(wakeup, 1),
		wakeElector:    make(wakeup, 1),
		abortPostgres:  abortPostgres,
		chronicle:      newChronicle(),
		ctx:            ctx,
		status:         status{input: &postgres.Input{}},
	}
	m.giveOrder(election.Decision{})
	return m
}

// giveOrder replaces the order. If that ends Lead, it fences the primary right here, because the supervisor may be
// busy, and a successor may be promoted soon.
func (m *mailbox) giveOrder(decision election.Decision) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if decision.Order.Role == election.Wait && decision.Site == (election.Site{}) {
		decision.Site = m.duties.Site
	}
	if !reflect.DeepEqual(decision.Duties, m.duties) {
		m.duties = decision.Duties
		m.wakeSupervisor.send()
	}
	if previous := m.order; previous != nil {
		if previous.Order == decision.Order {
			return
		}
		previous.cancel()
		if previous.Role == election.Lead && !m.leadsAsStandby {
			m.abortPostgres()
			m.noteFencing()
		}
	}
	ctx, cancel := context.WithCancel(m.ctx)
	m.order = &order{Order: decision.Order, ctx: ctx, cancel: cancel}
	m.wakeSupervisor.send()
}

// setLeadsAsStandby spares a designated primary the fencing. It must be called with false before any promotion.
func (m *mailbox) setLeadsAsStandby(isStandby bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.leadsAsStandby = isStandby
}

// noteFencing needs the mutex. A primary that had shut down in good order was not fenced.
func (m *mailbox) noteFencing() {
	if m.status.facts.AcceptsWrites {
		m.chronicle.noteFencing(cmp.Or(m.volumeFailure, "it could not keep its Lease"))
	}
}

func (m *mailbox) readOrder() (*order, election.Duties) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.order, m.duties
}

// postStatus wakes the elector for any change but that of a position.
func (m *mailbox) postStatus(next status) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.status.order != next.order || !reflect.DeepEqual(m.status.withoutPositions(), next.withoutPositions()) {
		m.wakeElector.send()
	}
	next.facts.MovedAt = m.status.facts.MovedAt
	if next.facts.LSN != m.status.facts.LSN {
		next.facts.MovedAt = time.Now()
	}
	m.status = next
}

// postInput replaces the input alone, so the last report stands.
func (m *mailbox) postInput(input *postgres.Input) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.status.input = input
	m.wakeElector.send()
}

// readStatus returns the last status, less what may no longer be true.
func (m *mailbox) readStatus() status {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	current := m.status
	if m.waitingFor != "" {
		current.report.Problem = m.waitingFor
	}
	if current.order != m.order {
		// Facts from before the present order say nothing about what moves now.
		current.facts.PositionIsFinal = false
		current.facts.AcceptsWrites = false
		current.facts.Designation = election.Designation{}
	}
	if m.ctx.Err() != nil {
		current.facts.Ineligible = true
	}
	if m.volumeFailure != "" {
		current.facts.Hung = true
		current.role = ""
		current.report.Problem = m.volumeFailure
		current.report.Streaming = false
	}
	return current
}

// postVolumeFailure overrules the supervisor's status until it is called with "". It reports whether that is news.
func (m *mailbox) postVolumeFailure(failure string) (isNews bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	isNews = failure != m.volumeFailure
	m.volumeFailure = failure
	if isNews {
		m.wakeElector.send()
	}
	return isNews
}

func (m *mailbox) postRescuer(replica string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.rescuer = replica
}

func (m *mailbox) readRescuer() string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.rescuer
}

// explain takes the place of the report's problem while the supervisor is busy, until it is called with "".
func (m *mailbox) explain(waitingFor string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.waitingFor = waitingFor
}

// explainIfSlow calls [mailbox.explain] unless done is called soon.
func (m *mailbox) explainIfSlow(waitingFor string) (done func()) {
	finished := make(chan struct{})
	var explainer sync.WaitGroup
	explainer.Go(func() {
		select {
		case <-finished:
		case <-time.After(stuckAfter):
			m.explain(waitingFor)
			<-finished
			m.explain("")
		}
	})
	return func() {
		close(finished)
		explainer.Wait()
	}
}
