package sqladmin

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/common/usertext"
)

// The values of sslmode mean what they mean to libpq, on both engines. Without one, a server with
// a CA is verified in full, and any other is treated as with prefer.
const (
	sslDisable    = "disable"
	sslPrefer     = "prefer"
	sslRequire    = "require"
	sslVerifyCA   = "verify-ca"
	sslVerifyFull = "verify-full"
)

var sslModes = []string{sslDisable, sslPrefer, sslRequire, sslVerifyCA, sslVerifyFull}

func parseSSLMode(rawQuery string) (string, error) {
	query, err := url.ParseQuery(rawQuery)
	mode := query.Get("sslmode")
	given := query.Has("sslmode")
	query.Del("sslmode")
	switch {
	case err != nil || len(query) > 0:
		return "", errors.New("may have no parameter but sslmode")
	case given && !slices.Contains(sslModes, mode):
		return "", fmt.Errorf("has an sslmode that is none of %s", strings.Join(sslModes, ", "))
	}
	return mode, nil
}

// Trusting returns the server with a private CA in place of the system's. An error completes the sentence
// "the CA ...".
func (s Server) Trusting(caPEM []byte) (Server, error) {
	// Tenants get a copy of the CA, so a private key that was pasted along with it must not stay.
	certificates := onlyCertificates(caPEM)
	if !x509.NewCertPool().AppendCertsFromPEM(certificates) {
		return Server{}, errors.New("holds no PEM certificate")
	}
	switch s.sslMode {
	case sslDisable, sslPrefer:
		return Server{}, fmt.Errorf("would be ignored with sslmode=%s", s.sslMode)
	case sslRequire:
		s.sslMode = sslVerifyCA
	case "":
		s.sslMode = sslVerifyFull
	}
	s.caPEM = string(certificates)
	return s, nil
}

// WithAnyHostName accepts every certificate from the server's CA, whichever host it names.
func (s Server) WithAnyHostName() Server {
	s.sslMode = sslVerifyCA
	return s
}

// onlyCertificates returns the certificates of a PEM file, without its other blocks.
func onlyCertificates(file []byte) []byte {
	var certificates []byte
	rest := []byte(usertext.WithoutMark(file))
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		if block == nil {
			return certificates
		}
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
}

// CA is the private authority that the server's certificate is checked against, in PEM, or "".
func (s Server) CA() string { return s.caPEM }

func (s Server) tlsOptional() bool { return s.sslMode == "" || s.sslMode == sslPrefer }

// tlsConfig is nil when TLS is off.
func (s Server) tlsConfig() *tls.Config {
	if s.sslMode == sslDisable {
		return nil
	}
	config := &tls.Config{ServerName: s.Host, InsecureSkipVerify: s.sslMode != sslVerifyFull}
	if s.caPEM != "" {
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM([]byte(s.caPEM))
	}
	if s.sslMode == sslVerifyCA {
		config.VerifyConnection = func(peer tls.ConnectionState) error {
			return verifyChain(peer.PeerCertificates, config.RootCAs)
		}
	}
	return config
}

// verifyChain checks who issued a certificate, but not which host it is for.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates}); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
