package simulator

import (
	"slices"

	mc "github.com/statehook/statehook/metacontroller"
)

// Without an index, each sync would read its whole namespace, and the time would grow with the square of its parents.

// indexFrom is the length from which a shelf is slower to read than to index.
const indexFrom = 64

// index sorts the objects of one kind by their value of one label. An object is also under its controller's UID.
type index map[string]shelf

func (x index) put(label string, key Key, before, next *entry) {
	for _, value := range before.valuesOf(label) {
		x[value] = x[value].with(key, nil)
	}
	for _, value := range next.valuesOf(label) {
		x[value] = x[value].with(key, next)
	}
}

func (e *entry) valuesOf(label string) (values []string) {
	if e == nil {
		return nil
	}
	if value, has := e.labels[label]; has {
		values = append(values, value)
	}
	if controller := e.controller(); label == mc.ControllerUIDLabel && controller != "" {
		values = append(values, string(controller))
	}
	return slices.Compact(values)
}

// withLabel returns at least the cached objects that have the label.
func (w *World) withLabel(kind kindKey, label, value string) shelf {
	all := w.cached(kind)
	if len(all) < indexFrom || w.backlog[kind] != nil {
		return all
	}
	if w.indexes[kind] == nil {
		w.indexes[kind] = map[string]index{}
	}
	if w.indexes[kind][label] == nil {
		made := index{}
		for _, e := range all {
			made.put(label, e.key, nil, e)
		}
		w.indexes[kind][label] = made
	}
	return w.indexes[kind][label][value]
}

// candidates returns at least the cached objects that a rule asks for, and none from another namespace.
func (w *World) candidates(r rule) shelf {
	found := w.cached(r.kind)
	if r.LabelSelector != nil {
		for label, value := range r.LabelSelector.MatchLabels {
			if fewer := w.withLabel(r.kind, label, value); len(fewer) < len(found) {
				found = fewer
			}
		}
	}
	// For a kind that has namespaces, a rule without one is about all of them.
	if len(r.Names) == 0 || r.Namespace == "" && len(found) > 0 && found[0].key.Namespace != "" {
		return found.in(r.Namespace)
	}
	var named shelf
	for _, name := range r.Names {
		if e := found.find(Key{Namespace: r.Namespace, Name: name}); e != nil {
			named = append(named, e)
		}
	}
	return named
}
