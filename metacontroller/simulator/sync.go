package simulator

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	mc "github.com/statehook/statehook/metacontroller"
)

// Sync calls a parent's sync or finalize hook once, and applies the answer.
func (w *World) Sync(ctx context.Context, key Key) error {
	hook, body, err := w.Request(ctx, key)
	if err != nil {
		return err
	}
	kind, parent := w.kindOf(key), w.Get(key)
	var reply mc.Reply
	if err := w.call(ctx, Call{Kind: kind, Hook: hook, Parent: key, Request: body}, &reply); err != nil {
		return err
	}
	definition := kind.Definition()
	if reply.Finalized && slices.Contains(parent.GetFinalizers(), definition.Finalizer()) {
		removeFinalizers(parent, definition.Finalizer())
		w.record(Finalize, key, key)
	}
	if managesChildren(parent, definition) {
		if err := w.applyChildren(definition, parent, reply.Children); err != nil {
			return err
		}
	}
	parent.Object["status"] = reply.Status
	w.Update(parent)
	return nil
}

func (w *World) call(ctx context.Context, call Call, reply any) error {
	answer, err := call.Kind.Call(ctx, call.Hook, call.Request, mc.Env{Now: w.Now, Rand: w.Rand})
	if err != nil {
		return err
	}
	call.Response = answer.Body
	if w.OnCall != nil {
		w.OnCall(call)
	}
	return utiljson.Unmarshal(answer.Body, reply)
}

// managesChildren is false while the garbage collector has the children, and once the finalizer is off.
func managesChildren(parent *Object, definition mc.Definition) bool {
	finalizers := parent.GetFinalizers()
	return slices.Contains(finalizers, definition.Finalizer()) &&
		!slices.Contains(finalizers, metav1.FinalizerDeleteDependents) && !slices.Contains(finalizers, metav1.FinalizerOrphanDependents)
}

// applyChildren deletes first, then creates and updates.
func (w *World) applyChildren(definition mc.Definition, parent *Object, children []map[string]any) error {
	desired := map[Key]bool{}
	for _, child := range children {
		desired[KeyOf(&Object{Object: child})] = true
	}
	updatable := map[Key]bool{}
	for _, resource := range definition.Children {
		for _, observed := range w.claimChildren(parent, resource) {
			key, alive := KeyOf(observed), observed.GetDeletionTimestamp() == nil
			updatable[key] = alive && !resource.CreateOnly
			if alive && !desired[key] {
				w.Delete(key, metav1.DeletePropagationBackground)
				w.record(Delete, key, KeyOf(parent))
			}
		}
	}
	for _, child := range children {
		if err := w.applyChild(parent, &Object{Object: child}, updatable); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) applyChild(parent, desired *Object, updatable map[Key]bool) error {
	key := KeyOf(desired)
	encoded, err := json.Marshal(desired.Object)
	if err != nil {
		return err
	}
	lastApplied := map[string]string{mc.LastAppliedAnnotation: string(encoded)}
	mayUpdate, observed := updatable[key]
	switch {
	case !observed:
		desired.SetAnnotations(union(desired.GetAnnotations(), lastApplied))
		own(desired, parent)
		// Metacontroller says nothing when a stranger's object has the name.
		if w.create(desired) {
			w.record(Create, key, KeyOf(parent))
		}
	case mayUpdate:
		object := w.Get(key)
		var last any
		// Without a readable annotation, nothing counts as applied before.
		_ = utiljson.Unmarshal([]byte(object.GetAnnotations()[mc.LastAppliedAnnotation]), &last)
		merge(object.Object, last, desired.Object)
		object.SetAnnotations(union(object.GetAnnotations(), lastApplied))
		if w.Update(object) {
			w.record(Update, key, KeyOf(parent))
		}
	}
	return nil
}
