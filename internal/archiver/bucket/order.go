package bucket

import (
	"bufio"
	"context"
	"io"
	"net/http"
)

// No store creates an object before it has the whole request. So [PutOptions.After] sends all but the end of the
// request, and holds that back. It is done below the SDKs, which may read the content beforehand to sign it.

// heldBytes is more than the framing that may follow the content in a request.
const heldBytes = 1 << 10

type turnKey struct{}

// inTurn makes the requests of a context wait with their ends until the channel is closed.
func inTurn(ctx context.Context, turn <-chan struct{}) context.Context {
	return context.WithValue(ctx, turnKey{}, turn)
}

// awaitTurn returns at once for a nil channel.
func awaitTurn(ctx context.Context, turn <-chan struct{}) error {
	if turn == nil {
		return nil
	}
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// holdingTransport carries out [inTurn].
type holdingTransport struct{ next http.RoundTripper }

func (t holdingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	turn, _ := ctx.Value(turnKey{}).(<-chan struct{})
	if turn == nil || request.Method == http.MethodHead {
		return t.next.RoundTrip(request)
	}
	if request.Body == nil || request.Body == http.NoBody {
		if err := awaitTurn(ctx, turn); err != nil {
			return nil, err
		}
		return t.next.RoundTrip(request)
	}
	held := request.Clone(ctx)
	content := bufio.NewReaderSize(request.Body, 64<<10)
	held.Body = &heldBody{Closer: request.Body, ctx: ctx, turn: turn, content: content}
	held.GetBody = nil
	return t.next.RoundTrip(held)
}

type heldBody struct {
	io.Closer
	ctx     context.Context
	turn    <-chan struct{}
	content *bufio.Reader
}

func (b *heldBody) Read(p []byte) (int, error) {
	_, _ = b.content.Peek(2 * heldBytes)
	if free := b.content.Buffered() - heldBytes; free > 0 {
		return b.content.Read(p[:min(len(p), free)])
	}
	if err := awaitTurn(b.ctx, b.turn); err != nil {
		return 0, err
	}
	return b.content.Read(p)
}
