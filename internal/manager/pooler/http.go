package pooler

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/statehook/statehook/internal/contract"
)

// serve answers probes and scrapes until stop is called. The Pod is not ready once ctx has ended.
func (m *manager) serve(ctx context.Context) (stop func(), err error) {
	listen := func(port int) (net.Listener, error) {
		return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(m.pod.Address, strconv.Itoa(port)))
	}
	probesListener, err := listen(m.pod.StatusPort)
	if err != nil {
		return nil, err
	}
	metricsListener, err := listen(m.pod.MetricsPort)
	if err != nil {
		_ = probesListener.Close()
		return nil, err
	}

	probes := http.NewServeMux()
	probes.HandleFunc("GET /healthz", m.answerLiveness)
	probes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !m.hasServed.Load() || ctx.Err() != nil {
			http.Error(w, "PgBouncer has not looked a password up yet, or is ending", http.StatusServiceUnavailable)
		}
	})
	metrics := http.NewServeMux()
	metrics.Handle("GET /metrics", &exporter{manager: m})

	probesServer := startServer(probesListener, probes)
	metricsServer := startServer(switchingListener{metricsListener, m.bouncer}, metrics)
	return func() {
		_ = probesServer.Close()
		_ = metricsServer.Close()
	}, nil
}

// answerLiveness fails for a PgBouncer that hangs. Neither a pause nor an absent PostgreSQL keeps the console silent.
func (m *manager) answerLiveness(w http.ResponseWriter, r *http.Request) {
	if !m.bouncer.hasStarted() {
		return
	}
	if _, err := m.bouncer.command(r.Context(), "SHOW VERSION"); err != nil {
		http.Error(w, describe(err), http.StatusServiceUnavailable)
	}
}

func startServer(listener net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    5 * time.Second,
		WriteTimeout:   30 * time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 16 << 10,
		// A caller's failed handshake would be a line in the log each time.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() { _ = server.Serve(listener) }()
	return server
}

// switchingListener follows spec.monitoring.tls and the certificate, so that neither needs a restart.
type switchingListener struct {
	net.Listener
	bouncer *bouncer
}

func (l switchingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	in := l.bouncer.input()
	if err != nil || in == nil || !in.MetricsTLS {
		return conn, err
	}
	certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.X509KeyPair(in.files[contract.CertFile], in.files[contract.KeyFile])
		return &pair, err
	}
	return tls.Server(conn, &tls.Config{MinVersion: tls.VersionTLS13, GetCertificate: certificate}), nil
}
