package v1alpha1

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/podvalid"
	"github.com/statehook/statehook/api/internal/valid"
)

// The containers of a Pooler's Pod.
const (
	PoolerContainer     = "pgbouncer"
	PoolerInitContainer = sharedContainer
)

// leastPoolerGracePeriod leaves a Pod the time to leave its Service, and then some for transactions.
const leastPoolerGracePeriod = 15

// PoolerTemplate adds to a Pooler's Pods.
type PoolerTemplate struct {
	// Metadata has the Pods' labels and annotations.
	// +optional
	Metadata PoolerMetadata `json:"metadata,omitzero"`
	// Spec may set affinity, dnsConfig, imagePullSecrets, nodeSelector, priorityClassName, runtimeClassName,
	// schedulerName, securityContext, terminationGracePeriodSeconds, tolerations and topologySpreadConstraints. The
	// container pgbouncer may have env, image, imagePullPolicy, resources and securityContext, and the init container
	// bootstrap-controller the last two. All else is refused.
	// +optional
	Spec corev1.PodSpec `json:"spec,omitzero"`
}

// PoolerMetadata holds labels and annotations for a Pooler's Pods or its Service.
type PoolerMetadata struct {
	// Name can only be the Pooler's own, and only for the Service.
	// +optional
	Name string `json:"name,omitempty"`
	// Labels are added. Keys that statehook sets itself are refused.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added. Keys that statehook sets itself are refused.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Container returns what the template says about [PoolerContainer] or [PoolerInitContainer].
func (t *PoolerTemplate) Container(name string) corev1.Container {
	for _, container := range slices.Concat(t.Spec.Containers, t.Spec.InitContainers) {
		if container.Name == name {
			return container
		}
	}
	return corev1.Container{}
}

func (m *PoolerMetadata) validate(path *field.Path) field.ErrorList {
	return (&InheritedMetadata{Labels: m.Labels, Annotations: m.Annotations}).validate(path)
}

func (t *PoolerTemplate) validate(path *field.Path) field.ErrorList {
	metadata := path.Child("metadata")
	errs := slices.Concat(
		valid.If(t.Metadata.Name == "", metadata.Child("name"), t.Metadata.Name, "Kubernetes names the Pods"),
		t.Metadata.validate(metadata),
		t.validatePod(path.Child("spec")))
	for _, name := range slices.Sorted(maps.Keys(t.Metadata.Annotations)) {
		errs = append(errs, podvalid.Annotation(metadata.Child("annotations"), name, t.Metadata.Annotations[name])...)
	}
	return errs
}

func (t *PoolerTemplate) validatePod(path *field.Path) field.ErrorList {
	spec := &t.Spec
	pod := podvalid.Pod{LabelKeys: sets.KeySet(t.Metadata.Labels)}
	grace := ptr.Deref(spec.TerminationGracePeriodSeconds, leastPoolerGracePeriod)
	containerName := func(container corev1.Container) string { return container.Name }
	return slices.Concat(
		refuseOtherFields(path, *spec, "affinity", "containers", "dnsConfig", "imagePullSecrets", "initContainers",
			"nodeSelector", "priorityClassName", "runtimeClassName", "schedulerName", "securityContext",
			"terminationGracePeriodSeconds", "tolerations", "topologySpreadConstraints"),
		pod.Affinity(path.Child("affinity"), spec.Affinity),
		pod.SpreadConstraints(path.Child("topologySpreadConstraints"), spec.TopologySpreadConstraints),
		podvalid.NodeSelector(path.Child("nodeSelector"), spec.NodeSelector),
		podvalid.Tolerations(path.Child("tolerations"), spec.Tolerations),
		podvalid.PodSecurityContext(path.Child("securityContext"), spec.SecurityContext),
		valid.OptionalName(path.Child("priorityClassName"), spec.PriorityClassName),
		valid.OptionalName(path.Child("runtimeClassName"), ptr.Deref(spec.RuntimeClassName, "")),
		valid.OptionalName(path.Child("schedulerName"), spec.SchedulerName),
		valid.If(grace >= leastPoolerGracePeriod, path.Child("terminationGracePeriodSeconds"), grace,
			"must be at least 15, so that transactions can finish"),
		valid.Each(path.Child("containers"), spec.Containers, validatePoolerContainer),
		valid.Distinct(path.Child("containers"), spec.Containers, "name", containerName),
		valid.Each(path.Child("initContainers"), spec.InitContainers, validatePoolerInitContainer),
		valid.Distinct(path.Child("initContainers"), spec.InitContainers, "name", containerName))
}

func validatePoolerContainer(path *field.Path, container corev1.Container) field.ErrorList {
	if container.Name != PoolerContainer {
		return valid.OneOf(path.Child("name"), container.Name, PoolerContainer)
	}
	errs := slices.Concat(
		refuseOtherFields(path, container, "name", "env", "image", "imagePullPolicy", "resources", "securityContext"),
		ValidateEnv(path.Child("env"), container.Env),
		validatePullPolicy(path.Child("imagePullPolicy"), container.ImagePullPolicy),
		validateUnprivileged(path, container))
	if container.Image != "" {
		errs = append(errs, requireImage(path.Child("image"), container.Image)...)
	}
	return errs
}

func validatePoolerInitContainer(path *field.Path, container corev1.Container) field.ErrorList {
	if container.Name != PoolerInitContainer {
		return valid.OneOf(path.Child("name"), container.Name, PoolerInitContainer)
	}
	return slices.Concat(
		refuseOtherFields(path, container, "name", "resources", "securityContext"),
		validateUnprivileged(path, container))
}

// validateUnprivileged checks what both containers may have.
func validateUnprivileged(path *field.Path, container corev1.Container) field.ErrorList {
	const rule = "PgBouncer needs no privileges"
	security := ptr.Deref(container.SecurityContext, corev1.SecurityContext{})
	securityPath := path.Child("securityContext")
	added := ptr.Deref(security.Capabilities, corev1.Capabilities{}).Add
	return slices.Concat(
		api.ValidateResources(container.Resources, path.Child("resources")),
		podvalid.ResourceKinds(path.Child("resources"), container.Resources),
		podvalid.SecurityContext(securityPath, container.SecurityContext),
		valid.If(!ptr.Deref(security.AllowPrivilegeEscalation, false),
			securityPath.Child("allowPrivilegeEscalation"), true, rule),
		valid.If(len(added) == 0, securityPath.Child("capabilities", "add"), added, rule))
}

// refuseOtherFields names each field of a struct that is set, and is not among the allowed ones. So a field that
// Kubernetes adds later is refused too.
func refuseOtherFields(path *field.Path, value any, allowed ...string) (errs field.ErrorList) {
	for member, content := range reflect.ValueOf(value).Fields() {
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		isEmpty := content.IsZero() || (content.Kind() == reflect.Slice && content.Len() == 0)
		if !isEmpty && !slices.Contains(allowed, name) {
			errs = append(errs, field.Forbidden(path.Child(name), "a Pooler's template cannot set this field"))
		}
	}
	return errs
}
