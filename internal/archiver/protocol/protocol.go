// Package protocol is all that the manager and the archiver say to each other. It touches nothing.
//
// The manager runs `archiver COMMAND`, and writes one [Request] to its standard input. The archiver answers with a
// [Message] on each line of its standard output, and the last one has the result or the failure. The end of the
// standard input calls the command off, so an archiver never outlives its manager.
//
// Both programs come from the same image, so nothing here has to stay as it is.
package protocol

import (
	"encoding/json"
	"errors"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
)

// Command is the name of one of the archiver's commands, with the types of its parameters and of its result.
type Command[Params, Result any] string

// Nothing is the parameters or the result of a command that has none.
type Nothing struct{}

// Request is a command's input.
type Request[Params any] struct {
	// Store has its ServerName set.
	Store *v1alpha1.ObjectStore `json:"store"`
	// InputDir holds a [contract.SecretFile] for each key that the store refers to.
	InputDir string `json:"inputDir"`
	Params   Params `json:"params"`
}

// Message has one of its fields set.
type Message struct {
	Progress *Progress       `json:"progress,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Failure  *Failure        `json:"failure,omitempty"`
}

// Progress says how far a command has got.
type Progress struct {
	// Bytes have been moved so far, of Total. That is 0 if it is not known.
	Bytes int64 `json:"bytes,omitempty"`
	Total int64 `json:"total,omitempty"`
	// Finished names a file that the command is done with.
	Finished string `json:"finished,omitempty"`
}

// Kind is an error that [errors.Is] still finds after it has passed from the archiver to the manager.
type Kind string

func (k Kind) Error() string { return string(k) }

// Errors that mean that the store has answered. No other error says anything about what it holds.
const (
	ErrNoSuchObject Kind = "the store has no such object"
	ErrNoSuchBucket Kind = "the bucket does not exist"
	ErrExists       Kind = "the object exists already"
	ErrRefused      Kind = "the store refuses the credentials"
)

// Failure is a command's error.
type Failure struct {
	Message string `json:"message"`
	// Kind is the first one that the error wraps, if any.
	Kind Kind `json:"kind,omitempty"`
	// IsHopeless stands for a [contract.HopelessError].
	IsHopeless bool `json:"isHopeless,omitempty"`
}

// FailureOf describes an error.
func FailureOf(err error) *Failure {
	kind, _ := errors.AsType[Kind](err)
	_, isHopeless := errors.AsType[contract.HopelessError](err)
	return &Failure{Message: err.Error(), Kind: kind, IsHopeless: isHopeless}
}

// Err is the opposite of [FailureOf].
func (f *Failure) Err() error {
	if f.IsHopeless {
		return contract.HopelessError{Err: f}
	}
	return f
}

func (f *Failure) Error() string { return f.Message }

// Is finds the failure's [Kind].
func (f *Failure) Is(target error) bool { return f.Kind != "" && target == error(f.Kind) }
