package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// download is the answer to one request for an object.
type download struct {
	body io.ReadCloser
	// length is that of the body, or negative if the store has not told it.
	length int64
	// version changes when the object is replaced.
	version string
}

// resumingReader asks for the rest of an object when its connection breaks, so that a large download survives that.
type resumingReader struct {
	ctx    context.Context
	folder *folder
	key    string

	// first is the first answer, which says what the object is.
	first *download
	// body is nil after a failure.
	body   io.ReadCloser
	offset int64
}

func (r *resumingReader) connect() error {
	answer, err := r.folder.provider.get(r.ctx, r.key, r.offset)
	switch {
	case r.first != nil && errors.Is(err, ErrNoSuchObject):
		// This must not pass for an object that was never there.
		return errors.New("the object was deleted meanwhile")
	case err != nil:
		return err
	case r.first == nil:
		r.first = &answer
	case answer.version != r.first.version || answer.length != r.first.length-r.offset:
		answer.body.Close()
		return errors.New("the connection broke, and the store does not send the rest of the same object")
	}
	r.body = answer.body
	return nil
}

func (r *resumingReader) Read(p []byte) (int, error) {
	var n int
	var isAtEnd bool
	err := r.folder.patience.retry(r.ctx, func() (err error) {
		n, isAtEnd, err = r.readOnce(p)
		return err
	})
	switch {
	case err != nil:
		return 0, &TransferError{fmt.Errorf("downloading %s: %w", r.key, err)}
	case isAtEnd:
		return n, io.EOF
	}
	return n, nil
}

// readOnce fails only if it has read nothing.
func (r *resumingReader) readOnce(p []byte) (n int, isAtEnd bool, err error) {
	if r.offset == r.first.length {
		return 0, true, nil
	}
	if r.body == nil {
		if err := r.connect(); err != nil {
			return 0, false, err
		}
	}
	n, err = r.body.Read(p)
	r.offset += int64(n)
	switch {
	case err == nil:
		return n, false, nil
	case errors.Is(err, io.EOF) && r.offset >= r.first.length:
		return n, true, nil
	}
	_ = r.Close()
	if n > 0 {
		return n, false, nil
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return 0, false, withoutURL(err)
}

func (r *resumingReader) Close() error {
	if r.body == nil {
		return nil
	}
	body := r.body
	r.body = nil
	return body.Close()
}

// TransferError is a download's failure halfway. It says nothing against the object itself.
//
// It hides its cause from [errors.Is], since readers take [io.EOF] and its like for the end of the content.
type TransferError struct{ cause error }

func (e *TransferError) Error() string { return e.cause.Error() }
