package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
)

// session is what a command works with.
type session struct {
	store  *v1alpha1.ObjectStore
	bucket bucket.Bucket
	// report tells the manager at once. It is for any goroutine.
	report func(protocol.Progress)
}

// command is one that the manager can run.
type command struct {
	name string
	run  func(ctx context.Context, s session, params json.RawMessage) (result any, err error)
}

// newCommand ties a command of the protocol to its work.
func newCommand[Params, Result any](
	name protocol.Command[Params, Result], work func(context.Context, session, Params) (Result, error),
) command {
	run := func(ctx context.Context, s session, encoded json.RawMessage) (any, error) {
		var params Params
		if err := json.Unmarshal(encoded, &params); err != nil {
			return nil, fmt.Errorf("reading the parameters: %w", err)
		}
		return work(ctx, s, params)
	}
	return command{name: string(name), run: run}
}

// serve answers one request.
func (c command) serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var sending sync.Mutex
	send := func(message protocol.Message) {
		sending.Lock()
		defer sending.Unlock()
		// A manager that has gone has also ended the input.
		_ = json.NewEncoder(out).Encode(message)
	}
	result, err := c.answer(ctx, in, func(progress protocol.Progress) { send(protocol.Message{Progress: &progress}) })
	if err != nil {
		send(protocol.Message{Failure: protocol.FailureOf(err)})
		return err
	}
	send(protocol.Message{Result: result})
	return nil
}

func (c command) answer(ctx context.Context, in io.Reader, report func(protocol.Progress)) (json.RawMessage, error) {
	var request protocol.Request[json.RawMessage]
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return nil, fmt.Errorf("reading the request: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, in)
		cancel()
	}()
	folder, err := bucket.Open(ctx, request.Store, request.InputDir)
	if err != nil {
		return nil, err
	}
	result, err := c.run(ctx, session{store: request.Store, bucket: folder, report: report}, request.Params)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}
