package bucket

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/archiver/protocol"
)

// errNoListing is for a web page, which an SDK would read as an empty listing.
var errNoListing = errors.New("the answer is not that of an object store; check the address")

// answerError is a store's answer to a request that it has not carried out. It has no request ID and no time, which
// would make each repetition look like news.
type answerError struct {
	status        int
	code, message string
	// kind is empty if the answer is none of the known ones.
	kind        protocol.Kind
	isTransient bool
}

// newAnswerError goes by what an HTTP status means everywhere. It never concludes that something is absent, since a
// proxy or a wrong address also gives 404.
func newAnswerError(status int, code, message string) *answerError {
	firstLine, _, _ := strings.Cut(message, "\n")
	answer := &answerError{status: status, code: code, message: strings.TrimSpace(firstLine)}
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		answer.kind = ErrRefused
	case http.StatusPreconditionFailed:
		answer.kind = ErrExists
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		answer.isTransient = true
	}
	return answer
}

func (e *answerError) Error() string {
	answer := strings.TrimSpace(fmt.Sprint(e.status, " ", e.code))
	if e.message != "" {
		answer += fmt.Sprintf(": %.300s", e.message)
	}
	if e.kind == "" {
		return "the store answers " + answer
	}
	return fmt.Sprintf("%s (%s)", e.kind, answer)
}

func (e *answerError) Unwrap() error {
	if e.kind == "" {
		return nil
	}
	return e.kind
}

// withoutURL strips the failure of a connection of the URL, which may hold a signature, and of the local port.
func withoutURL(err error) error {
	if failure, found := errors.AsType[*net.OpError](err); found {
		return &net.OpError{Op: failure.Op, Net: failure.Net, Addr: failure.Addr, Err: failure.Err}
	}
	if failure, found := errors.AsType[*url.Error](err); found {
		return failure.Err
	}
	return err
}

// isTransient reports whether the same request may succeed in a moment.
func isTransient(err error) bool {
	if answer, found := errors.AsType[*answerError](err); found {
		return answer.isTransient
	}
	if _, found := errors.AsType[*tls.CertificateVerificationError](err); found {
		return false
	}
	if lookup, found := errors.AsType[*net.DNSError](err); found {
		return !lookup.IsNotFound
	}
	_, isOfNetwork := errors.AsType[net.Error](err)
	// net/http does not export this error.
	wasIdle := err != nil && strings.Contains(err.Error(), "server closed idle connection")
	return isOfNetwork || wasIdle || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// patience says when to give a store up.
type patience struct {
	// silence ends a request during which nothing moves.
	silence time.Duration
	// The pause between two attempts doubles from firstPause up to maxPause. No attempt begins once the failures have
	// lasted for retrying.
	firstPause, maxPause, retrying time.Duration
}

var defaultPatience = patience{
	silence:    30 * time.Second,
	firstPause: 100 * time.Millisecond,
	maxPause:   5 * time.Second,
	retrying:   20 * time.Second,
}

// retry repeats a request while its failure is transient. It takes the place of the SDKs' own retries, which differ.
func (p patience) retry(ctx context.Context, request func() error) error {
	err := request()
	deadline := time.Now().Add(p.retrying)
	for pause := p.firstPause; isTransient(err) && time.Now().Before(deadline); pause = min(2*pause, p.maxPause) {
		select {
		case <-ctx.Done():
			return err
		// The random half keeps parallel requests from coming back together.
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
		err = request()
	}
	return err
}

// loginError is the failure to get a token, before the store is asked.
type loginError struct {
	// field is the one in the spec that has chosen this login.
	field string
	cause error
}

func (e *loginError) Error() string {
	return fmt.Sprintf("logging in by %s: %.400s", e.field, strings.Join(strings.Fields(e.cause.Error()), " "))
}

func (e *loginError) Unwrap() error { return e.cause }
