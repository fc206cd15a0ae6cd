package instance

import (
	"context"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/statehook/statehook/internal/manager/postgres"
)

// serveProbes answers the kubelet until the returned server is closed.
func serveProbes(ctx context.Context, layout postgres.Layout, ready func() bool) (*http.Server, error) {
	probes := probes{layout: layout, ready: ready}
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", probe(probes.isAlive))
	mux.Handle("GET /startupz", probe(probes.hasStarted))
	mux.Handle("GET /readyz", probe(probes.isReady))

	address := net.JoinHostPort(layout.Host, strconv.Itoa(layout.StatusPort))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return server, nil
}

func probe(passes func(context.Context) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !passes(r.Context()) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}

type probes struct {
	layout postgres.Layout
	ready  func() bool
}

// isAlive fails for a server that hangs, which would keep the Lease for ever. Any answer passes, even a refusal.
func (p probes) isAlive(ctx context.Context) bool {
	if !p.ready() {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := p.layout.Execute(ctx)
	return err == nil || ctx.Err() == nil
}

func (p probes) hasStarted(context.Context) bool { return p.ready() }

func (p probes) isReady(ctx context.Context) bool {
	return p.ready() && p.layout.Execute(ctx) == nil
}
