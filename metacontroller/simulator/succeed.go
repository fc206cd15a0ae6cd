package simulator

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	mc "github.com/statehook/statehook/metacontroller"
)

// Succeed returns an actor that pretends every child works: claims bind, Jobs complete, Deployments
// get their Pods, and Pods turn ready. It leaves alone a Job that has ended, and any object for
// which skip, if not nil, returns true.
func Succeed(skip func(Key) bool) func(*World) {
	return func(w *World) {
		each := func(resource mc.Resource, status func(*Object) map[string]any) {
			for _, object := range w.List(resource) {
				if object.GetDeletionTimestamp() == nil && (skip == nil || !skip(KeyOf(object))) {
					object.Object["status"] = status(object)
					w.Update(object)
				}
			}
		}
		each(mc.Claims.Resource, boundClaim)
		each(mc.Jobs.Resource, completedJob)
		each(mc.Deployments.Resource, w.rolledOutDeployment)
		each(mc.Pods.Resource, func(*Object) map[string]any {
			return map[string]any{"phase": "Running", "conditions": trueCondition("Ready")}
		})
	}
}

func trueCondition(name string) []any { return []any{map[string]any{"type": name, "status": "True"}} }

func boundClaim(claim *Object) map[string]any {
	requests, _, _ := unstructured.NestedMap(claim.Object, "spec", "resources", "requests")
	return map[string]any{"phase": "Bound", "capacity": requests}
}

func completedJob(job *Object) map[string]any {
	if status, _ := job.Object["status"].(map[string]any); status["conditions"] != nil {
		return status
	}
	return map[string]any{"succeeded": int64(1), "conditions": trueCondition("Complete")}
}

// rolledOutDeployment replaces a Deployment's Pods whenever its spec has changed.
func (w *World) rolledOutDeployment(deployment *Object) map[string]any {
	replicas, found, _ := unstructured.NestedInt64(deployment.Object, "spec", "replicas")
	if !found {
		replicas = 1
	}
	var names []string
	for i := range replicas {
		template, _, _ := unstructured.NestedMap(deployment.Object, "spec", "template")
		pod := &Object{Object: template}
		pod.SetAPIVersion(mc.Pods.APIVersion)
		pod.SetKind(mc.Pods.Kind)
		pod.SetNamespace(deployment.GetNamespace())
		pod.SetName(fmt.Sprintf("%s-%.5s%d-%d", deployment.GetName(), deployment.GetUID(), deployment.GetGeneration(), i))
		own(pod, deployment)
		w.create(pod)
		names = append(names, pod.GetName())
	}
	for _, pod := range w.List(mc.Pods.Resource) {
		if metav1.IsControlledBy(pod, deployment) && !slices.Contains(names, pod.GetName()) {
			w.Delete(KeyOf(pod), metav1.DeletePropagationBackground)
		}
	}
	return map[string]any{
		"observedGeneration": deployment.GetGeneration(), "conditions": trueCondition("Available"),
		"replicas": replicas, "updatedReplicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas,
	}
}
