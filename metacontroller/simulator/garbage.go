package simulator

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const namespaceFinalizer = "kubernetes"

// CollectGarbage does one round of the garbage collector's and the namespace controller's work.
// It goes down one level of ownership, so that hooks meet the states in between.
func (w *World) CollectGarbage() {
	var all []*entry
	for _, kind := range sortedKinds(w.shelves) {
		all = append(all, w.shelves[kind]...)
	}
	owners := make(map[types.UID]*entry, len(all))
	busy := map[types.UID]bool{}
	occupied := map[string]bool{}
	for _, e := range all {
		owners[e.uid], occupied[e.key.Namespace] = e, true
		for _, owner := range e.owners {
			busy[owner.UID] = true
		}
	}
	for _, e := range all {
		if w.terminating(e.key.Namespace) {
			w.Delete(e.key, metav1.DeletePropagationBackground)
		}
		w.followOwners(e, owners)
		if now := w.entry(e.key); now != nil && now.deleting {
			w.Amend(e.key, func(object *Object) {
				if !busy[e.uid] {
					removeFinalizers(object, metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents)
				}
				if !occupied[e.key.Name] {
					removeFinalizers(object, namespaceFinalizer)
				}
			})
		}
	}
}

// followOwners deletes an object whose owners are all gone or going. Otherwise it forgets those that are.
func (w *World) followOwners(e *entry, owners map[types.UID]*entry) {
	if len(e.owners) == 0 {
		return
	}
	var staying []metav1.OwnerReference
	orphaned, propagation := false, metav1.DeletePropagationBackground
	for _, reference := range e.owners {
		switch owner := owners[reference.UID]; {
		case owner == nil:
		case owner.deleting && slices.Contains(owner.object.GetFinalizers(), metav1.FinalizerOrphanDependents):
			orphaned = true
		case owner.deleting && slices.Contains(owner.object.GetFinalizers(), metav1.FinalizerDeleteDependents):
			propagation = metav1.DeletePropagationForeground
		default:
			staying = append(staying, reference)
		}
	}
	if len(staying) == 0 && !orphaned {
		w.Delete(e.key, propagation)
	} else if len(staying) < len(e.owners) {
		w.Amend(e.key, func(object *Object) { object.SetOwnerReferences(staying) })
	}
}

func removeFinalizers(object *Object, names ...string) {
	if finalizers := object.GetFinalizers(); finalizers != nil {
		object.SetFinalizers(slices.DeleteFunc(finalizers, func(name string) bool { return slices.Contains(names, name) }))
	}
}
