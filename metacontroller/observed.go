package metacontroller

import (
	"cmp"
	"io"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Request is one call of a sync or finalize hook.
type Request[P Object] struct {
	*Observed
	// Parent has its defaults applied. Its status is a stale report: derive nothing from it.
	Parent P
	// Invalid says why the spec cannot work. Only the Invalid and Finalize functions see it set.
	Invalid error
}

// Observed is what Metacontroller saw around a parent. Read it through a [Type]:
//
//	secret := Secrets.Child(req.Observed, name)
//
// The objects are shared with the [Response]; copy one before changing it.
type Observed struct {
	Now  time.Time
	Rand io.Reader

	parent Object
	// Both hold objects by Resource.key, sorted by namespace and name.
	children, related map[string][]Object
	// declared are the child kinds of the CompositeController.
	declared []resourceRule
	// reader still has the objects' text.
	reader *objectReader
}

func newObserved(decoded *envelope, parent Object, env Env) (*Observed, error) {
	observed := &Observed{
		Now:      env.Now,
		Rand:     env.Rand,
		parent:   parent,
		children: decoded.Children.sorted(parent.GetNamespace()),
		related:  decoded.Related.sorted(parent.GetNamespace()),
		declared: decoded.Controller.Spec.ChildResources,
		reader:   decoded.Children.reader,
	}
	if err := checkChildren(observed.children, parent.GetNamespace()); err != nil {
		return nil, err
	}
	return observed, nil
}

// Manages reports whether the CompositeController declares the kind as a child.
// Optional kinds are off in a request that does not show the controller.
func (o *Observed) Manages(resource Resource) bool {
	return !resource.Optional() || o.declares(resource)
}

func (o *Observed) declares(resource Resource) bool {
	return slices.Contains(o.declared, resourceRule{resource.APIVersion, resource.Plural})
}

// child returns nil if the parent has no such child.
func (o *Observed) child(resource Resource, name string) Object {
	return find(o.children[resource.key()], o.parent.GetNamespace(), name)
}

// Child returns the parent's child of that name, or nil.
func (t Type[T]) Child(o *Observed, name string) T {
	found, _ := o.child(t.Resource, name).(T)
	return found
}

// Children returns the parent's children of this kind, sorted by name.
func (t Type[T]) Children(o *Observed) []T {
	return filter[T](o.children[t.key()], func(Object) bool { return true })
}

// Known reports whether the request covers related objects of this kind. When it does not, an
// empty lookup means "unknown", never "none".
func (t Type[T]) Known(o *Observed) bool {
	_, known := o.related[t.key()]
	return known
}

// Related returns one related object, or nil. Cluster-scoped kinds have the namespace "".
func (t Type[T]) Related(o *Observed, namespace, name string) T {
	found, _ := find(o.related[t.key()], namespace, name).(T)
	return found
}

// AllRelated returns the related objects of a namespace that carry all the labels, sorted by name.
func (t Type[T]) AllRelated(o *Observed, namespace string, labels map[string]string) []T {
	return filter[T](o.related[t.key()], func(object Object) bool {
		for key, value := range labels {
			if object.GetLabels()[key] != value {
				return false
			}
		}
		return object.GetNamespace() == namespace
	})
}

// Applied returns a copy of a child as it was last asked for, without what the API server and other
// writers have added. It is nil when there is no such child.
func (t Type[T]) Applied(o *Observed, name string) T {
	child := o.child(t.Resource, name)
	if child == nil {
		var none T
		return none
	}
	applied := t.New()
	fits := decodeLastApplied(t.Resource, child, applied)
	if !fits {
		// A hand-edited annotation may not fit the type. The observed object always does.
		applied = t.New()
		encoded, _ := json.Marshal(asObserved(child))
		_ = json.Unmarshal(encoded, applied)
	}
	applied.SetName(name)
	return applied
}

func (o *Observed) hasChildren() bool {
	for _, children := range o.children {
		if len(children) > 0 {
			return true
		}
	}
	return false
}

// NamespaceTerminating reports whether the parent's namespace is being deleted. Nothing can be
// created there any more, so a finalize hook must not wait for a Job.
func (o *Observed) NamespaceTerminating() bool {
	namespace := Namespaces.Related(o, "", o.parent.GetNamespace())
	return namespace != nil && namespace.DeletionTimestamp != nil
}

// Foreground reports whether, in a foreground deletion, the garbage collector is still deleting the parent's children.
// Until it is done, Metacontroller applies no child of a response.
func (o *Observed) Foreground() bool {
	return slices.Contains(o.parent.GetFinalizers(), metav1.FinalizerDeleteDependents)
}

// find searches objects that are sorted by namespace and name. It returns nil if there is no such object.
func find(objects []Object, namespace, name string) Object {
	index, found := sort.Find(len(objects), func(i int) int {
		object := objects[i]
		return cmp.Or(strings.Compare(namespace, object.GetNamespace()), strings.Compare(name, object.GetName()))
	})
	if !found {
		return nil
	}
	return objects[index]
}

func filter[T Object](objects []Object, keep func(Object) bool) []T {
	var kept []T
	for _, object := range objects {
		if typed, ok := object.(T); ok && keep(object) {
			kept = append(kept, typed)
		}
	}
	return kept
}
