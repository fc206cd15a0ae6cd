package simulator

import (
	"maps"
	"slices"
	"time"

	mc "github.com/statehook/statehook/metacontroller"
)

// Metacontroller has one cache for each kind. Each gets its events in order, but lags by itself.

// Lag stops the cache of a kind. Metacontroller then sees that kind as it is now.
func (w *World) Lag(resource mc.Resource) {
	if kind := kindOfResource(resource); w.backlog[kind] == nil {
		w.backlog[kind] = []shelf{w.shelves[kind]}
	}
}

// Lags reports whether the cache of a kind is stopped.
func (w *World) Lags(resource mc.Resource) bool { return w.backlog[kindOfResource(resource)] != nil }

// Deliver gives a stopped cache its next event.
func (w *World) Deliver(resource mc.Resource) {
	if kind := kindOfResource(resource); len(w.backlog[kind]) > 1 {
		w.backlog[kind] = w.backlog[kind][1:]
	}
}

// CatchUp makes the cache of a kind follow the API server again.
func (w *World) CatchUp(resource mc.Resource) {
	// Events that cancel each other out still cause a sync.
	if len(w.backlog[kindOfResource(resource)]) > 2 {
		for parent, remembered := range w.memories {
			remembered.synced = nil
			w.memories[parent] = remembered
		}
	}
	delete(w.backlog, kindOfResource(resource))
}

func (w *World) cached(kind kindKey) shelf {
	if backlog := w.backlog[kind]; backlog != nil {
		return backlog[0]
	}
	return w.shelves[kind]
}

// State is a world at one moment, without its settings and its actors.
type State struct {
	now      time.Time
	shelves  map[kindKey]shelf
	created  map[Key]int
	memories map[Key]memory
}

// Save is cheap. The state belongs to this world, and leaves out any lag.
func (w *World) Save() State {
	return State{w.Now, maps.Clone(w.shelves), maps.Clone(w.created), maps.Clone(w.memories)}
}

// Load goes back to a saved state.
func (w *World) Load(state State) {
	w.Now, w.shelves, w.created, w.memories = state.now, maps.Clone(state.shelves), maps.Clone(state.created), maps.Clone(state.memories)
	w.Events = slices.Delete(w.Events, 0, len(w.Events))
	clear(w.backlog)
	clear(w.indexes)
}
