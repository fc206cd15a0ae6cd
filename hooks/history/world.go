package history

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// world is the simulator, with the lookups and small writes that several parts need.
type world struct {
	*simulator.World
	// resources are the kinds that Metacontroller caches, each once.
	resources []mc.Resource
}

func newWorld(kinds []mc.Kind) world {
	var resources []mc.Resource
	listed := map[string]bool{}
	for _, kind := range kinds {
		definition := kind.Definition()
		for _, resource := range slices.Concat([]mc.Resource{definition.Parent}, definition.Reads()) {
			if !listed[resource.Kind] {
				listed[resource.Kind] = true
				resources = append(resources, resource)
			}
		}
	}
	return world{World: simulator.NewAt(startTime, kinds...), resources: resources}
}

// find returns an object of the histories' namespace, which must not be changed, or nil.
func (w world) find(resource mc.Resource, name string) *object {
	return w.Peek(simulator.KeyFor(resource, namespace, name))
}

// keysInNamespace lists the objects of the histories' namespace.
func (w world) keysInNamespace() []key {
	return filterKeys(w.Keys(), func(k key) bool { return k.Namespace == namespace })
}

// managersPlan is the one in the Cluster's ConfigMap.
func (w world) managersPlan() (plan contract.Plan, exists bool) {
	file := text(w.find(mc.ConfigMaps.Resource, clusterConfigMap), "data", contract.PlanFile)
	err := json.Unmarshal([]byte(file), &plan)
	return plan, err == nil
}

func (w world) setLabel(k key, name, value string) {
	w.Amend(k, func(o *object) { _ = unstructured.SetNestedField(o.Object, value, "metadata", "labels", name) })
}

func (w world) setAnnotation(k key, name, value string) {
	w.Amend(k, func(o *object) { _ = unstructured.SetNestedField(o.Object, value, "metadata", "annotations", name) })
}

func (w world) removeFinalizers(k key) { w.Amend(k, func(o *object) { o.SetFinalizers(nil) }) }

// withCache acts on the cache of a kind, if Metacontroller has one.
func (w world) withCache(kind string, act func(mc.Resource)) {
	for _, resource := range w.resources {
		if resource.Kind == kind {
			act(resource)
		}
	}
}

func (w world) laggingKinds() []string {
	var kinds []string
	for _, resource := range w.resources {
		if w.Lags(resource) {
			kinds = append(kinds, resource.Kind)
		}
	}
	return kinds
}

func (w world) catchUpAll() {
	for _, resource := range w.resources {
		w.CatchUp(resource)
	}
}

func (w world) readyCondition(parent key) metav1.Condition { return simulator.Ready(w.Peek(parent)) }

// hasReason reports whether any of the parent's conditions gives that reason.
func (w world) hasReason(parent key, reason string) bool {
	conditions, _, _ := unstructured.NestedSlice(w.Peek(parent).Object, "status", "conditions")
	return slices.ContainsFunc(conditions, func(condition any) bool {
		fields, _ := condition.(map[string]any)
		return fields["reason"] == reason
	})
}

// isReadyForItsSpec does not count a Ready that is about an earlier spec.
func (w world) isReadyForItsSpec(parent key) bool {
	ready := w.readyCondition(parent)
	return ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == w.Peek(parent).GetGeneration()
}
