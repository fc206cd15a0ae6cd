package bucket

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
)

const maxIdleConnections = 64

// newHTTPClient honours HTTPS_PROXY and NO_PROXY. It speaks only HTTP/1, which gives each transfer a connection of its
// own, so that one which falls silent is noticed.
func newHTTPClient(store *v1alpha1.ObjectStore, secrets secrets, silence time.Duration) (*http.Client, error) {
	authorities, err := trustedAuthorities(store, secrets)
	if err != nil {
		return nil, err
	}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: silence}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{Conn: conn, silence: silence}, nil
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dial,
		TLSClientConfig:     &tls.Config{RootCAs: authorities},
		MaxIdleConnsPerHost: maxIdleConnections,
		IdleConnTimeout:     silence / 2,
		DisableCompression:  true,
	}
	// A redirect would need another signature.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: holdingTransport{transport}, CheckRedirect: stay}, nil
}

// trustedAuthorities adds the store's own to those of the system. It returns nil for those of the system alone.
func trustedAuthorities(store *v1alpha1.ObjectStore, secrets secrets) (*x509.CertPool, error) {
	bundleFile := os.Getenv("AWS_CA_BUNDLE")
	if store.EndpointCA == nil && bundleFile == "" {
		return nil, nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if store.EndpointCA != nil {
		if !pool.AppendCertsFromPEM([]byte(secrets.value(store.EndpointCA))) {
			return nil, errBadSecret(store.EndpointCA, "holds no certificate in PEM form")
		}
		return pool, nil
	}
	bundle, err := os.ReadFile(bundleFile)
	if err != nil {
		return nil, fmt.Errorf("reading AWS_CA_BUNDLE: %w", err)
	}
	pool.AppendCertsFromPEM(bundle)
	return pool, nil
}

// watchedConn fails once nothing has moved in either direction for a while.
type watchedConn struct {
	net.Conn
	silence time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.silence))
	n, err := c.Conn.Read(p)
	return n, c.explain(err)
}

// Write also gives more time to the Read that waits for the response meanwhile.
func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence))
	n, err := c.Conn.Write(p)
	return n, c.explain(err)
}

func (c watchedConn) explain(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return silenceError{limit: c.silence}
	}
	return err
}

// silenceError is a [net.Error], so that the SDKs take it for a timeout.
type silenceError struct{ limit time.Duration }

func (e silenceError) Error() string { return fmt.Sprint("the store has been silent for ", e.limit) }
func (silenceError) Timeout() bool   { return true }
func (silenceError) Temporary() bool { return true }
