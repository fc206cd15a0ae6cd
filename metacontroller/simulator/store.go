package simulator

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	mc "github.com/statehook/statehook/metacontroller"
)

// Get returns a copy of an object, or nil.
func (w *World) Get(key Key) *Object { return w.objects[key].DeepCopy() }

// List returns copies of the objects of a kind, sorted by namespace and name.
func (w *World) List(resource mc.Resource) []*Object {
	var objects []*Object
	for _, key := range w.keys(func(key Key) bool { return key.APIVersion == resource.APIVersion && key.Kind == resource.Kind }) {
		objects = append(objects, w.Get(key))
	}
	return objects
}

func (w *World) keys(match func(Key) bool) []Key {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(w.objects)), func(key Key) bool { return !match(key) })
	slices.SortFunc(keys, func(a, b Key) int {
		return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	return keys
}

// Apply does what a user's kubectl apply does: it creates an object along with its Namespace, or
// replaces its content and adds to its labels and annotations. It returns the object's key.
func (w *World) Apply(object *Object) (Key, error) {
	object = object.DeepCopy()
	if err := absorbStringData(object); err != nil {
		return Key{}, fmt.Errorf("%s: %w", KeyOf(object), err)
	}
	if kind := object.GetKind(); kind != mc.Namespaces.Kind && kind != mc.StorageClasses.Kind {
		object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
		w.ensureNamespace(object.GetNamespace())
	}
	stored := w.Get(KeyOf(object))
	if stored == nil {
		w.create(object)
		return KeyOf(object), nil
	}
	stored.SetLabels(union(stored.GetLabels(), object.GetLabels()))
	stored.SetAnnotations(union(stored.GetAnnotations(), object.GetAnnotations()))
	object.Object["metadata"] = stored.Object["metadata"]
	if status, ok := stored.Object["status"]; ok {
		object.Object["status"] = status
	}
	w.Update(object)
	return KeyOf(object), nil
}

// Update replaces a stored object, status included, and reports whether that changed it.
// An object that is being deleted goes once it has no finalizer left.
func (w *World) Update(object *Object) bool {
	key := KeyOf(object)
	stored := w.objects[key]
	if stored == nil || reflect.DeepEqual(stored.Object, object.Object) {
		return false
	}
	w.writes++
	object = object.DeepCopy()
	if !reflect.DeepEqual(stored.Object["spec"], object.Object["spec"]) {
		object.SetGeneration(stored.GetGeneration() + 1)
	}
	w.objects[key] = object
	if object.GetDeletionTimestamp() != nil && len(object.GetFinalizers()) == 0 {
		delete(w.objects, key)
	}
	return true
}

// Delete does what a user's kubectl delete does. Deleting a Namespace deletes all that it holds.
func (w *World) Delete(key Key, propagation metav1.DeletionPropagation) {
	object := w.Get(key)
	if object == nil || object.GetDeletionTimestamp() != nil {
		return
	}
	switch {
	case key.Kind == mc.Namespaces.Kind:
		object.SetFinalizers(append(object.GetFinalizers(), namespaceFinalizer))
	case propagation == metav1.DeletePropagationForeground:
		object.SetFinalizers(append(object.GetFinalizers(), metav1.FinalizerDeleteDependents))
	case propagation == metav1.DeletePropagationOrphan:
		object.SetFinalizers(append(object.GetFinalizers(), metav1.FinalizerOrphanDependents))
	}
	object.SetDeletionTimestamp(&metav1.Time{Time: w.Now})
	object.SetGeneration(object.GetGeneration() + 1)
	w.Update(object)
}

// create stores a new object, unless the name is taken or its Namespace is being deleted.
func (w *World) create(object *Object) bool {
	key := KeyOf(object)
	if w.objects[key] != nil || w.terminating(key.Namespace) {
		return false
	}
	w.writes++
	w.created[key]++
	if object.GetUID() == "" {
		// The same history gives the same UIDs, so that output can be compared.
		sum := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%d", key.Namespace, key, w.created[key]))
		object.SetUID(types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])))
	}
	object.SetGeneration(max(1, object.GetGeneration()))
	object.SetCreationTimestamp(metav1.Time{Time: w.Now})
	w.objects[key] = object
	return true
}

func (w *World) ensureNamespace(name string) {
	w.create(&Object{Object: map[string]any{"apiVersion": "v1", "kind": mc.Namespaces.Kind, "metadata": map[string]any{"name": name}}})
}

func (w *World) terminating(namespace string) bool {
	object := w.objects[KeyFor(mc.Namespaces.Resource, "", namespace)]
	return object != nil && object.GetDeletionTimestamp() != nil
}

func absorbStringData(object *Object) error {
	if object.GetKind() != mc.Secrets.Kind || object.Object["stringData"] == nil {
		return nil
	}
	plain, ok := object.Object["stringData"].(map[string]any)
	if !ok {
		return fmt.Errorf("stringData must be a map, not %T", object.Object["stringData"])
	}
	delete(object.Object, "stringData")
	for _, key := range slices.Sorted(maps.Keys(plain)) {
		text, ok := plain[key].(string)
		if !ok {
			return fmt.Errorf("stringData.%s must be a string; put it in quotes", key)
		}
		if unstructured.SetNestedField(object.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) != nil {
			return fmt.Errorf("data must be a map, not %T", object.Object["data"])
		}
	}
	return nil
}

func union(base, more map[string]string) map[string]string {
	if base == nil {
		return more
	}
	maps.Copy(base, more)
	return base
}
