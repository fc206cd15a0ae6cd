package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/service/strict"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// kinds are statehook's kinds. They check manifests in the place of the API server and the CRDs.
type kinds []mc.Kind

// names lists the parent kinds and then the given ones, for a message.
func (k kinds) names(more ...mc.Resource) string {
	var resources []mc.Resource
	for _, kind := range k {
		resources = append(resources, kind.Definition().Parent)
	}
	var names []string
	for _, resource := range slices.Concat(resources, more) {
		names = append(names, resource.Kind+" in "+resource.APIVersion)
	}
	return strings.Join(names, ", ")
}

// admit refuses what the API server would, and leaves a spec to the hooks. But if it refuses anything,
// the hooks are never asked, so it then names the faults of the specs too.
func (k kinds) admit(objects []*simulator.Object) error {
	var all []error
	refused := false
	for _, object := range objects {
		ofAPIServer, ofHooks := k.faultsOf(object)
		if len(ofAPIServer) > 0 {
			refused = true
		}
		all = append(all, withObjectName(simulator.KeyOf(object), slices.Concat(ofAPIServer, ofHooks))...)
	}
	if !refused {
		return nil
	}
	return errors.Join(all...)
}

func withObjectName(object simulator.Key, faults []error) []error {
	var named []error
	for _, fault := range faults {
		named = append(named, fmt.Errorf("%s: %w", object, fault))
	}
	return named
}

// faultsOf returns what the API server would refuse in an object, and what the hooks would.
func (k kinds) faultsOf(object *simulator.Object) (ofAPIServer, ofHooks []error) {
	if resource, isParent := k.parentResource(object); isParent {
		return resource.CheckManifest(object.Object)
	}
	for _, resource := range hooks.DataKinds() {
		if isOfKind(object, resource) {
			// No hook looks at one that nothing refers to, so all of its faults are named at once.
			return slices.Concat(resource.CheckManifest(object.Object)), nil
		}
	}
	if k.hasGroup(object.GroupVersionKind().Group) {
		err := fmt.Errorf("%s in %s is unknown; the kinds are %s",
			object.GetKind(), object.GetAPIVersion(), k.names(hooks.DataKinds()...))
		return []error{err}, nil
	}
	if resource, isRead := k.relatedResource(object); isRead {
		return checkRelated(resource, object), nil
	}
	return nil, nil
}

func (k kinds) parentResource(object *simulator.Object) (resource mc.Resource, isParent bool) {
	for _, kind := range k {
		if parent := kind.Definition().Parent; isOfKind(object, parent) {
			return parent, true
		}
	}
	return mc.Resource{}, false
}

// relatedResource finds the kind of an object that a hook may be sent.
func (k kinds) relatedResource(object *simulator.Object) (resource mc.Resource, isRead bool) {
	for _, kind := range k {
		for _, resource := range kind.Definition().Reads() {
			if isOfKind(object, resource) {
				return resource, true
			}
		}
	}
	return mc.Resource{}, false
}

func (k kinds) hasGroup(group string) bool {
	return slices.ContainsFunc(k, func(kind mc.Kind) bool { return kind.Definition().Parent.Group() == group })
}

func isOfKind(object *simulator.Object, resource mc.Resource) bool {
	return object.GetAPIVersion() == resource.APIVersion && object.GetKind() == resource.Kind
}

// checkRelated refuses an object that a hook could not decode, or that has a misspelt field.
func checkRelated(resource mc.Resource, object *simulator.Object) []error {
	encoded, err := object.MarshalJSON()
	if err != nil {
		return []error{fmt.Errorf("encoding the manifest: %w", err)}
	}
	if err := resource.CheckJSON(encoded); err != nil {
		return []error{fmt.Errorf("%w; text that looks like a number or a boolean needs quotes", err)}
	}
	return checkSpelling(object)
}

// checkSpelling covers Secrets, ConfigMaps and metadata. Elsewhere, an unknown field may be a newer Kubernetes's.
func checkSpelling(object *simulator.Object) []error {
	content := object.Object
	var target any
	switch object.GetKind() {
	case mc.Secrets.Kind:
		target = mc.Secrets.New()
	case mc.ConfigMaps.Kind:
		target = mc.ConfigMaps.New()
	default:
		content = map[string]any{"metadata": object.Object["metadata"]}
		target = &metav1.PartialObjectMetadata{}
	}
	encoded, err := json.Marshal(content)
	if err != nil {
		return []error{fmt.Errorf("encoding the manifest: %w", err)}
	}
	return strict.Combine(strict.Decode(encoded, target), nil)
}
