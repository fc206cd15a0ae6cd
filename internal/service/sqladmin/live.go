package sqladmin

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// DefaultPatience is how long a hook waits for a server.
	DefaultPatience = time.Second
	// freshness is how recently a hook must have asked for queued work, for that work to begin. After a longer
	// silence its Database may be gone, or its deletion policy may have changed to Retain.
	freshness = 5 * time.Second
	// outcomeLifetime is how long an outcome is remembered. It is longer than any pause between two hook calls for
	// one Database.
	outcomeLifetime = 15 * time.Minute
)

var errPending = fail(Pending, "The server has not answered yet.")

// Live is the [Admin] that talks to real servers.
//
// A call waits only for a short time, its patience. Work that takes longer goes on in the background, with one
// operation at a time for each Database. Meanwhile calls get the last outcome of the same request, so that a slow
// server does not make conditions flap. If there is none, they fail with [Pending].
//
// Live is also a Prometheus collector, of the count and the duration of its steps.
type Live struct {
	patience time.Duration
	metrics  *metrics
	pool     connPool
	running  sync.WaitGroup
	// closing is closed by Shutdown.
	closing chan struct{}

	// mutex guards jobs, queues and all that they point to.
	mutex  sync.Mutex
	jobs   map[jobKey]*job
	queues queues
}

// jobKey names a Database.
type jobKey struct{ namespace, name string }

// digest identifies a request. It is kept in place of the request, which holds passwords.
type digest [sha256.Size]byte

// job is what Live remembers about the work for one Database.
type job struct {
	// inFlight is set while an operation runs or waits for a slot.
	inFlight bool
	// callOff ends that operation before its next step.
	callOff context.CancelFunc

	// asked is the latest request, and askedAt its time.
	asked   digest
	askedAt time.Time

	// finished is the last request that ran to its end, and outcome its result.
	finished digest
	outcome  error
	// expiry removes the job after [outcomeLifetime].
	expiry *time.Timer
}

// request is one call of Ensure or Drop.
type request struct {
	database jobKey
	server   queueKey
	digest   digest
	work     func(context.Context) error
}

func newRequest(verb string, tenant Tenant, work func(context.Context) error) request {
	// Provisioned changes with success. The next call must still count as the same request, and get the outcome.
	tenant.Provisioned = false
	return request{
		database: jobKey{tenant.Owner.Namespace, tenant.Owner.Name},
		server:   queueKeyOf(tenant),
		digest:   sha256.Sum256(fmt.Appendf(nil, "%s %#v", verb, tenant)),
		work:     work,
	}
}

// NewLive returns an admin whose calls wait for the given time at most.
func NewLive(patience time.Duration) *Live {
	return &Live{
		patience: patience,
		metrics:  newMetrics(),
		pool:     connPool{lifetime: connLifetime},
		closing:  make(chan struct{}),
		jobs:     map[jobKey]*job{},
		queues:   queues{},
	}
}

// Ensure implements [Admin].
func (l *Live) Ensure(ctx context.Context, tenant Tenant) error {
	return l.call(ctx, "ensure", tenant, func(ctx context.Context) error {
		err := l.perform(ctx, tenant, ensure, &l.pool)
		if err != nil {
			// The cause may be that the address has moved to another server.
			l.pool.closeFor(tenant.Server)
		}
		return err
	})
}

// Drop implements [Admin].
func (l *Live) Drop(ctx context.Context, tenant Tenant) error {
	return l.call(ctx, "drop", tenant, func(ctx context.Context) error {
		// No later call makes up for a drop on the wrong server, so it connects anew, in place of the idle connections.
		l.pool.closeFor(tenant.Server)
		return l.perform(ctx, tenant, drop, nil)
	})
}

// CallOff implements [Admin].
func (l *Live) CallOff(namespace, name string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	current := l.jobs[jobKey{namespace, name}]
	if current == nil || !current.inFlight {
		return nil
	}
	current.callOff()
	return errPending
}

// Shutdown abandons the work that has not begun, and waits for the rest until ctx ends.
func (l *Live) Shutdown(ctx context.Context) error {
	l.mutex.Lock()
	if !l.isClosing() {
		close(l.closing)
	}
	l.mutex.Unlock()

	idle := make(chan struct{})
	go func() {
		l.running.Wait()
		l.pool.closeAll()
		close(idle)
	}()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("waiting for SQL statements: %w", ctx.Err())
	}
}

func (l *Live) isClosing() bool {
	select {
	case <-l.closing:
		return true
	default:
		return false
	}
}

// call starts the work, and returns its result if that comes in time, or else the last outcome.
func (l *Live) call(ctx context.Context, verb string, tenant Tenant, work func(context.Context) error) error {
	req := newRequest(verb, tenant, work)
	done := l.start(context.WithoutCancel(ctx), req)
	// Only the call that starts the work waits for it. Otherwise a stalled server would tie up all of
	// Metacontroller's workers.
	if done != nil {
		select {
		case err := <-done:
			return err
		case <-time.After(l.patience):
		case <-ctx.Done():
		}
	}
	return l.lastOutcome(req)
}

func (l *Live) lastOutcome(req request) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if last := l.jobs[req.database]; last != nil && last.finished == req.digest {
		return last.outcome
	}
	return errPending
}

// start begins the work in the background, and returns the channel that gets its result. It returns nil if the
// Database already has work in flight, or if Live is shutting down.
func (l *Live) start(ctx context.Context, req request) <-chan error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.isClosing() {
		return nil
	}
	current := l.jobs[req.database]
	if current == nil {
		// The timer must not hold on to the request.
		database := req.database
		current = &job{expiry: time.AfterFunc(outcomeLifetime, func() { l.forget(database) })}
		l.jobs[req.database] = current
	}
	if current.inFlight && current.asked != req.digest {
		// What is in flight is no longer what the Database asks for.
		current.callOff()
	}
	current.asked = req.digest
	current.askedAt = time.Now()
	if current.inFlight {
		return nil
	}

	ctx, callOff := context.WithCancel(ctx)
	current.inFlight = true
	current.callOff = callOff
	slots := l.queues.join(req.server)
	done := make(chan error, 1)
	l.running.Go(func() {
		defer callOff()
		err := l.runInSlot(ctx, slots, current, req)
		l.finish(ctx, current, req, err)
		done <- err
	})
	return done
}

// runInSlot waits for one of the server's slots, and then does the work if it is still wanted.
func (l *Live) runInSlot(ctx context.Context, slots chan struct{}, current *job, req request) (err error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-l.closing:
		return errPending
	case <-ctx.Done():
		return errPending
	}
	if ctx.Err() != nil || !l.askedRecently(current) {
		return errPending
	}
	// The router's recovery from panics does not reach this goroutine.
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("SQL administration panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fail(StatementFailed, "statehook hit a bug; its log has the details.")
		}
	}()
	return req.work(ctx)
}

func (l *Live) askedRecently(queued *job) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return time.Since(queued.askedAt) < freshness
}

// finish ends the work in flight. It remembers the outcome, unless the work was skipped or called off.
func (l *Live) finish(ctx context.Context, current *job, req request, outcome error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	current.inFlight = false
	// It holds on to the context of the hook call.
	current.callOff = nil
	if ReasonOf(outcome) != Pending && ctx.Err() == nil {
		current.finished = req.digest
		current.outcome = outcome
	}
	current.expiry.Reset(outcomeLifetime)
	l.queues.leave(req.server)
}

func (l *Live) forget(database jobKey) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if expired := l.jobs[database]; expired != nil && !expired.inFlight {
		delete(l.jobs, database)
	}
}
