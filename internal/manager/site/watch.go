package site

import (
	"context"
	"time"
)

// Look is the outcome of one question. It is zero before the first has ended.
type Look[T any] struct {
	Value   T
	Err     error
	AskedAt time.Time
}

// Succeeded is false before the first answer.
func (l Look[T]) Succeeded() bool { return !l.AskedAt.IsZero() && l.Err == nil }

// IsAfter reports whether the question was asked no earlier than a moment.
func (l Look[T]) IsAfter(moment time.Time) bool {
	return !l.AskedAt.IsZero() && !l.AskedAt.Before(moment)
}

// Watch repeats a question in the background. Its methods are for one goroutine, and none of them waits.
type Watch[T any] struct {
	// Last is the newest outcome that [Watch.Collect] has taken.
	Last Look[T]

	askedAt time.Time
	// running is nil between two questions.
	running chan Look[T]
	cancel  context.CancelFunc
}

// Collect takes the outcome of a question that has ended, and reports whether there was one.
func (w *Watch[T]) Collect() bool {
	select {
	case w.Last = <-w.running:
		w.running = nil
		return true
	default:
		return false
	}
}

// AskEvery starts the question unless one is running, or the last began less than interval ago. It calls wake when
// the outcome is there.
func (w *Watch[T]) AskEvery(
	ctx context.Context, interval time.Duration, wake func(), ask func(context.Context) (T, error),
) {
	if w.running != nil || time.Since(w.askedAt) < interval {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	askedAt, ended := time.Now(), make(chan Look[T], 1)
	w.askedAt = askedAt
	w.running = ended
	w.cancel = cancel
	go func() {
		defer cancel()
		value, err := ask(ctx)
		ended <- Look[T]{Value: value, Err: err, AskedAt: askedAt}
		wake()
	}()
}

// Hurry drops a running question, and makes the next one due at once.
func (w *Watch[T]) Hurry() {
	if w.running != nil {
		w.cancel()
	}
	*w = Watch[T]{Last: w.Last}
}

// Forget is [Watch.Hurry] for a question that has changed.
func (w *Watch[T]) Forget() {
	w.Hurry()
	w.Last = Look[T]{}
}
