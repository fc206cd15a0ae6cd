package barman

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
)

// callOptions say how the archiver is run.
type callOptions struct {
	// limit ends a call that takes longer. Without one, only a store that stays silent ends it.
	limit time.Duration
	// onProgress gets each report, in the caller's goroutine.
	onProgress func(protocol.Progress)
}

// An archiver that is called off is killed after one of these times. A long transfer has parts to clear away, but a
// short call must not hold up a change of role.
const (
	graceOfShortCall = time.Second
	graceOfLongCall  = 25 * time.Second
)

// ask is [call] for a command that should be quick.
func ask[P, R any](ctx context.Context, s *Store, command protocol.Command[P, R], params P) (R, error) {
	return call(ctx, s, command, params, callOptions{limit: s.Limit})
}

// call runs one of the archiver's commands. Its error keeps a [protocol.Kind] and a [contract.HopelessError].
func call[P, R any](
	ctx context.Context, s *Store, command protocol.Command[P, R], params P, options callOptions,
) (R, error) {
	var result R
	request := protocol.Request[P]{Store: s.spec, InputDir: s.layout.Path(contract.InputMount), Params: params}
	encoded, err := json.Marshal(request)
	if err != nil {
		return result, err
	}
	if options.limit > 0 {
		var cancel context.CancelFunc
		cause := fmt.Errorf("%s has not answered within %s", s, options.limit)
		ctx, cancel = context.WithTimeoutCause(ctx, options.limit, cause)
		defer cancel()
	}
	last, err := s.runArchiver(ctx, string(command), encoded, options)
	switch {
	case last.Result != nil:
		err = json.Unmarshal(last.Result, &result)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case last.Failure != nil:
		err = fmt.Errorf("%s: %w", s, last.Failure.Err())
	}
	return result, err
}

// runArchiver returns the message with the result or the failure, or else says why there was none.
func (s *Store) runArchiver(
	ctx context.Context, command string, request []byte, options callOptions,
) (protocol.Message, error) {
	cmd := exec.CommandContext(ctx, s.layout.Path(contract.Archiver), command)
	var stderr bytes.Buffer
	cmd.Stderr = io.MultiWriter(&stderr, os.Stderr)
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr); err != nil {
		return protocol.Message{}, fmt.Errorf("starting the archiver: %w", err)
	}
	cmd.Cancel = stdin.Close
	cmd.WaitDelay = graceOfLongCall
	if options.limit > 0 {
		cmd.WaitDelay = graceOfShortCall
	}
	if err := cmd.Start(); err != nil {
		return protocol.Message{}, fmt.Errorf("starting the archiver: %w", err)
	}
	// If this fails, the archiver has ended, and its exit says why.
	_, _ = stdin.Write(request)
	last, isAnswered := readMessages(stdout, options.onProgress)
	_ = stdin.Close()
	_ = cmd.Wait()
	if !isAnswered {
		return last, fmt.Errorf("the archiver has ended without an answer (%s) %s", cmd.ProcessState, crashOf(&stderr))
	}
	return last, nil
}

// crashOf returns the first line that is not of the archiver's log, which is JSON.
func crashOf(stderr *bytes.Buffer) string {
	for line := range strings.Lines(stderr.String()) {
		if !strings.HasPrefix(line, "{") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

func readMessages(stdout io.Reader, onProgress func(protocol.Progress)) (last protocol.Message, isAnswered bool) {
	decoder := json.NewDecoder(stdout)
	for {
		var message protocol.Message
		if decoder.Decode(&message) != nil {
			return protocol.Message{}, false
		}
		if message.Progress == nil {
			return message, message.Result != nil || message.Failure != nil
		}
		if onProgress != nil {
			onProgress(*message.Progress)
		}
	}
}
