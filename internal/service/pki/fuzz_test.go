package pki_test

import (
	"crypto/rand"
	"crypto/x509"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/service/pki"
)

func FuzzCleaningAPairKeepsItUsableAndItsKeyApart(f *testing.F) {
	issuer := pki.Issuer{Now: time.Now(), Rand: rand.Reader}
	authority, err := issuer.NewAuthority("test")
	require.NoError(f, err)
	client, err := issuer.Client(authority, pki.Pair{}, "app")
	require.NoError(f, err)
	f.Add(client.Cert, client.Key, authority.Cert)
	f.Add(slices.Concat([]byte("\uFEFF"), client.Key, client.Cert, client.Cert), client.Key, authority.Cert)

	f.Fuzz(func(t *testing.T, cert, key, authorities []byte) {
		pair := pki.Pair{Cert: cert, Key: key}
		clean := pair.Clean()
		require.Equal(t, clean, clean.Clean())
		require.Empty(t, pki.Pair{Key: clean.Cert}.Clean().Key)

		if _, err := pki.Verify(pair, authorities, x509.ExtKeyUsageClientAuth, issuer.Now); err == nil {
			_, err = pki.Verify(clean, pki.Bundle(authorities), x509.ExtKeyUsageClientAuth, issuer.Now)
			require.NoError(t, err)
		}
	})
}
