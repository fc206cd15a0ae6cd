package simulator

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	mc "github.com/statehook/statehook/metacontroller"
)

// request is the body of a call in hook version v2.
type request struct {
	Controller mc.CompositeController `json:"controller"`
	Parent     *Object                `json:"parent"`
	Children   objectSet              `json:"children,omitempty"`
	Related    objectSet              `json:"related,omitempty"`
	Finalizing bool                   `json:"finalizing"`
}

// objectSet holds objects by "Kind.apiVersion", then by "namespace/name".
type objectSet map[string]map[string]*Object

func (s objectSet) add(resource mc.Resource, objects []*Object) {
	kind := resource.Kind + "." + resource.APIVersion
	if s[kind] == nil {
		s[kind] = map[string]*Object{}
	}
	for _, object := range objects {
		s[kind][path.Join(object.GetNamespace(), object.GetName())] = object
	}
}

// Request returns the hook that Metacontroller would call for a parent now, and the body of that call.
// Like Metacontroller, it first adds the finalizer and adopts the orphans that carry the parent's UID.
func (w *World) Request(ctx context.Context, key Key) (mc.Hook, []byte, error) {
	kind, parent := w.kindOf(key), w.Get(key)
	if kind == nil || parent == nil {
		return "", nil, fmt.Errorf("%s is no parent", key)
	}
	definition := w.installed(kind)
	body := request{Controller: definition.CompositeController(), Parent: parent, Finalizing: parent.GetDeletionTimestamp() != nil}
	if !body.Finalizing && !slices.Contains(parent.GetFinalizers(), definition.Finalizer()) {
		parent.SetFinalizers(append(parent.GetFinalizers(), definition.Finalizer()))
		w.Update(parent)
	}
	children := objectSet{}
	for _, resource := range definition.Children {
		children.add(resource, w.claimChildren(parent, resource))
	}
	related, err := w.related(ctx, kind, body)
	if err != nil {
		return "", nil, err
	}
	body.Children, body.Related = children, related
	encoded, err := json.Marshal(body)
	if body.Finalizing {
		return mc.Finalize, encoded, err
	}
	return mc.Sync, encoded, err
}

// installed is a kind's definition without the optional kinds that are off.
func (w *World) installed(kind mc.Kind) mc.Definition {
	definition := kind.Definition()
	definition.Children = slices.DeleteFunc(slices.Clone(definition.Children), func(child mc.Resource) bool {
		return slices.Contains(w.Off, child.Switch)
	})
	return definition
}

func (w *World) kindOf(key Key) mc.Kind {
	for _, kind := range w.kinds {
		if KeyFor(kind.Definition().Parent, key.Namespace, key.Name) == key {
			return kind
		}
	}
	return nil
}

func (w *World) claimChildren(parent *Object, resource mc.Resource) []*Object {
	return slices.DeleteFunc(w.List(resource), func(object *Object) bool {
		if object.GetNamespace() != parent.GetNamespace() || object.GetLabels()[mc.ControllerUIDLabel] != string(parent.GetUID()) {
			return true
		}
		if metav1.GetControllerOf(object) == nil && parent.GetDeletionTimestamp() == nil && object.GetDeletionTimestamp() == nil {
			own(object, parent)
			w.Update(object)
		}
		return !metav1.IsControlledBy(object, parent)
	})
}

func own(object, owner *Object) {
	object.SetOwnerReferences(append(object.GetOwnerReferences(), *metav1.NewControllerRef(owner, owner.GroupVersionKind())))
}

func (w *World) related(ctx context.Context, kind mc.Kind, body request) (objectSet, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	var reply mc.CustomizeReply
	if err := w.call(ctx, Call{Kind: kind, Hook: mc.Customize, Parent: KeyOf(body.Parent), Request: encoded}, &reply); err != nil {
		return nil, err
	}
	related, readable := objectSet{}, w.installed(kind).Reads()
	for _, rule := range reply.RelatedResources {
		index := slices.IndexFunc(readable, func(r mc.Resource) bool { return r.APIVersion == rule.APIVersion && r.Plural == rule.Resource })
		if index < 0 {
			return nil, fmt.Errorf("customize asks for %s, which the controller does not list as related", rule.Resource)
		}
		selector := labels.Everything()
		if rule.LabelSelector != nil {
			if selector, err = metav1.LabelSelectorAsSelector(rule.LabelSelector); err != nil {
				return nil, fmt.Errorf("customize rule for %s: %w", rule.Resource, err)
			}
		}
		related.add(readable[index], slices.DeleteFunc(w.List(readable[index]), func(object *Object) bool {
			return rule.Namespace != "" && object.GetNamespace() != rule.Namespace ||
				len(rule.Names) > 0 && !slices.Contains(rule.Names, object.GetName()) ||
				!selector.Matches(labels.Set(object.GetLabels()))
		}))
	}
	return related, nil
}
