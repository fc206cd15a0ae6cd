package pgpod

import (
	"crypto/sha256"
	"fmt"

	"github.com/statehook/statehook/api"
)

// Annotations of an instance's Pod.
const (
	// InputAnnotation is the hooks'. It holds the [Input.Hash] that the Pod should have. Any change of a
	// Pod makes the kubelet refresh its volumes at once, which otherwise takes up to a minute.
	InputAnnotation = api.KeyPrefix + "input"
	// AppliedAnnotation is the manager's. It holds the [Input.Hash] that it last acted on.
	AppliedAnnotation = api.KeyPrefix + "applied-input"
	// ProblemAnnotation is the manager's. It says what it could not do.
	ProblemAnnotation = api.KeyPrefix + "problem"
)

// Input is the content of the files in [InputMount].
type Input struct{ Spec, Password, Cert, Key []byte }

// Hash changes with any file. The private key in it keeps readers from testing guesses of the password.
func (i Input) Hash() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%x %x %x %x", i.Spec, i.Password, i.Cert, i.Key)))
}
