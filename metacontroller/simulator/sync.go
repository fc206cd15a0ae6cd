package simulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	mc "github.com/statehook/statehook/metacontroller"
)

// reply leaves the children undecoded. Most are the same as in the last one.
type reply struct {
	Status             jsontext.Value   `json:"status"`
	Children           []jsontext.Value `json:"children"`
	ResyncAfterSeconds float64          `json:"resyncAfterSeconds"`
	Finalized          bool             `json:"finalized"`
}

type desiredChild struct {
	key     Key
	content map[string]any
	// text is as the hook spelt it.
	text, lastApplied string
}

// Sync calls a parent's sync or finalize hook once, and applies the answer.
func (w *World) Sync(ctx context.Context, key Key) error {
	seen, err := w.observe(ctx, key)
	if seen == nil {
		return cmp.Or(err, fmt.Errorf("%s is no parent", key))
	}
	return w.sync(ctx, seen)
}

// SyncNews syncs only the parents that Metacontroller would: those with an event, a resync that is
// due, or a write that failed. It reports whether there was any.
func (w *World) SyncNews(ctx context.Context) (synced bool, err error) {
	for _, kind := range w.kinds {
		for _, parent := range w.cached(kindOfResource(kind.Definition().Parent)) {
			seen, err := w.observe(ctx, parent.key)
			last := w.memories[parent.key]
			if seen != nil && (!slices.Equal(seen.all, last.synced) || !last.resyncAt.IsZero() && !w.Now.Before(last.resyncAt)) {
				synced, err = true, w.sync(ctx, seen)
			}
			if err != nil {
				return synced, fmt.Errorf("%s: %w", parent.key, err)
			}
		}
	}
	return synced, nil
}

func (w *World) sync(ctx context.Context, seen *observation) error {
	key := seen.parent.key
	answer, err := w.call(ctx, Call{Kind: seen.kind, Hook: seen.hook(), Parent: key, Request: seen.body()})
	var decoded reply
	var status map[string]any
	if err != nil {
		return err
	} else if err := errors.Join(json.Unmarshal(answer, &decoded, jsontext.AllowDuplicateNames(true)), utiljson.Unmarshal(decoded.Status, &status)); err != nil {
		return err
	}
	next := memory{customization: seen.customization, synced: seen.all}
	children, err := next.readChildren(decoded.Children, w.memories[key].desired)
	if err != nil {
		return err
	}
	if decoded.ResyncAfterSeconds > 0 {
		next.resyncAt = w.Now.Add(time.Duration(decoded.ResyncAfterSeconds * float64(time.Second)))
	}
	before := len(w.Events)
	w.refused = false
	w.apply(seen, decoded.Finalized, children, status)
	// Its writes to children come back as events, even if someone undoes them.
	if w.refused || len(w.Events) != before {
		next.synced = nil
	}
	w.memories[key] = next
	return nil
}

func (w *World) call(ctx context.Context, call Call) ([]byte, error) {
	answer, err := call.Kind.Call(ctx, call.Hook, call.Request, mc.Env{Now: w.Now, Rand: w.Rand})
	if call.Response = answer.Body; err == nil && w.OnCall != nil {
		w.OnCall(call)
	}
	return answer.Body, err
}

func (m *memory) readChildren(children []jsontext.Value, known map[string]*desiredChild) ([]*desiredChild, error) {
	read := make([]*desiredChild, len(children))
	m.desired = make(map[string]*desiredChild, len(children))
	for i, text := range children {
		if read[i] = known[string(text)]; read[i] == nil {
			read[i] = &desiredChild{text: string(text)}
			if err := utiljson.Unmarshal(text, &read[i].content); err != nil {
				return nil, err
			}
			read[i].key, read[i].lastApplied = KeyOf(&Object{Object: read[i].content}), string(encode(read[i].content))
		}
		m.desired[read[i].text] = read[i]
	}
	return read, nil
}

// allowed asks [World.Refuse].
func (w *World) allowed(verb Verb, key Key) bool {
	refused := w.Refuse != nil && w.Refuse(verb, key)
	w.refused = w.refused || refused
	return !refused
}

func (w *World) apply(seen *observation, finalized bool, children []*desiredChild, status map[string]any) {
	key, finalizer, finalizers := seen.parent.key, seen.definition.Finalizer(), seen.parent.object.GetFinalizers()
	isLive := func() bool { return w.entry(key) != nil && w.entry(key).uid == seen.parent.uid }
	switch {
	case !slices.Contains(finalizers, finalizer):
	case finalized:
		if !w.allowed(Finalize, key) {
			return
		}
		if isLive() && w.Amend(key, func(parent *Object) { removeFinalizers(parent, finalizer) }) {
			w.record(Finalize, key, key)
		}
	// The garbage collector has the children meanwhile.
	case !slices.Contains(finalizers, metav1.FinalizerDeleteDependents) && !slices.Contains(finalizers, metav1.FinalizerOrphanDependents):
		w.applyChildren(seen, children)
	}
	// The status is overwritten, however stale the parent was.
	if isLive() && w.allowed(Report, key) {
		w.SetStatus(key, status)
	}
}

// applyChildren deletes first, then creates and updates.
func (w *World) applyChildren(seen *observation, children []*desiredChild) {
	updatable := map[kindKey]bool{}
	for _, resource := range seen.definition.Children {
		updatable[kindOfResource(resource)] = !resource.CreateOnly
		for _, observed := range seen.children[kindOfResource(resource)] {
			if observed.deleting || slices.ContainsFunc(children, func(child *desiredChild) bool { return child.key == observed.key }) {
				continue
			}
			if live := w.entry(observed.key); live != nil && live.uid == observed.uid && !live.deleting && w.allowed(Delete, observed.key) {
				w.Delete(observed.key, metav1.DeletePropagationBackground)
				w.record(Delete, observed.key, seen.parent.key)
			}
		}
	}
	for _, child := range children {
		switch observed := seen.children[kindOfKey(child.key)].find(child.key); {
		case observed == nil:
			w.createChild(seen.parent, child)
		// An update names the version that was seen, and fails on any other.
		case updatable[kindOfKey(child.key)] && !observed.deleting && observed.agrees != child && observed == w.entry(child.key):
			w.updateChild(seen.parent, observed, child)
		}
	}
}

// createChild says nothing when the name is taken, and neither does Metacontroller.
func (w *World) createChild(parent *entry, child *desiredChild) {
	if w.entry(child.key) != nil || !w.allowed(Create, child.key) {
		return
	}
	object := &Object{Object: runtime.DeepCopyJSON(child.content)}
	child.annotate(object)
	own(object, parent.object)
	if w.create(object) {
		w.entry(child.key).agrees = child
		w.record(Create, child.key, parent.key)
	}
}

func (w *World) updateChild(parent, observed *entry, child *desiredChild) {
	object := observed.object.DeepCopy()
	var last any
	// Metacontroller fails on an annotation that it cannot read, at every sync.
	if text := object.GetAnnotations()[mc.LastAppliedAnnotation]; text != "" && utiljson.Unmarshal([]byte(text), &last) != nil {
		return
	}
	merge(object.Object, last, runtime.DeepCopyJSON(child.content))
	if child.annotate(object); equal(object.Object, observed.object.Object) {
		observed.agrees = child
	} else if w.allowed(Update, child.key) {
		w.replace(observed, object)
		w.entry(child.key).agrees = child
		w.record(Update, child.key, parent.key)
	}
}

func (c *desiredChild) annotate(object *Object) {
	object.SetAnnotations(union(object.GetAnnotations(), map[string]string{mc.LastAppliedAnnotation: c.lastApplied}))
}
