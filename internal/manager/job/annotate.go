package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/manager/flow"
)

// Annotator sets one annotation of the Job.
type Annotator func(ctx context.Context, key, value string) error

type annotatorKey struct{}

// annotateLimit outlasts the moment that the hooks need to let a new Job's manager write on it.
const annotateLimit = 2 * time.Minute

// WithAnnotator returns a context for [Annotate].
func WithAnnotator(ctx context.Context, annotator Annotator) context.Context {
	return context.WithValue(ctx, annotatorKey{}, annotator)
}

// Annotate tells the hooks something that they rely on. It tries for two minutes.
func Annotate(ctx context.Context, key, value string) error {
	annotator, isGiven := ctx.Value(annotatorKey{}).(Annotator)
	if !isGiven {
		return errors.New("this Job cannot set its annotation " + key + "; delete it, so that it is made again")
	}
	ctx, cancel := context.WithTimeout(ctx, annotateLimit)
	defer cancel()
	for {
		err := annotator(ctx, key, value)
		if err == nil {
			return nil
		}
		if flow.Pause(ctx, time.Second/2) != nil {
			return fmt.Errorf("setting the Job's annotation %s: %w", key, err)
		}
	}
}
