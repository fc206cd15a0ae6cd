package metacontroller

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Hook is the name of a hook, and the first segment of its route.
type Hook string

// The hooks of a CompositeController.
const (
	Sync      Hook = "sync"
	Finalize  Hook = "finalize"
	Customize Hook = "customize"
)

// HookFunc fills in the response to a request. It returns no error: trouble is a condition.
type HookFunc[P Object] func(ctx context.Context, req *Request[P], res *Response)

// Controller ties a parent kind to its functions.
type Controller[P Parent] struct {
	Parent   Type[P]
	Children []Resource
	// Related lists the kinds that Customize asks for, beyond Namespaces and the kinds of Children.
	Related []Resource

	// Customize names the related objects. Metacontroller caches the answer for each generation, so
	// it may depend on the spec alone. It is called for invalid specs too.
	Customize func(parent P) []Rule
	// Sync is called for a valid spec.
	Sync HookFunc[P]
	// Invalid, if set, is called in place of Sync to do what does not depend on the spec.
	Invalid HookFunc[P]
	// Excuse, if set, returns the faults that the parent already runs with, as after validation has become
	// stricter. A spec that has no others goes to Sync, with a warning.
	Excuse func(req *Request[P]) field.ErrorList
	// Adopt, if set, is called in place of both while an earlier parent of this name has left objects
	// behind. Without it, the user is told how to hand them over.
	Adopt func(req *Request[P], res *Response, unclaimed []Leftover)
	// Finalize is called once the parent's owner has asked to delete it together with its children.
	// It calls [Response.Finalized], or says in a condition what it waits for.
	Finalize HookFunc[P]
	// OnlySetsOwners, if set, reports whether Finalize would do no more for a parent than set the owners of its
	// children. That cannot harm an orphan, so it is also called when an orphan deletion is only suspected.
	OnlySetsOwners func(parent P) bool

	// Events adds an Event to the answer for each transition of a condition, and for each Secret that gets new values.
	Events bool
	// Facts are the fields of the status whose changes get an Event too.
	Facts []Fact
}

// Definition is what a CompositeController needs to know about a kind.
type Definition struct {
	Parent            Resource
	Children, Related []Resource
}

// Name is the CompositeController's name. It is part of the finalizer, and can never change.
func (d Definition) Name() string { return "statehook-" + d.Parent.Plural }

// Finalizer is the finalizer that Metacontroller puts on each parent.
func (d Definition) Finalizer() string { return "metacontroller.io/compositecontroller-" + d.Name() }

// Reads lists every kind that may come as a related object.
func (d Definition) Reads() []Resource {
	return slices.Concat([]Resource{Namespaces.Resource}, d.Children, d.Related)
}

// Env is all that a hook knows beyond its request.
type Env struct {
	Now  time.Time
	Rand io.Reader
}

// LiveEnv is the real clock and real randomness.
func LiveEnv() Env { return Env{Now: time.Now(), Rand: rand.Reader} }

// Answer is the outcome of a hook call.
type Answer struct {
	Body []byte
	// Parent is "namespace/name".
	Parent string
	// Trouble holds the conditions that were set with Warn, Hold or Stall.
	Trouble []metav1.Condition
	// Stuck is what a parent still waits for, long after its deletion.
	Stuck *metav1.Condition
}

// Kind is a [Controller] of any parent type.
type Kind interface {
	Definition() Definition
	// Call answers one hook call. An error is [ErrBadRequest] or a bug.
	Call(ctx context.Context, hook Hook, body []byte, env Env) (Answer, error)
}

// Definition implements [Kind].
func (c Controller[P]) Definition() Definition {
	return Definition{Parent: c.Parent.Resource, Children: c.Children, Related: c.Related}
}

// Call implements [Kind].
func (c Controller[P]) Call(ctx context.Context, hook Hook, body []byte, env Env) (Answer, error) {
	definition := c.Definition()
	decoded, err := decodeEnvelope(body, definition)
	if err != nil {
		return Answer{}, err
	}
	parent := c.Parent.New()
	faults := decoded.Parent.decodeInto(parent)
	observed, err := newObserved(decoded, parent, env)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Parent: parent.GetNamespace() + "/" + parent.GetName()}
	if hook == Customize {
		answer.Body, err = encodeReply(customizeReply(definition, observed, c.Customize(parent)))
		return answer, err
	}

	req := &Request[P]{Observed: observed, Parent: parent, Invalid: joinFaults(faults)}
	res := newResponse(definition, observed, decoded.Parent)
	res.emitsEvents = c.Events
	res.facts = c.Facts
	if hook == Finalize {
		c.finalize(ctx, req, res)
	} else {
		c.sync(ctx, req, res, faults)
	}
	reply, err := res.reply()
	if err != nil {
		return answer, fmt.Errorf("%s hook of %s: %w", hook, c.Parent.Kind, err)
	}
	answer.Trouble = res.findings.trouble()
	answer.Stuck = res.stuckCondition()
	answer.Body, err = encodeReply(reply)
	return answer, err
}

func encodeReply(reply any) ([]byte, error) {
	body, err := json.Marshal(reply, json.Deterministic(true), trustNames)
	if err != nil {
		return nil, fmt.Errorf("encoding the answer: %w", err)
	}
	return body, nil
}

// sync decides which of the kind's functions runs. The faults are those of the spec.
func (c Controller[P]) sync(ctx context.Context, req *Request[P], res *Response, faults []error) {
	if c.isExcused(req, faults) {
		res.Warn(ConditionSpecValid, "SpecOutdated",
			"The %s runs on, but a new one would be refused: %v", c.Parent.Kind, req.Invalid)
		req.Invalid = nil
	}
	if req.Invalid != nil {
		res.RefuseSpec(req.Invalid)
	}

	// Nothing is generated or run while an earlier parent of this name may have left objects behind.
	if resource, unknown := kindWithUnknownLeftovers(c.Definition(), req.Observed); unknown {
		res.Hold(ConditionChildrenOwned, ReasonRelatedUnknown,
			"The request's related objects lack the key %s, so it is unknown whether an earlier %s of this name "+
				"left any behind. Restart Metacontroller if this lasts. "+
				"For curl, `statehook render --request` prints a complete body.",
			resource.key(), c.Parent.Kind)
		return
	}
	left := findLeftovers(c.Definition(), req.Observed)
	if owned := left.ownedByPredecessor(c.Parent.Kind, req.Parent); len(owned) > 0 {
		res.Hold(ConditionChildrenOwned, ReasonWaitingForPredecessor,
			"Waiting for Kubernetes to delete or release what still belongs to an earlier %s of this name: %s.",
			c.Parent.Kind, owned.join(", "))
		res.ResyncAfter(predecessorResync)
		return
	}

	unclaimed := left.unclaimed()
	switch {
	case len(unclaimed) > 0 && c.Adopt != nil:
		c.Adopt(req, res, unclaimed)
	case len(unclaimed) > 0:
		res.Stall(ConditionChildrenOwned, ReasonUnclaimedChildren,
			"An earlier %s of this name left objects behind, so nothing is generated or run. "+
				"Delete them to start afresh, or hand them to this one: %s",
			c.Parent.Kind, req.HandOverCommand(unclaimed))
	case req.Invalid == nil:
		c.Sync(ctx, req, res)
	case c.Invalid != nil:
		c.Invalid(ctx, req, res)
	}
}

// isExcused reports whether the spec is invalid, but only in ways that the parent already runs with.
func (c Controller[P]) isExcused(req *Request[P], faults []error) bool {
	if req.Invalid == nil || c.Excuse == nil {
		return false
	}
	excused := sets.New[string]()
	for _, fault := range c.Excuse(req) {
		excused.Insert(fault.Error())
	}
	for _, fault := range faults {
		if !excused.Has(fault.Error()) {
			return false
		}
	}
	return true
}

func (c Controller[P]) finalize(ctx context.Context, req *Request[P], res *Response) {
	if why := c.whyNotToDestroy(req); why != "" {
		res.Note(ConditionFinalized, true, "NothingDestroyed", "Nothing was destroyed, because %s.", why)
		res.Finalized()
		return
	}
	c.Finalize(ctx, req, res)
}

// whyNotToDestroy is "" only if the parent's owner has asked to delete it together with its children.
func (c Controller[P]) whyNotToDestroy(req *Request[P]) string {
	definition := c.Definition()
	finalizers := req.Parent.GetFinalizers()
	switch {
	case req.Parent.GetDeletionTimestamp() == nil:
		return "the parent has no deletionTimestamp"
	case !slices.Contains(finalizers, definition.Finalizer()):
		return "the parent lacks the finalizer " + definition.Finalizer()
	case slices.Contains(finalizers, metav1.FinalizerOrphanDependents), c.seemsOrphaned(req):
		return "the parent was deleted with --cascade=orphan"
	}
	return ""
}

// seemsOrphaned goes by leftovers. But one that was handed over and is not yet adopted looks just like an orphan, and
// the garbage collector would then take the parent's other children before they have their second owner.
func (c Controller[P]) seemsOrphaned(req *Request[P]) bool {
	if c.OnlySetsOwners != nil && c.OnlySetsOwners(req.Parent) && req.hasChildren() {
		return false
	}
	return findLeftovers(c.Definition(), req.Observed).wereOrphanedBy(req.Parent)
}
