package server

import (
	"context"
	"fmt"

	mc "github.com/statehook/statehook/metacontroller"
)

// Turns bounds how many calls are worked on at once. A call in progress holds many times the size of
// its body, and Metacontroller sends dozens together when it starts.
type Turns chan struct{}

// Limit makes a kind's calls wait for a turn. It suits only hooks that never wait for anything else.
// The body has been read by then, so a slow caller holds up nobody.
func (t Turns) Limit(kind mc.Kind) mc.Kind { return limited{kind, t} }

type limited struct {
	mc.Kind
	turns Turns
}

func (l limited) Call(ctx context.Context, hook mc.Hook, body []byte, env mc.Env) (mc.Answer, error) {
	select {
	case l.turns <- struct{}{}:
		defer func() { <-l.turns }()
		return l.Kind.Call(ctx, hook, body, env)
	case <-ctx.Done():
		// Any other error would be logged as a bug.
		return mc.Answer{}, fmt.Errorf("%w: the caller hung up before its turn", mc.ErrBadRequest)
	}
}
