package simulator

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const namespaceFinalizer = "kubernetes"

// collectGarbage does one round of the garbage collector's and the namespace controller's work.
// It goes down one level of ownership, so that hooks meet the states in between.
func (w *World) collectGarbage() {
	keys := w.keys(func(Key) bool { return true })
	owners := map[types.UID]*Object{}
	busy := map[types.UID]bool{}
	occupied := map[string]bool{}
	for _, key := range keys {
		object := w.objects[key]
		owners[object.GetUID()] = object
		occupied[key.Namespace] = true
		for _, owner := range object.GetOwnerReferences() {
			busy[owner.UID] = true
		}
	}
	for _, key := range keys {
		if w.terminating(key.Namespace) {
			w.Delete(key, metav1.DeletePropagationBackground)
		}
		w.followOwners(key, owners)
		if object := w.Get(key); object != nil && object.GetDeletionTimestamp() != nil {
			if !busy[object.GetUID()] {
				removeFinalizers(object, metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents)
			}
			if !occupied[key.Name] {
				removeFinalizers(object, namespaceFinalizer)
			}
			w.Update(object)
		}
	}
}

// followOwners deletes an object whose owners are all gone or going. Otherwise it forgets those that are.
func (w *World) followOwners(key Key, owners map[types.UID]*Object) {
	object := w.Get(key)
	if object == nil || len(object.GetOwnerReferences()) == 0 {
		return
	}
	var staying []metav1.OwnerReference
	orphaned, propagation := false, metav1.DeletePropagationBackground
	for _, reference := range object.GetOwnerReferences() {
		switch owner := owners[reference.UID]; {
		case owner == nil:
		case slices.Contains(owner.GetFinalizers(), metav1.FinalizerOrphanDependents):
			orphaned = true
		case slices.Contains(owner.GetFinalizers(), metav1.FinalizerDeleteDependents):
			propagation = metav1.DeletePropagationForeground
		default:
			staying = append(staying, reference)
		}
	}
	if len(staying) == 0 && !orphaned {
		w.Delete(key, propagation)
	} else if len(staying) < len(object.GetOwnerReferences()) {
		object.SetOwnerReferences(staying)
		w.Update(object)
	}
}

func removeFinalizers(object *Object, names ...string) {
	if finalizers := object.GetFinalizers(); finalizers != nil {
		object.SetFinalizers(slices.DeleteFunc(finalizers, func(name string) bool { return slices.Contains(names, name) }))
	}
}
