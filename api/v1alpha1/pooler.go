package v1alpha1

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// maxPoolerInstances keeps the reports of the Pods within what one object holds.
const maxPoolerInstances = 100

// Pooler is PgBouncer in front of a Cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.instances,statuspath=.status.instances
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Pooler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the Cluster, and describes PgBouncer and its Pods.
	Spec PoolerSpec `json:"spec"`
	// Status says whether logins through PgBouncer work.
	// +optional
	Status PoolerStatus `json:"status,omitzero"`
}

// PoolerSpec describes a Pooler. Its fields have the same names as CloudNativePG's.
type PoolerSpec struct {
	// Cluster names the Cluster, in the same namespace. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.cluster cannot change"
	Cluster api.LocalRef `json:"cluster"`
	// Type says where PgBouncer connects: rw to the primary, ro to the replicas, and r to all instances. A change
	// replaces the Pods.
	// +kubebuilder:default=rw
	// +optional
	Type ServiceSelector `json:"type,omitempty"`
	// Instances is the number of Pods.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Instances *int32 `json:"instances,omitempty"`
	// PgBouncer has the settings of PgBouncer itself.
	// +optional
	PgBouncer PgBouncer `json:"pgbouncer,omitzero"`
	// Template adds to the Pods. A change replaces them.
	// +optional
	Template PoolerTemplate `json:"template,omitzero"`
	// ServiceTemplate adds to the Service, which has the Pooler's name.
	// +optional
	ServiceTemplate PoolerServiceTemplate `json:"serviceTemplate,omitzero"`
	// DeploymentStrategy says how the Pods are replaced. By default, a Pod goes only once its successor is ready.
	// +optional
	DeploymentStrategy appsv1.DeploymentStrategy `json:"deploymentStrategy,omitzero"`
	// Monitoring says how the metrics are served and scraped.
	// +optional
	Monitoring PoolerMonitoring `json:"monitoring,omitzero"`
	// ServiceAccountName names a ServiceAccount of your own for the Pods, in place of the generated one. statehook
	// binds it to the Role that the Pods need.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
}

// PoolerMonitoring says how a Pooler's metrics are served and scraped. A change restarts nothing.
type PoolerMonitoring struct {
	// EnablePodMonitor makes a PodMonitor of the Pooler's name, so that the Prometheus Operator scrapes the Pods. It
	// needs the chart's value optionalKinds.podmonitors.
	// +optional
	EnablePodMonitor bool `json:"enablePodMonitor,omitempty"`
	// PodMonitorRelabelings change the labels of each Pod before that PodMonitor has it scraped.
	// +optional
	PodMonitorRelabelings []Relabeling `json:"podMonitorRelabelings,omitempty"`
	// PodMonitorMetricRelabelings change or drop the scraped samples before Prometheus stores them.
	// +optional
	PodMonitorMetricRelabelings []Relabeling `json:"podMonitorMetricRelabelings,omitempty"`
	// TLS protects the metrics' port.
	// +optional
	TLS PoolerMonitoringTLS `json:"tls,omitzero"`
}

// PoolerMonitoringTLS says whether a Pooler's metrics are served over HTTPS.
type PoolerMonitoringTLS struct {
	// Enabled serves the metrics only over HTTPS, with the certificate that PgBouncer shows its clients.
	// +optional
	Enabled bool `json:"enabled,omitempty"`
}

// PoolerStatus says whether a Pooler works.
type PoolerStatus struct {
	api.Status `json:",inline"`
	// Instances counts the Pods.
	// +optional
	Instances int32 `json:"instances"`
	// ReadyInstances counts the Pods that are in the Service.
	// +optional
	ReadyInstances int32 `json:"readyInstances"`
	// Image is the PgBouncer image of new Pods.
	// +optional
	Image string `json:"image,omitempty"`
}

// Default implements [api.Parent].
func (p *Pooler) Default() {
	spec := &p.Spec
	spec.Type = cmp.Or(spec.Type, SelectPrimary)
	spec.Instances = cmp.Or(spec.Instances, new(int32(1)))
	spec.PgBouncer.PoolMode = cmp.Or(spec.PgBouncer.PoolMode, PoolModeSession)
}

// Validate implements [api.Parent].
func (p *Pooler) Validate() field.ErrorList {
	path, spec := field.NewPath("spec"), &p.Spec
	name, monitoring := field.NewPath("metadata", "name"), path.Child("monitoring")
	return slices.Concat(
		// The Service has this name.
		valid.Required(name, p.Name, validation.IsDNS1035Label),
		valid.If(p.Name != spec.Cluster.Name, name, p.Name, "must differ from the name of the Cluster"),
		valid.Required(path.Child("cluster", "name"), spec.Cluster.Name, validation.IsDNS1035Label),
		valid.OneOf(path.Child("type"), spec.Type, SelectPrimary, SelectReplicas, SelectAll),
		valid.If(*spec.Instances >= 0 && *spec.Instances <= maxPoolerInstances, path.Child("instances"),
			*spec.Instances, "must be from 0 to 100"),
		spec.PgBouncer.validate(path.Child("pgbouncer")),
		spec.Template.validate(path.Child("template")),
		spec.ServiceTemplate.validate(path.Child("serviceTemplate"), p.Name),
		validateStrategy(path.Child("deploymentStrategy"), spec.Strategy()),
		valid.Each(monitoring.Child("podMonitorRelabelings"), spec.Monitoring.PodMonitorRelabelings,
			validateRelabeling),
		valid.Each(monitoring.Child("podMonitorMetricRelabelings"), spec.Monitoring.PodMonitorMetricRelabelings,
			validateRelabeling),
		valid.OptionalName(path.Child("serviceAccountName"), spec.ServiceAccountName))
}
