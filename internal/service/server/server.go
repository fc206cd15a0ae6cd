// Package server listens for hook calls. They carry passwords, so beyond loopback it insists on TLS and a token.
// It opens one port, and reads the files of the certificate, its key and the token.
package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/common/usertext"
)

// shutdownGrace is how long calls in flight get to finish. It is Metacontroller's own timeout for a call.
const shutdownGrace = 10 * time.Second

// Config says where and how to listen.
type Config struct {
	// Listen is the address, as HOST:PORT.
	Listen string
	// These files are optional on loopback.
	CertFile, KeyFile, TokenFile string
	// Insecure allows an address beyond loopback without TLS and a token.
	Insecure bool
}

// Listener is an open port.
type Listener struct {
	// Token is what callers must present. It is empty if there is no token file.
	Token string

	socket net.Listener
	scheme string
}

// Listen reads the files and opens the port.
func Listen(ctx context.Context, config Config) (*Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", config.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	useTLS := config.CertFile != ""
	protected := useTLS && config.TokenFile != ""
	if !address.IP.IsLoopback() && !protected && !config.Insecure {
		return nil, fmt.Errorf("%q is not a loopback address, and hook calls carry passwords: "+
			"give --tls-cert, --tls-key and --token-file, or else --insecure", config.Listen)
	}
	token, err := readToken(config.TokenFile)
	if err != nil {
		return nil, fmt.Errorf("--token-file: %w", err)
	}
	var certificate tls.Certificate
	if useTLS {
		certificate, err = tls.LoadX509KeyPair(config.CertFile, config.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}

	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	if err != nil {
		return nil, err
	}
	if !useTLS {
		return &Listener{Token: token, socket: socket, scheme: "http"}, nil
	}
	tlsConfig := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return &Listener{Token: token, socket: tls.NewListener(socket, tlsConfig), scheme: "https"}, nil
}

// readToken returns "" if there is no path.
func readToken(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	words := strings.Fields(usertext.WithoutMark(content))
	unprintable := func(r rune) bool { return r < '!' || r > '~' }
	if len(words) != 1 || strings.ContainsFunc(words[0], unprintable) {
		return "", fmt.Errorf("%s must hold one word of printable ASCII", path)
	}
	return words[0], nil
}

// URL is where the listener can be reached.
func (l *Listener) URL() string { return l.scheme + "://" + l.socket.Addr().String() }

// Serve answers until ctx ends, and then lets the calls in flight finish.
func (l *Listener) Serve(ctx context.Context, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      time.Minute,
		// Longer than Go's clients keep a connection, so that they are the ones to close it.
		IdleTimeout: 2 * time.Minute,
		ErrorLog:    slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l.socket) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	return server.Shutdown(grace)
}
