package v1alpha1

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
)

const (
	processMemory   = 368 << 20
	apiWorkerMemory = 360 << 20
)

// Process sizes one of Cinder's long-running processes.
type Process struct {
	// Deployment sizes its Pods.
	// +optional
	Deployment Deployment `json:"deployment,omitzero"`
}

// API sizes the block storage API.
type API struct {
	Process `json:",inline"`
	// UWSGI sizes the web server in each Pod.
	// +optional
	UWSGI UWSGI `json:"uwsgi,omitzero"`
}

// UWSGI sizes the API's web server.
type UWSGI struct {
	// Processes is the number of workers.
	// +optional
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=1
	Processes *int32 `json:"processes,omitempty"`
	// Threads is the number of threads in each worker.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	Threads *int32 `json:"threads,omitempty"`
}

// Deployment sizes the Pods of a process.
type Deployment struct {
	// Replicas is the number of Pods. It defaults to 3 for the API, and to 1 otherwise.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Replicas *int32 `json:"replicas,omitempty"`
	// Resources replaces the default as a whole. The default requests 70m of CPU, and has a memory
	// request and limit of 360Mi for each API worker, or of 368Mi for another process.
	// +optional
	Resources *Resources `json:"resources,omitempty"`
}

// Resources are a container's compute resources.
type Resources struct {
	// Requests are what the container is guaranteed.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// Limits are what the container may use at most.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// Requirements returns the resources as a container spells them.
func (r Resources) Requirements() corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Requests: r.Requests, Limits: r.Limits}
}

// DefaultResources returns the resources of a container that runs one Cinder process.
func DefaultResources() Resources { return resourcesWithMemory(processMemory) }

func resourcesWithMemory(bytes int64) Resources {
	memory := *resource.NewQuantity(bytes, resource.BinarySI)
	return Resources{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("70m"), corev1.ResourceMemory: memory},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: memory},
	}
}

func (a *API) setDefaults() {
	setDefault(&a.UWSGI.Processes, 2)
	setDefault(&a.UWSGI.Threads, 1)
	setDefault(&a.Deployment.Replicas, 3)
	setDefault(&a.Deployment.Resources, resourcesWithMemory(int64(max(*a.UWSGI.Processes, 1))*apiWorkerMemory))
}

func (p *Process) setDefaults() {
	setDefault(&p.Deployment.Replicas, 1)
	setDefault(&p.Deployment.Resources, DefaultResources())
}

func (a *API) validate(path *field.Path) field.ErrorList {
	return slices.Concat(
		a.Process.validate(path),
		positive(path.Child("uwsgi", "processes"), *a.UWSGI.Processes),
		positive(path.Child("uwsgi", "threads"), *a.UWSGI.Threads))
}

func (p *Process) validate(path *field.Path) field.ErrorList {
	path = path.Child("deployment")
	return append(positive(path.Child("replicas"), *p.Deployment.Replicas), api.ValidateResources(p.Deployment.Resources.Requirements(), path.Child("resources"))...)
}
