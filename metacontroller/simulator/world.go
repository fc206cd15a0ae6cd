package simulator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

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
	// OnWrite, if set, sees every write by anyone, and must change neither object.
	// For a creation, before is nil. For a removal, after is nil.
	OnWrite func(before, after *Object)
	// Admit, if set, may change each new object, as an admission plugin does.
	Admit func(*Object)
	// Refuse, if set, picks the writes of Metacontroller that fail.
	Refuse func(Verb, Key) bool
	// Events lists what Metacontroller did, in order.
	Events []Event

	server     *apiServer
	caches     *caches
	controller *controller
	steps      int
}

// NewAt returns a world whose clock starts at now. It holds the Namespace kube-system and a default StorageClass.
func NewAt(now time.Time, kinds ...mc.Kind) *World {
	w := &World{Now: now, Rand: rand.Reader}
	w.server = newAPIServer(settings{w})
	w.caches = newCaches(w.server)
	w.controller = newController(kinds, w.server, w.caches, settings{w})

	w.server.ensureNamespace(metav1.NamespaceSystem)
	w.server.create(defaultStorageClass())
	return w
}

func defaultStorageClass() *Object {
	class := &Object{Object: map[string]any{"provisioner": "simulator", "allowVolumeExpansion": true}}
	class.SetAPIVersion(mc.StorageClasses.APIVersion)
	class.SetKind(mc.StorageClasses.Kind)
	class.SetName("standard")
	class.SetAnnotations(map[string]string{"storageclass.kubernetes.io/is-default-class": "true"})
	return class
}

// Step collects garbage, syncs every parent once, and runs the actors. It reports whether anything was written.
func (w *World) Step(ctx context.Context) (bool, error) {
	writesBefore := w.Writes()
	w.steps++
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
	return w.Writes() != writesBefore, nil
}

// ErrRestless means that the writes never stopped.
var ErrRestless = errors.New("the objects keep changing")

const maxSteps = 200

// Settle steps until a step writes nothing.
func (w *World) Settle(ctx context.Context) error {
	for range maxSteps {
		changed, err := w.Step(ctx)
		if err != nil || !changed {
			return err
		}
	}
	lastEvents := w.Events[max(0, len(w.Events)-5):]
	return fmt.Errorf("%w after %d steps; the last events were %v", ErrRestless, maxSteps, lastEvents)
}

// CollectGarbage does one round of the garbage collector's and the namespace controller's work.
// It goes down one level of ownership, so that hooks meet the states in between.
func (w *World) CollectGarbage() { newGarbageCollection(w.server).run() }

// Parents lists the objects that a controller acts on.
func (w *World) Parents() []Key { return w.controller.parents() }

// Sync calls a parent's sync or finalize hook once, and applies the answer.
func (w *World) Sync(ctx context.Context, key Key) error {
	seen, err := w.controller.requireObservation(ctx, key)
	if err != nil {
		return err
	}
	return w.controller.sync(ctx, seen)
}

// SyncNews syncs only the parents that Metacontroller would: those with an event, a resync that is
// due, or a write that failed. It reports whether there was any.
func (w *World) SyncNews(ctx context.Context) (synced bool, err error) {
	return w.controller.syncDue(ctx)
}

// Request returns the hook that Metacontroller would call for a parent now, and the body of that call.
// Like Metacontroller, it first adds the finalizer and adopts the orphans that carry the parent's UID.
func (w *World) Request(ctx context.Context, key Key) (mc.Hook, []byte, error) {
	seen, err := w.controller.requireObservation(ctx, key)
	if err != nil {
		return "", nil, err
	}
	return seen.hook(), seen.body(), nil
}

// Lag stops Metacontroller's cache of a kind. Metacontroller goes on seeing that kind as it is now.
func (w *World) Lag(resource mc.Resource) { w.caches.stop(kindOfResource(resource)) }

// Lags reports whether the cache of a kind is stopped.
func (w *World) Lags(resource mc.Resource) bool { return w.caches.isStopped(kindOfResource(resource)) }

// Deliver gives a stopped cache its next event.
func (w *World) Deliver(resource mc.Resource) {
	kind := kindOfResource(resource)
	w.notice(w.caches.undelivered(kind))
	w.caches.deliverOne(kind)
}

// CatchUp makes the cache of a kind follow the API server again.
func (w *World) CatchUp(resource mc.Resource) { w.notice(w.caches.resume(kindOfResource(resource))) }

// notice has late events cause a sync, even if the next ones cancel them out and leave nothing to see.
func (w *World) notice(events int) {
	if events > 0 {
		w.controller.requeueAll()
	}
}

// State is a world at one moment, without its settings and its actors.
type State struct {
	now       time.Time
	objects   map[kindKey]entryList
	creations map[Key]int
	memories  map[Key]memory
}

// Save returns the present state, and is cheap. The state belongs to this world, and leaves out any lag.
func (w *World) Save() State {
	return State{
		now:       w.Now,
		objects:   maps.Clone(w.server.objects),
		creations: maps.Clone(w.server.creations),
		memories:  maps.Clone(w.controller.memories),
	}
}

// Load goes back to a saved state.
func (w *World) Load(state State) {
	w.Now = state.now
	w.Events = w.Events[:0]
	w.server.objects = maps.Clone(state.objects)
	w.server.creations = maps.Clone(state.creations)
	w.controller.memories = maps.Clone(state.memories)
	w.caches.reset()
}
