package cinder

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// The parent kinds.
var (
	Cinders  = mc.NewType[cinderv1.Cinder](mc.Resource{APIVersion: cinderv1.APIVersion, Kind: "Cinder", Plural: "cinders"})
	Backends = mc.NewType[cinderv1.CinderBackend](mc.Resource{APIVersion: cinderv1.APIVersion, Kind: "CinderBackend", Plural: "cinderbackends"})
	// CinderMetadata is a Cinder as its backends see it, so that a fault in its spec cannot reach them.
	CinderMetadata = mc.NewType[metav1.PartialObjectMetadata](Cinders.Resource)
)

// The conditions of a Cinder. The last two are those of a CinderBackend.
const (
	ConditionSecrets        = "SecretsReady"
	ConditionDatabase       = "DatabaseReady"
	ConditionAPI            = "CinderAPIReady"
	ConditionScheduler      = "SchedulerReady"
	ConditionVolumeServices = "VolumeServicesReady"
	ConditionProjected      = "ConfigProjected"
	ConditionVolumeService  = "VolumeServiceReady"
)

const (
	instanceLabel  = "app.kubernetes.io/instance"
	componentLabel = "app.kubernetes.io/component"

	apiComponent           = "api"
	schedulerComponent     = "scheduler"
	dbSyncComponent        = "db-sync"
	serviceRemoveComponent = "service-remove"
	configComponent        = "config"
	volumeComponentPrefix  = "volume-"
)

// Labels are on every object of the named Cinder and of its backends, Pods included.
func Labels(cinder string) map[string]string {
	return map[string]string{"app.kubernetes.io/name": "cinder", instanceLabel: mc.LabelValue(cinder), "app.kubernetes.io/managed-by": "statehook"}
}

// VolumeLabels select the Deployment, Pods and Secrets of a backend's cinder-volume.
func VolumeLabels(backend *cinderv1.CinderBackend) map[string]string {
	return componentLabels(backend.Spec.CinderRef.Name, volumeComponent(backend))
}

func componentLabels(cinder, component string) map[string]string {
	labels := Labels(cinder)
	labels[componentLabel] = mc.LabelValue(component)
	return labels
}

func selector(cinder, component string) map[string]string {
	return map[string]string{"app.kubernetes.io/name": "cinder", instanceLabel: cinder, componentLabel: component}
}

func childMeta(name, cinder, component string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: componentLabels(cinder, component)}
}

func connectionSecretName(cinder string) string { return cinder + "-db-connection" }
func transportSecretName(cinder string) string  { return cinder + "-transport-url" }
func rolloutName(cinder string) string          { return cinder + "-rollout" }
func dbSyncName(cinder string) string           { return cinder + "-db-sync" }
func schedulerName(cinder string) string        { return cinder + "-scheduler" }

func volumeComponent(backend *cinderv1.CinderBackend) string {
	return volumeComponentPrefix + backend.Name
}

func volumeName(backend *cinderv1.CinderBackend) string {
	return backend.Spec.CinderRef.Name + "-" + volumeComponent(backend)
}

func serviceRemoveName(backend *cinderv1.CinderBackend) string {
	return backend.Spec.CinderRef.Name + "-" + backend.Name + "-" + serviceRemoveComponent
}

// volumeHost is a backend's identity in the service registry, by which its volumes are keyed.
func volumeHost(cinder, backend string) string { return cinder + "@" + backend }
