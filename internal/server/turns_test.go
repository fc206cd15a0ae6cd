package server_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/server"
	mc "github.com/statehook/statehook/metacontroller"
)

type fakeKind struct {
	mc.Kind
	call func()
}

func (k fakeKind) Call(context.Context, mc.Hook, []byte, mc.Env) (mc.Answer, error) {
	k.call()
	return mc.Answer{}, nil
}

func TestCallsOfAllKindsShareTheTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, begun, finish := make(server.Turns, 2), make(chan bool, 3), make(chan bool)
		call := func(ctx context.Context) error {
			_, err := turns.Limit(fakeKind{call: func() { begun <- true; <-finish }}).Call(ctx, mc.Sync, nil, mc.Env{})
			return err
		}
		for range 3 {
			go func() { _ = call(t.Context()) }()
		}
		synctest.Wait()
		require.Len(t, begun, 2)

		gone, hangUp := context.WithCancel(t.Context())
		hangUp()
		require.ErrorIs(t, call(gone), mc.ErrBadRequest)

		close(finish)
		synctest.Wait()
		require.Len(t, begun, 3)
	})
}

func TestAPanicGivesUpItsTurn(t *testing.T) {
	turns := make(server.Turns, 1)
	require.Panics(t, func() {
		_, _ = turns.Limit(fakeKind{call: func() { panic("bug") }}).Call(t.Context(), mc.Sync, nil, mc.Env{})
	})
	require.Empty(t, turns)
}
