package pkitest

import "github.com/statehook/statehook/internal/service/pki"

// The manager's tests may not import the hook service, but need the certificates that it would give a Pod.
type (
	// Issuer makes them.
	Issuer = pki.Issuer
	// Pair is one of them, with its key.
	Pair = pki.Pair
)
