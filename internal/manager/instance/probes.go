package instance

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// serveProbes answers the kubelet until the returned server is closed.
func serveProbes(ctx context.Context, layout postgres.Layout, ready func() bool) (*http.Server, error) {
	probes := &probes{layout: layout, ready: ready, began: time.Now()}
	mux := http.NewServeMux()
	mux.Handle("GET "+contract.LivenessPath, probe(probes.isAlive))
	mux.Handle("GET "+contract.StartupPath, probe(probes.hasStarted))
	mux.Handle("GET "+contract.ReadinessPath, probe(probes.isReady))

	address := net.JoinHostPort(layout.Host, strconv.Itoa(layout.StatusPort))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return server, nil
}

// probe gives a check the parameters of the URL. The answer has no body, because any Pod can ask.
func probe(passes func(context.Context, url.Values) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !passes(r.Context(), r.URL.Query()) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}

type probes struct {
	layout postgres.Layout
	ready  func() bool

	began time.Time
	// hasStartedOnce is set for good by the first probe that finds the server started.
	hasStartedOnce atomic.Bool
}

// isAlive fails for a server that hangs, which would keep the Lease for ever. Any answer passes, even a refusal.
func (p *probes) isAlive(ctx context.Context, parameters url.Values) bool {
	if p.isLateToStart(parameters.Get(contract.StartDelayParameter)) {
		return false
	}
	if !p.ready() {
		return true
	}
	timeout := queryTimeout
	if seconds, err := strconv.ParseInt(parameters.Get(contract.TimeoutParameter), 10, 32); err == nil {
		timeout = time.Duration(seconds) * time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := p.layout.Session(ctx, postgres.MaintenanceDatabase, nil)
	return err == nil || ctx.Err() == nil
}

// isLateToStart stands in for the startup probe of a Pod that has none.
func (p *probes) isLateToStart(startDelay string) bool {
	seconds, err := strconv.ParseInt(startDelay, 10, 32)
	if err != nil || p.hasStartedOnce.Load() {
		return false
	}
	// A server with its role has started, even if it has no connection to spare for this probe.
	if p.ready() || p.isFenced() {
		p.hasStartedOnce.Store(true)
		return false
	}
	if time.Since(p.began) <= time.Duration(seconds)*time.Second {
		return false
	}
	// A restart would interrupt a rewind, which costs the data, and cures no data that has diverged.
	marks := markers{layout: p.layout}
	return !disk.Exists(marks.divergedFile())
}

// hasStarted passes for a fenced instance, whose container the kubelet would otherwise restart.
func (p *probes) hasStarted(ctx context.Context, parameters url.Values) bool {
	return p.isReady(ctx, parameters) || p.isFenced()
}

func (p *probes) isFenced() bool {
	input, err := p.layout.ReadInput()
	return err == nil && input.Plan.Fences(p.layout.Instance)
}

// startPatience is below the shortest period and timeout of a probe, so that no try comes later for it.
const startPatience = 900 * time.Millisecond

// awaitFirstRole holds a try, so that a server that starts meanwhile need not wait for the next.
func (p *probes) awaitFirstRole(ctx context.Context) {
	hasRole := func(context.Context) (bool, error) { return p.hasStartedOnce.Load() || p.ready(), nil }
	_ = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, startPatience, true, hasRole)
}

func (p *probes) isReady(ctx context.Context, parameters url.Values) bool {
	p.awaitFirstRole(ctx)
	if !p.ready() {
		return false
	}
	p.hasStartedOnce.Store(true)
	switch v1alpha1.ProbeType(parameters.Get(contract.ProbeTypeParameter)) {
	case v1alpha1.ProbeIsReady:
		return p.acceptsConnections(ctx)
	case v1alpha1.ProbeStreaming:
		return p.streams(ctx, parameters.Get(contract.MaximumLagParameter))
	default:
		return p.layout.Execute(ctx) == nil
	}
}

// acceptsConnections judges as pg_isready does: a server that refuses this one login is up.
func (p *probes) acceptsConnections(ctx context.Context) bool {
	const cannotConnectNow = "57P03"
	err := p.layout.Execute(ctx)
	refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
	return err == nil || (isRefusal && refusal.Code != cannotConnectNow)
}

// keepsUp takes a condition on the receiver of WAL. A replica that follows no primary lags behind none. It is in an
// election, and clients should not have to wait for its probe if it wins.
const keepsUp = `
SELECT NOT pg_is_in_recovery() OR current_setting('primary_conninfo') = ''
       OR EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming' AND %s)`

func (p *probes) streams(ctx context.Context, maximumLag string) bool {
	isNearEnough := "true"
	if bytes, err := strconv.ParseUint(maximumLag, 10, 64); err == nil {
		isNearEnough = fmt.Sprintf("latest_end_lsn - pg_last_wal_replay_lsn() <= %d", bytes)
	}
	answer, err := p.layout.Query(ctx, fmt.Sprintf(keepsUp, isNearEnough))
	return err == nil && answer[0] == "t"
}
