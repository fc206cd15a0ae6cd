// Package simulator runs hooks through Metacontroller's loop in memory. A [World] stands in for the
// API server, the garbage collector and Metacontroller; hooks see the same JSON as in a cluster.
package simulator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
)

// Object is any Kubernetes object. A World stores kinds that it has no Go type for.
type Object = unstructured.Unstructured

// World is a cluster in memory. It is not safe for concurrent use.
type World struct {
	// Now moves on by a second with every step.
	Now  time.Time
	Rand io.Reader
	// Actors run at the end of every step, and stand in for whatever else writes to a cluster.
	// See [Succeed].
	Actors []func(*World)
	// Off lists the switches of the optional kinds that the installation lacks.
	Off []string
	// OnCall, if set, sees every answered hook call.
	OnCall func(Call)
	// OnWrite, if set, sees every write by anyone, and must change neither object. One is nil for a creation or a removal.
	OnWrite func(before, after *Object)
	// Admit, if set, may change each new object, as an admission plugin does.
	Admit func(*Object)
	// Refuse, if set, picks the writes of Metacontroller that fail.
	Refuse func(Verb, Key) bool
	// Events lists what Metacontroller did, in order.
	Events []Event

	kinds   []mc.Kind
	shelves map[kindKey]shelf
	// backlog holds, for a kind that lags, what its cache shows and each later state.
	backlog  map[kindKey][]shelf
	indexes  map[kindKey]map[string]index
	memories map[Key]memory
	refused  bool
	created  map[Key]int
	writes   int
	stepping int
}

// Key identifies an object.
type Key struct{ APIVersion, Kind, Namespace, Name string }

// KeyOf returns an object's key.
func KeyOf(object *Object) Key {
	return Key{object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()}
}

// KeyFor returns the key of the object of that kind and name.
func KeyFor(resource mc.Resource, namespace, name string) Key {
	return Key{resource.APIVersion, resource.Kind, namespace, name}
}

func (k Key) String() string { return k.Kind + "/" + k.Name }

// Ready returns a parent's condition of that name. It is zero if there is none.
func Ready(parent *Object) (ready metav1.Condition) {
	field, _, _ := unstructured.NestedFieldNoCopy(parent.Object, "status", "conditions")
	conditions, _ := field.([]any)
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["type"] == api.ConditionReady {
			_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &ready)
		}
	}
	return ready
}

// Call is a hook call and its answer.
type Call struct {
	Kind              mc.Kind
	Hook              mc.Hook
	Parent            Key
	Request, Response []byte
}

// Verb is what Metacontroller did to an object.
type Verb string

// Create, Update and Delete act on children; Finalize lets a parent go. Report writes its status, and makes no [Event].
const (
	Create   Verb = "create"
	Update   Verb = "update"
	Delete   Verb = "delete"
	Finalize Verb = "finalize"
	Report   Verb = "report"
)

// Event is one of Metacontroller's writes, other than to a status.
type Event struct {
	Step           int
	Verb           Verb
	Object, Parent Key
}

// String gives, for example, "create Secret/orders-postgres".
func (e Event) String() string { return fmt.Sprintf("%s %s", e.Verb, e.Object) }

// NewAt returns a world whose clock starts at now. It holds the Namespace kube-system and a default StorageClass.
func NewAt(now time.Time, kinds ...mc.Kind) *World {
	world := &World{
		Now: now, Rand: rand.Reader, kinds: kinds, shelves: map[kindKey]shelf{}, backlog: map[kindKey][]shelf{},
		indexes: map[kindKey]map[string]index{}, memories: map[Key]memory{}, created: map[Key]int{},
	}
	world.ensureNamespace("kube-system")
	world.create(&Object{Object: map[string]any{
		"apiVersion": mc.StorageClasses.APIVersion, "kind": mc.StorageClasses.Kind,
		"metadata":    map[string]any{"name": "standard", "annotations": map[string]any{"storageclass.kubernetes.io/is-default-class": "true"}},
		"provisioner": "simulator", "allowVolumeExpansion": true,
	}})
	return world
}

// Step syncs every parent once, collects garbage and runs the actors. It reports whether anything was written.
func (w *World) Step(ctx context.Context) (bool, error) {
	before := w.writes
	w.stepping++
	w.Now = w.Now.Add(time.Second)
	// Collecting first leaves what a deleted child owned, such as its Pods, visible for one more sync.
	w.CollectGarbage()
	for _, parent := range w.Parents() {
		if err := w.Sync(ctx, parent); err != nil {
			return false, fmt.Errorf("%s: %w", parent, err)
		}
	}
	for _, act := range w.Actors {
		act(w)
	}
	return w.writes != before, nil
}

// Writes counts every write so far, by anyone.
func (w *World) Writes() int { return w.writes }

// ErrRestless means that the writes never stopped.
var ErrRestless = errors.New("the objects keep changing")

const maxSteps = 200

// Settle steps until a step writes nothing.
func (w *World) Settle(ctx context.Context) error {
	for range maxSteps {
		if changed, err := w.Step(ctx); err != nil || !changed {
			return err
		}
	}
	return fmt.Errorf("%w after %d steps; the last events were %v", ErrRestless, maxSteps, w.Events[max(0, len(w.Events)-5):])
}

// Parents lists the objects that a controller acts on.
func (w *World) Parents() []Key {
	var parents []Key
	for _, kind := range w.kinds {
		for parent := range w.All(kind.Definition().Parent) {
			parents = append(parents, parent)
		}
	}
	return parents
}

func (w *World) record(verb Verb, object, parent Key) {
	w.Events = append(w.Events, Event{Step: w.stepping, Verb: verb, Object: object, Parent: parent})
}
