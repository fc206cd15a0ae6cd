package pause

import (
	"context"
	"time"

	"github.com/statehook/statehook/internal/manager/flow"
)

const (
	// loginInterval is between two attempts to log in, each of which PostgreSQL may log.
	loginInterval = 100 * time.Millisecond
	// samplesInARow make it unlikely that a Service of several instances still leads to one that has stopped.
	samplesInARow = 20
	// directTimeout is for a login at a Pod's address that the clients can do without, and so should not wait for.
	directTimeout = time.Second
)

// awaitInstance asks the hosts and the Service side by side. It returns a session on the first instance that suits,
// or nil when ctx ends. Without hosts, that is never a direct one.
func (f *Follower) awaitInstance(ctx context.Context, hosts []string, system string) *session {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	found := make(chan *session)
	offer := func(s *session) {
		if s == nil {
			return
		}
		select {
		case found <- s:
		case <-ctx.Done():
			s.close()
		}
	}
	for _, host := range hosts {
		f.tasks.Go(func() { offer(f.awaitHost(ctx, host, system)) })
	}
	f.tasks.Go(func() {
		s := f.awaitService(ctx)
		if s != nil && len(hosts) > 0 {
			s = f.preferDirect(ctx, s)
		}
		offer(s)
	})
	select {
	case s := <-found:
		return s
	case <-ctx.Done():
		return nil
	}
}

// preferDirect takes a session through the Service. That may lag, and have yet to drop the instance for a moment.
func (f *Follower) preferDirect(ctx context.Context, s *session) *session {
	ctx, cancel := context.WithTimeout(ctx, directTimeout)
	defer cancel()
	direct, err := f.open(ctx, s.address)
	if err != nil {
		return s
	}
	if direct.run != s.run {
		direct.close()
		return s
	}
	s.close()
	return direct
}

// awaitHost wants that system identifier, because the address may go to another Cluster's Pod.
func (f *Follower) awaitHost(ctx context.Context, host, system string) *session {
	for ctx.Err() == nil {
		if s, err := f.open(ctx, host); err == nil {
			if s.system == system && f.awaitRole(ctx, s) {
				return s
			}
			s.close()
		}
		_ = flow.Pause(ctx, loginInterval)
	}
	return nil
}

// awaitRole keeps no session on an instance that is stopping, since a smart shutdown would wait for that.
func (f *Follower) awaitRole(ctx context.Context, s *session) bool {
	for !f.suits(s) {
		if s.isStopping() || f.known.hasLeft(s.run) {
			return false
		}
		if flow.Pause(ctx, alertInterval) != nil || s.look(ctx) != nil {
			return false
		}
	}
	return true
}

func (f *Follower) awaitService(ctx context.Context) *session {
	needed := samplesInARow
	if f.needsPrimary() {
		needed = 1
	}
	good := 0
	for ctx.Err() == nil {
		s, err := f.open(ctx, f.options.Service)
		if err == nil && f.suits(s) {
			good++
		} else {
			good = 0
		}
		if good == needed {
			return s
		}
		if err == nil {
			s.close()
		}
		if good == 0 {
			_ = flow.Pause(ctx, loginInterval)
		}
	}
	return nil
}
