// Package pooler is the manager in a Pooler's Pod. It writes PgBouncer's configuration, runs PgBouncer, reloads it when
// the input changes, checks that it can look passwords up, serves the probes and the metrics, and lets transactions
// finish before the Pod ends. Package pause takes the clients through a switchover.
//
// It writes to the Pod's memory volume, and talks to PgBouncer, to the Cluster and to the API server.
package pooler

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/pooler/pause"
)

const (
	// tick is how often the mounted files are read, and a lookup that has failed is tried again.
	tick = time.Second
	// checkInterval is how often a lookup that works is checked.
	checkInterval = 10 * time.Second
)

// Pod says where the manager finds its files and ports.
type Pod struct {
	// InputDir is the mounted Secret. RunDir takes the configuration and the console's socket.
	InputDir, RunDir string
	// Address is where everything listens. Empty stands for all addresses.
	Address string
	// Port is PgBouncer's, and ServerPort is PostgreSQL's.
	Port, ServerPort, StatusPort, MetricsPort int
	// StartParameters are those that PgBouncer reads only when it starts.
	StartParameters map[string]string
	// GracePeriod is the time from SIGTERM until the kubelet kills the container.
	GracePeriod time.Duration
}

// manager is what the goroutines share. Only [manager.keepCurrent] changes it.
type manager struct {
	pod     Pod
	source  *source
	reports *publisher
	bouncer *bouncer

	// follower is nil until PgBouncer runs.
	follower atomic.Pointer[pause.Follower]
	// hasServed is set once a lookup has worked. It stays set, so that the Pod stays in its Service during a
	// switchover.
	hasServed atomic.Bool

	report    contract.PoolerReport
	nextCheck time.Time
}

// Run lasts until ctx has ended and the transactions have finished, or until PgBouncer exits. The container then ends,
// so PgBouncer never outlives its manager.
func Run(ctx context.Context, pod Pod, kubernetes Kubernetes) error {
	program, err := findProgram()
	if err != nil {
		return err
	}
	if err := raiseFileLimit(); err != nil {
		slog.Warn("the limit of open files cannot be raised", "error", err)
	}
	m := &manager{
		pod:     pod,
		source:  newSource(pod.InputDir, kubernetes),
		reports: newPublisher(kubernetes),
		bouncer: &bouncer{pod: pod, program: program, ownPassword: rand.Text()},
	}
	stopServing, err := m.serve(ctx)
	if err != nil {
		return err
	}
	defer stopServing()
	stopWatching := background(ctx, m.source.watch, m.reports.run)
	defer stopWatching()

	if err := m.start(ctx); err != nil || !m.bouncer.hasStarted() {
		return err
	}
	defer m.bouncer.process.kill()
	follower := pause.New(m.pauseOptions())
	m.follower.Store(follower)
	stopFollowing := background(ctx, follower.Run, m.keepCurrent)
	defer stopFollowing()

	select {
	case <-m.bouncer.process.exited:
		return fmt.Errorf("PgBouncer has exited: %w", m.bouncer.process.failure())
	case <-ctx.Done():
		m.drain(context.WithoutCancel(ctx), stopFollowing)
		return nil
	}
}

// background runs tasks past the end of ctx, until stop is called. That waits for them, and can be repeated.
func background(ctx context.Context, tasks ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { task(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// start returns once PgBouncer runs, or ctx has ended. If PgBouncer refuses the input, a container that has restarted
// takes the last one that worked. A new Pod waits for a better one, and so replaces no Pod that serves.
func (m *manager) start(ctx context.Context) error {
	for ctx.Err() == nil {
		if next, isNew := m.examineInput(ctx); isNew {
			if next == nil {
				next = m.bouncer.lastWorking()
			}
			if next != nil {
				return m.bouncer.start(ctx, next)
			}
			m.reports.set(m.report)
		}
		m.source.await(ctx, tick)
	}
	return nil
}

// examineInput begins the report about an input that has changed. It returns nil for one that PgBouncer refuses.
func (m *manager) examineInput(ctx context.Context) (next *input, isNew bool) {
	files, err := m.source.read()
	if err != nil {
		slog.Warn("the input cannot be read", "error", err)
		return nil, false
	}
	hash := files.Hash()
	if hash == m.report.Applied {
		return nil, false
	}
	next, err = parseInput(files)
	if err == nil {
		err = m.bouncer.try(ctx, next)
	}
	if errors.Is(err, errNoVerdict) {
		slog.Warn("the input cannot be tried", "error", err)
		return nil, false
	}
	m.report = contract.PoolerReport{Applied: hash}
	m.nextCheck = time.Time{}
	if err != nil {
		slog.Error("PgBouncer refuses the settings", "error", err)
		m.report.Refusal = err.Error()
		return nil, true
	}
	return next, true
}

// keepCurrent applies each new input, checks the lookup, and reports.
func (m *manager) keepCurrent(ctx context.Context) {
	// isPaused is what PgBouncer was last told.
	isPaused := false
	for ; ctx.Err() == nil; m.source.await(ctx, tick) {
		if next, _ := m.examineInput(ctx); next != nil {
			reload := func() error { return m.bouncer.reload(ctx, next) }
			if err := m.follower.Load().Reload(ctx, reload); err != nil {
				slog.Error("PgBouncer cannot be reloaded", "error", err)
				m.report = contract.PoolerReport{}
				continue
			}
			slog.Info("reloaded PgBouncer", "input", m.report.Applied)
		}
		if wanted := m.bouncer.input().Paused; wanted != isPaused {
			if err := m.follower.Load().SetPaused(ctx, wanted); err != nil {
				slog.Error("spec.pgbouncer.paused cannot be applied", "error", err)
				continue
			}
			isPaused = wanted
		}
		m.checkLookup(ctx)
		if isPaused {
			// Its clients are to wait, and not to be turned away.
			m.hasServed.Store(true)
		}
		m.reports.set(m.report)
	}
}

// checkLookup has no verdict during a pause, when the query would only wait.
func (m *manager) checkLookup(ctx context.Context) {
	follower := m.follower.Load()
	if time.Now().Before(m.nextCheck) || follower.IsPaused() {
		return
	}
	err := m.bouncer.checkLookup(ctx)
	switch {
	case err == nil:
		m.hasServed.Store(true)
		m.nextCheck = time.Now().Add(checkInterval)
		m.report.LoginsWork, m.report.LoginProblem = true, ""
	case ctx.Err() == nil && !follower.IsPaused():
		if m.report.LoginProblem != err.Error() {
			slog.Warn("PgBouncer cannot look passwords up", "error", err)
		}
		m.report.LoginsWork, m.report.LoginProblem = false, err.Error()
	}
}

func (m *manager) pauseOptions() pause.Options {
	return pause.Options{
		Service:  m.bouncer.input().Host,
		Type:     m.bouncer.input().Type,
		Connect:  m.bouncer.connectAsPoolerRole,
		Console:  m.bouncer.console,
		Redirect: m.bouncer.redirect,
	}
}
