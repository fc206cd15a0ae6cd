package instance

import (
	"context"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/statehook/statehook/internal/postgres"
)

// serveProbes answers the kubelet until the returned server is closed.
func serveProbes(ctx context.Context, layout postgres.Layout, ready *atomic.Bool) (*http.Server, error) {
	probe := func(passes func(context.Context) bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if !passes(r.Context()) {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}
	}
	mux := http.NewServeMux()
	// The manager ends when PostgreSQL does. To kill a server that is only slow would make things worse.
	mux.Handle("GET /healthz", probe(func(context.Context) bool { return true }))
	mux.Handle("GET /startupz", probe(func(context.Context) bool { return ready.Load() }))
	mux.Handle("GET /readyz", probe(func(ctx context.Context) bool { return ready.Load() && layout.Execute(ctx) == nil }))

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(layout.Host, strconv.Itoa(layout.StatusPort)))
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return server, nil
}
