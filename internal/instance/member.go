package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"
)

const (
	renewInterval = 5 * time.Second
	apiTimeout    = 4 * time.Second
)

// Kubernetes is what a manager needs of the API server.
type Kubernetes interface {
	// Claim takes or renews the Cluster's Lease. It fails with a [HeldError] if another Pod has it.
	Claim(ctx context.Context) error
	// Release gives the Lease up, if this Pod has it.
	Release(ctx context.Context) error
	// Publish writes the report on this Pod.
	Publish(ctx context.Context, report Report) error
}

// HeldError is the name of the Pod that has the Lease.
type HeldError string

func (e HeldError) Error() string { return "the Lease is held by " + string(e) }

// Report is what a manager says about its instance.
type Report struct {
	Primary bool
	// Applied is the hash of the input that it last acted on.
	Applied string
	Problem string
}

// member does all the talking to the API server, so that a slow one never holds up PostgreSQL.
// An outage of the API server stops nothing; only the sight of another holder does.
type member struct {
	kubernetes Kubernetes
	// elected is closed once the Lease is taken. deposed then gets the name of whoever takes it away.
	elected chan struct{}
	deposed chan string
	changed chan struct{}

	mutex   sync.Mutex
	pending Report
}

func newMember(kubernetes Kubernetes) *member {
	return &member{kubernetes: kubernetes, elected: make(chan struct{}), deposed: make(chan string, 1), changed: make(chan struct{}, 1)}
}

func (m *member) report(applied string, problem error) {
	report := Report{Applied: applied}
	if problem != nil {
		report.Problem = strings.ReplaceAll(problem.Error(), "\n", "; ")
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if report == m.pending {
		return
	}
	if problem != nil {
		slog.Warn(report.Problem)
	}
	m.pending = report
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// run keeps the Lease and the Pod's report until ctx ends, and then gives the Lease up.
func (m *member) run(ctx context.Context) {
	elect := sync.OnceFunc(func() {
		slog.Info("took the Lease")
		close(m.elected)
	})
	primary := false
	for ctx.Err() == nil {
		err := call(ctx, "claiming the Lease", m.kubernetes.Claim)
		if holder, held := errors.AsType[HeldError](err); held && primary {
			m.deposed <- string(holder)
			primary = false
			<-ctx.Done()
			break
		}
		delay := renewInterval
		if err == nil {
			primary = true
			elect()
		}
		if primary {
			m.publish(ctx, true, nil)
		} else {
			m.publish(ctx, false, fmt.Errorf("PostgreSQL starts once the Lease is taken: %w", err))
			delay = time.Second
		}
		select {
		case <-ctx.Done():
		case <-m.changed:
		case <-time.After(delay):
		}
	}
	m.publish(ctx, false, nil)
	if primary {
		_ = call(ctx, "releasing the Lease", m.kubernetes.Release)
	}
}

func (m *member) publish(ctx context.Context, primary bool, problem error) {
	m.mutex.Lock()
	report := m.pending
	m.mutex.Unlock()
	report.Primary = primary
	if problem != nil {
		report.Problem = problem.Error()
	}
	_ = call(ctx, "reporting on the Pod", func(ctx context.Context) error { return m.kubernetes.Publish(ctx, report) })
}

// call goes on after ctx ends, because the last report and the release happen then.
func call(ctx context.Context, what string, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), apiTimeout)
	defer cancel()
	err := request(ctx)
	if err != nil {
		slog.Warn(what+" failed", "error", err)
	}
	return err
}
