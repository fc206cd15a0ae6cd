package metacontroller

import (
	"errors"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
)

// Response collects what a hook wants. Every observed child that the hook does not mention stays
// as it was last applied.
type Response struct {
	observed *Observed
	// parent has the status as it was last reported.
	parent *rawParent

	children  desiredChildren
	findings  findings
	status    fields
	resync    time.Duration
	finalized bool

	emitsEvents bool
	facts       []Fact
}

// Reply is the body that answers a sync or finalize call.
type Reply struct {
	Status             map[string]any   `json:"status"`
	Children           []map[string]any `json:"children"`
	ResyncAfterSeconds float64          `json:"resyncAfterSeconds,omitzero"`
	Finalized          bool             `json:"finalized,omitzero"`
}

func newResponse(definition Definition, observed *Observed, parent *rawParent) *Response {
	return &Response{observed: observed, parent: parent, children: newDesiredChildren(definition, observed)}
}

// Want asks for children. The kind, the namespace and the parent's label are filled in.
// A later call for the same child replaces an earlier one. A Pod that exists keeps its spec, whatever is asked.
func (r *Response) Want(children ...Object) {
	for _, child := range children {
		r.children.want(child)
	}
}

// Release gives up observed children, which Metacontroller then deletes. Nothing else removes a
// child from a response. A nil child is skipped, so a lookup can be passed as it is.
func (r *Response) Release(children ...Object) {
	for _, child := range children {
		if !reflect.ValueOf(child).IsNil() {
			r.children.release(child)
		}
	}
}

// SetStatus reports a pointer to the kind's status struct, whose conditions are ignored.
// Without it, the fields of the last status are reported again.
func (r *Response) SetStatus(status any) { r.status = toFields(status) }

// ResyncAfter asks for another call after the delay, even if nothing changes. The shortest wins.
func (r *Response) ResyncAfter(delay time.Duration) {
	if r.resync == 0 || delay < r.resync {
		r.resync = delay
	}
}

// Finalized lets the parent go. Its children are then left to the garbage collector.
func (r *Response) Finalized() { r.finalized = true }

// reply completes the response once the hook has returned. An error is a bug in the hook.
func (r *Response) reply() (Reply, error) {
	if err := errors.Join(r.children.bugs...); err != nil {
		return Reply{}, err
	}
	if taken := r.children.withholdConflicts(); len(taken) > 0 {
		r.Stall(ConditionChildrenOwned, ReasonNameConflict,
			"These names are taken by objects that do not belong to this %s: %s. Remove them, or use another name.",
			r.parent.Kind, strings.Join(taken, ", "))
	}
	deleting := r.observed.parent.GetDeletionTimestamp() != nil
	conditions, err := r.findings.conditions(deleting, r.finalized)
	if err != nil {
		return Reply{}, err
	}
	resync := r.resync
	if resync <= 0 && !r.finalized {
		resync = r.findings.resyncDelay()
	}
	last := decodeConditions(r.parent.Status)
	status := nextStatus(r.parent, r.status, conditions, last, r.observed.Now)
	ready := meta.FindStatusCondition(conditions, api.ConditionReady)
	children := r.children.list()
	return Reply{
		Status:             status,
		Children:           append(children, r.events(last, *ready, status, children)...),
		ResyncAfterSeconds: resync.Seconds(),
		Finalized:          r.finalized,
	}, nil
}

// stuckAfter is how long a deletion may take before it is logged and counted as stuck.
const stuckAfter = 10 * time.Minute

// stuckCondition is what a parent still waits for, long after its deletion. Otherwise it is nil.
func (r *Response) stuckCondition() *metav1.Condition {
	deleted := r.observed.parent.GetDeletionTimestamp()
	if deleted == nil || r.finalized || r.observed.Now.Sub(deleted.Time) < stuckAfter {
		return nil
	}
	return new(r.findings.worst().Condition)
}
