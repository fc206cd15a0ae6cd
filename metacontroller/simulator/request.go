package simulator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	mc "github.com/statehook/statehook/metacontroller"
)

// memory is what Metacontroller keeps for a parent between two syncs.
type memory struct {
	*customization
	// synced is what the last sync saw, unless that failed. resyncAt is when it asked for the next.
	synced   []*entry
	resyncAt time.Time
	desired  map[string]*desiredChild
}

// customization lasts for one generation of a parent.
type customization struct {
	version    string
	definition mc.Definition
	controller []byte
	rules      []rule
}

type rule struct {
	mc.Rule
	kind     kindKey
	selector labels.Selector
}

// observation is what the caches hold for one call.
type observation struct {
	*customization
	kind              mc.Kind
	parent            *entry
	children, related map[kindKey]shelf
	all               []*entry
}

// Request returns the hook that Metacontroller would call for a parent now, and the body of that call.
// Like Metacontroller, it first adds the finalizer and adopts the orphans that carry the parent's UID.
func (w *World) Request(ctx context.Context, key Key) (mc.Hook, []byte, error) {
	seen, err := w.observe(ctx, key)
	if seen == nil {
		return "", nil, cmp.Or(err, fmt.Errorf("%s is no parent", key))
	}
	return seen.hook(), seen.body(), nil
}

// observe returns nil for a parent that Metacontroller cannot sync now.
func (w *World) observe(ctx context.Context, key Key) (*observation, error) {
	seen := &observation{kind: w.kindOf(key), parent: w.cached(kindOfKey(key)).find(key), children: map[kindKey]shelf{}, related: map[kindKey]shelf{}}
	if seen.kind == nil || seen.parent == nil {
		return nil, nil
	}
	if finalizer := seen.kind.Definition().Finalizer(); !seen.parent.deleting && !slices.Contains(seen.parent.object.GetFinalizers(), finalizer) {
		if live := w.entry(key); live == nil || live.uid != seen.parent.uid || live.deleting {
			return nil, nil
		}
		w.Amend(key, func(parent *Object) {
			removeFinalizers(parent, finalizer)
			parent.SetFinalizers(append(parent.GetFinalizers(), finalizer))
		})
		seen.parent = w.entry(key)
	}
	var err error
	if seen.customization, err = w.customize(ctx, seen.kind, seen.parent); err != nil {
		return nil, err
	}
	seen.all = []*entry{seen.parent}
	for _, resource := range seen.definition.Children {
		children, ok := w.claimChildren(seen.parent, resource)
		if !ok {
			return nil, nil
		}
		seen.children[kindOfResource(resource)], seen.all = children, append(seen.all, children...)
	}
	for _, rule := range seen.rules {
		matching := seen.related[rule.kind]
		for _, e := range w.candidates(rule) {
			if rule.matches(e) && !slices.Contains(matching, e) {
				matching, seen.all = append(matching, e), append(seen.all, e)
			}
		}
		seen.related[rule.kind] = matching
	}
	return seen, nil
}

func (r *rule) matches(e *entry) bool {
	return (len(r.Names) == 0 || slices.Contains(r.Names, e.key.Name)) && r.selector.Matches(labels.Set(e.labels))
}

func (o *observation) hook() mc.Hook {
	if o.parent.deleting {
		return mc.Finalize
	}
	return mc.Sync
}

// body is in hook version v2: objects are by "Kind.apiVersion", then by "namespace/name".
func (o *observation) body() []byte {
	size := 4096 + len(o.controller)
	for _, e := range o.all {
		size += len(e.json()) + len(e.key.Namespace) + len(e.key.Name) + 8
	}
	body := append(append(append(append(make([]byte, 0, size), `{"controller":`...), o.controller...), `,"parent":`...), o.parent.json()...)
	body = appendSet(append(body, `,"children":`...), o.children)
	body = appendSet(append(body, `,"related":`...), o.related)
	return append(strconv.AppendBool(append(body, `,"finalizing":`...), o.parent.deleting), '}')
}

func appendSet(body []byte, set map[kindKey]shelf) []byte {
	member := func(index int, name string) {
		if index > 0 {
			body = append(body, ',')
		}
		body, _ = jsontext.AppendQuote(body, name)
		body = append(body, ':')
	}
	body = append(body, '{')
	for i, kind := range sortedKinds(set) {
		member(i, kind.kind+"."+kind.apiVersion)
		body = append(body, '{')
		slices.SortFunc(set[kind], func(a, b *entry) int { return compareNames(a.key, b.key) })
		for j, e := range set[kind] {
			member(j, path.Join(e.key.Namespace, e.key.Name))
			body = append(body, e.json()...)
		}
		body = append(body, '}')
	}
	return append(body, '}')
}

func sortedKinds(set map[kindKey]shelf) []kindKey {
	return slices.SortedFunc(maps.Keys(set), func(a, b kindKey) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.apiVersion, b.apiVersion))
	})
}

func (w *World) kindOf(key Key) mc.Kind {
	for _, kind := range w.kinds {
		if kindOfResource(kind.Definition().Parent) == kindOfKey(key) {
			return kind
		}
	}
	return nil
}

// claimChildren fails if an orphan's parent turns out to be gone or going.
func (w *World) claimChildren(parent *entry, resource mc.Resource) (children shelf, ok bool) {
	for _, e := range w.withLabel(kindOfResource(resource), mc.ControllerUIDLabel, string(parent.uid)).in(parent.key.Namespace) {
		if e.labels[mc.ControllerUIDLabel] != string(parent.uid) {
			if e.controller() == parent.uid && !parent.deleting {
				w.Amend(e.key, func(stray *Object) { disown(stray, parent.uid) })
			}
			continue
		}
		if live := w.entry(e.key); e.controller() == "" && !parent.deleting && !e.deleting && live != nil && live.uid == e.uid {
			if owner := w.entry(parent.key); owner == nil || owner.uid != parent.uid || owner.deleting {
				return nil, false
			}
			if live.controller() == "" {
				w.Amend(e.key, func(orphan *Object) { own(orphan, parent.object) })
			}
			// The hook gets it as it was cached, without its new owner.
			children = append(children, e)
		} else if e.controller() == parent.uid {
			children = append(children, e)
		}
	}
	return children, true
}

func own(object, owner *Object) {
	object.SetOwnerReferences(append(object.GetOwnerReferences(), *metav1.NewControllerRef(owner, owner.GroupVersionKind())))
}

func disown(object *Object, owner types.UID) {
	object.SetOwnerReferences(slices.DeleteFunc(object.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == owner }))
}
