package instance

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/flow"
)

const (
	// maxUnsentEvents bounds what waits for the API server. Later ones are dropped.
	maxUnsentEvents = 16
	// A fencing often comes from an outage of the API server, so its Event must outlast one.
	eventPatience = 30 * time.Minute
	eventRetry    = 5 * time.Second
)

// Event is something that has happened to this instance.
type Event struct {
	Type, Reason string
	// Message completes a sentence that begins with the Pod's name.
	Message string
	At      time.Time
}

// chronicle counts promotions, fencings and rewinds, and keeps an Event of each until it is sent. It is for any
// goroutine, and never blocks.
type chronicle struct {
	failovers, switchovers, fencings, rewinds atomic.Uint64

	// predecessor is the Lease's record that this instance's claim has replaced, until the promotion.
	predecessor atomic.Pointer[election.Record]
	unsent      chan Event
}

func newChronicle() *chronicle { return &chronicle{unsent: make(chan Event, maxUnsentEvents)} }

func (c *chronicle) add(eventType, reason, format string, args ...any) {
	select {
	case c.unsent <- Event{Type: eventType, Reason: reason, Message: fmt.Sprintf(format, args...), At: time.Now()}:
	default:
	}
}

func (c *chronicle) notePromotion() {
	switch former := c.predecessor.Swap(nil); {
	case former == nil:
		c.add(corev1.EventTypeNormal, "Promoted", "was promoted, and begins a new timeline")
	case former.Final != 0:
		c.switchovers.Add(1)
		c.add(corev1.EventTypeNormal, "Promoted", "was promoted, after %s had shut down and handed over", former.Holder)
	default:
		c.failovers.Add(1)
		c.add(corev1.EventTypeWarning, "Promoted", "was promoted in a failover, because %s was silent", former.Holder)
	}
}

func (c *chronicle) noteDemotion() {
	c.add(corev1.EventTypeNormal, "Demoted", "accepts no more writes, because the Cluster now follows a source")
}

func (c *chronicle) noteFencing(cause string) {
	c.fencings.Add(1)
	c.add(corev1.EventTypeWarning, "Fenced", "has stopped being the primary, because %s", cause)
}

func (c *chronicle) noteUsersFence() {
	c.add(corev1.EventTypeNormal, "Fenced", "keeps PostgreSQL stopped, as the Cluster's annotation asks")
}

func (c *chronicle) noteRewind(timeline uint64) {
	c.rewinds.Add(1)
	c.add(corev1.EventTypeNormal, "Rewound",
		"was rewound to follow the timeline %d. Any WAL that the new primary lacks is discarded", timeline)
}

// send lasts until ctx ends.
func (c *chronicle) send(ctx context.Context, kubernetes Kubernetes) {
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-c.unsent:
			if err := sendEvent(ctx, kubernetes, event); err != nil {
				slog.Info("an Event is not sent", "reason", event.Reason, "error", err)
			}
		}
	}
}

// sendEvent takes a refusal for an answer: the installation may have Events switched off.
func sendEvent(ctx context.Context, kubernetes Kubernetes, event Event) error {
	for {
		call, cancel := context.WithTimeout(ctx, apiTimeout)
		err := kubernetes.Emit(call, event)
		cancel()
		if err == nil || apierrors.IsForbidden(err) || time.Since(event.At) > eventPatience {
			return err
		}
		if flow.Pause(ctx, eventRetry) != nil {
			return err
		}
	}
}
