package instance

import (
	"log/slog"
	"sync"
	"time"

	"github.com/statehook/statehook/internal/manager/election"
)

// seat holds the [election.Node], and stops a primary at the node's deadline, whatever the elector is waiting for.
// It is for any goroutine.
type seat struct {
	mailbox *mailbox

	mutex sync.Mutex
	node  election.Node
	// fence is set to the node's deadline, if that has one.
	fence *time.Timer
}

func newSeat(node election.Node, mailbox *mailbox) *seat {
	s := &seat{node: node, mailbox: mailbox}
	s.fence = time.AfterFunc(time.Hour, s.stopIfExpired)
	s.fence.Stop()
	return s
}

// use lends the node, and then sets the fence to its deadline.
func (s *seat) use(do func(*election.Node)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do(&s.node)
	if deadline, ok := s.node.Deadline(); ok {
		s.fence.Reset(time.Until(deadline))
	} else {
		s.fence.Stop()
	}
}

// decide gives the supervisor its order in the same step, so that no order to lead can follow the fence.
func (s *seat) decide(view election.View) (decision election.Decision) {
	s.use(func(node *election.Node) {
		view.Now = time.Now()
		decision = node.Decide(view)
		s.mailbox.giveOrder(decision)
	})
	return decision
}

func (s *seat) holdsLease() (holds bool) {
	s.use(func(node *election.Node) { holds = node.HoldsLease(time.Now()) })
	return holds
}

func (s *seat) stopIfExpired() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if order, _ := s.mailbox.readOrder(); order.Role == election.Lead && s.node.Expired(time.Now()) {
		s.mailbox.giveOrder(election.Decision{})
		slog.Error("stopping the primary: neither the API server nor all replicas have answered in time")
	}
}

// leave is for a manager that exits.
func (s *seat) leave() { s.fence.Stop() }
