package simulator

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	mc "github.com/statehook/statehook/metacontroller"
)

// Succeed returns an actor that pretends every child works: claims bind, Services get an IP, Jobs
// complete, Deployments get their Pods, and Pods turn ready. It leaves alone a Job that has ended,
// and any object for which skip, if not nil, returns true.
func Succeed(skip func(Key) bool) func(*World) {
	return func(w *World) {
		each := func(resource mc.Resource, status func(*Object) map[string]any) {
			for _, e := range w.shelves[kindOfResource(resource)] {
				if !e.deleting && (skip == nil || !skip(e.key)) {
					w.SetStatus(e.key, status(e.object))
				}
			}
		}
		each(mc.Claims.Resource, boundClaim)
		each(mc.Services.Resource, w.allocatedService)
		each(mc.Jobs.Resource, completedJob)
		each(mc.Deployments.Resource, w.rolledOutDeployment)
		each(mc.Pods.Resource, w.runningPod)
	}
}

// ServiceIP is the cluster IP of every Service. It is reserved for documentation, and leads nowhere.
const ServiceIP = "192.0.2.2"

// fillIn sets a field of the spec that is unset.
func (w *World) fillIn(object *Object, field, value string) {
	if spec, ok := object.Object["spec"].(map[string]any); ok && spec[field] == nil {
		object = object.DeepCopy()
		_ = unstructured.SetNestedField(object.Object, value, "spec", field)
		w.replace(w.entry(KeyOf(object)), object)
	}
}

func (w *World) allocatedService(service *Object) map[string]any {
	if kind, _, _ := unstructured.NestedString(service.Object, "spec", "type"); kind != "ExternalName" {
		w.fillIn(service, "clusterIP", ServiceIP)
	}
	return map[string]any{"loadBalancer": map[string]any{}}
}

// runningPod leaves the Pod of a Job to the actor that asked for it with [World.JobPod].
func (w *World) runningPod(pod *Object) map[string]any {
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == mc.Jobs.Kind {
		status, _ := pod.Object["status"].(map[string]any)
		return status
	}
	w.fillIn(pod, "nodeName", "node")
	return map[string]any{"phase": "Running", "podIP": "192.0.2.1", "conditions": trueCondition("Ready")}
}

// JobPod returns the Pod of a Job, and makes it if there is none. Jobs have no Pods otherwise.
func (w *World) JobPod(job *Object) *Object {
	pod := podOf(job, fmt.Sprintf("%s-%.5s", job.GetName(), job.GetUID()))
	pod.Object["status"] = map[string]any{"phase": "Pending"}
	w.create(pod)
	return cmp.Or(w.Get(KeyOf(pod)), pod)
}

func podOf(workload *Object, name string) *Object {
	template, _, _ := unstructured.NestedMap(workload.Object, "spec", "template")
	pod := &Object{Object: template}
	pod.SetAPIVersion(mc.Pods.APIVersion)
	pod.SetKind(mc.Pods.Kind)
	pod.SetNamespace(workload.GetNamespace())
	pod.SetName(name)
	own(pod, workload)
	return pod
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
		name := fmt.Sprintf("%s-%.5s%d-%d", deployment.GetName(), deployment.GetUID(), deployment.GetGeneration(), i)
		if names = append(names, name); w.entry(KeyFor(mc.Pods.Resource, deployment.GetNamespace(), name)) == nil {
			w.create(podOf(deployment, name))
		}
	}
	for _, pod := range w.shelves[kindOfResource(mc.Pods.Resource)] {
		if pod.controller() == deployment.GetUID() && !slices.Contains(names, pod.key.Name) {
			w.Delete(pod.key, metav1.DeletePropagationBackground)
		}
	}
	return map[string]any{
		"observedGeneration": deployment.GetGeneration(), "conditions": trueCondition("Available"),
		"replicas": replicas, "updatedReplicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas,
	}
}
