package metacontroller

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Events is the kind of the children that tell `kubectl describe` what has happened to a parent.
//
// No controller declares this kind, because Metacontroller would then cache every Event of the cluster. It creates
// such a child all the same, and never looks at it again. So an Event is in only the answer that makes the
// change: if it is refused it is not tried again, and once it has expired it does not come back.
var Events = NewType[corev1.Event](Resource{APIVersion: "v1", Kind: "Event", Plural: "events", CreateOnly: true})

const (
	// Metacontroller writes children one at a time, and Events come before Pods and Secrets.
	maxEventsPerAnswer = 12

	// This is the limit of the API events.k8s.io, which serves the same objects.
	maxEventMessageBytes = 1024

	eventSource = "statehook"
)

// events returns the Events for what an answer with this status and these children changes.
func (r *Response) events(last []metav1.Condition, ready metav1.Condition, status fields, children []fields) []fields {
	// Metacontroller applies no child together with "finalized", and a terminating namespace takes none.
	if !r.emitsEvents || r.finalized || r.observed.NamespaceTerminating() {
		return nil
	}
	change := statusChange{
		generation:     r.parent.Metadata.Generation,
		lastConditions: last,
		ready:          ready,
		findings:       r.findings,
		fields:         status,
	}
	if len(r.facts) > 0 {
		change.lastFields = split[rawFields](r.parent.Status)
	}
	transitions := change.transitions(r.facts)
	transitions = append(transitions, rotations(r.observed, children)...)

	var events []fields
	for _, happened := range transitions[:min(len(transitions), maxEventsPerAnswer)] {
		event := canonical(r.newEvent(happened))
		name := eventName(&r.parent.Metadata, change.lastReady(), happened, r.observed.Now)
		r.children.setIdentity(event, Events.Resource, name)
		events = append(events, event)
	}
	return events
}

func (r *Response) newEvent(happened transition) *corev1.Event {
	now := metav1.NewTime(r.observed.Now)
	event := &corev1.Event{
		InvolvedObject: corev1.ObjectReference{
			APIVersion: r.parent.APIVersion,
			Kind:       r.parent.Kind,
			Namespace:  r.parent.Metadata.Namespace,
			Name:       r.parent.Metadata.Name,
			UID:        r.parent.Metadata.UID,
		},
		Type:                corev1.EventTypeNormal,
		Reason:              happened.reason,
		Message:             shorten(happened.message, maxEventMessageBytes),
		Source:              corev1.EventSource{Component: eventSource},
		ReportingController: eventSource,
		FirstTimestamp:      now,
		LastTimestamp:       now,
		Count:               1,
	}
	if happened.isWarning {
		event.Type = corev1.EventTypeWarning
	}
	return event
}

// shorten cuts a text to the limit, and never within a character.
func shorten(text string, maxBytes int) string {
	const ellipsis = "..."
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes-len(ellipsis)], "") + ellipsis
}
