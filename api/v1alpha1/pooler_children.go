package v1alpha1

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// PoolerPortName is the name of PgBouncer's port, in the Pods and in the Service.
const PoolerPortName = "pgbouncer"

// PoolerServiceTemplate adds to a Pooler's Service.
type PoolerServiceTemplate struct {
	// Metadata has the Service's labels and annotations.
	// +optional
	Metadata PoolerMetadata `json:"metadata,omitzero"`
	// Spec is the Service's. The port 5432 is added, unless a port has that number or the name pgbouncer. The fields
	// selector, externalIPs, externalName and publishNotReadyAddresses are refused.
	// +optional
	Spec corev1.ServiceSpec `json:"spec,omitzero"`
}

// Ports returns the template's ports, and PgBouncer's unless one of them has its name or its number.
func (t *PoolerServiceTemplate) Ports() []corev1.ServicePort {
	own := corev1.ServicePort{Name: PoolerPortName, Port: 5432, TargetPort: intstr.FromString(PoolerPortName)}
	ports := slices.Clone(t.Spec.Ports)
	index := slices.IndexFunc(ports, func(port corev1.ServicePort) bool {
		return port.Name == own.Name || port.Port == own.Port
	})
	if index < 0 {
		return append(ports, own)
	}
	ports[index].TargetPort = cmp.Or(ports[index].TargetPort, own.TargetPort)
	return ports
}

func (t *PoolerServiceTemplate) validate(path *field.Path, name string) field.ErrorList {
	shared := ServiceTemplate{Spec: t.Spec}
	shared.Spec.Selector = nil
	shared.Spec.Ports = t.Ports()
	spec := path.Child("spec")
	return slices.Concat(
		valid.EmptyOrOneOf(path.Child("metadata", "name"), t.Metadata.Name, name),
		t.Metadata.validate(path.Child("metadata")),
		valid.If(len(t.Spec.Selector) == 0, spec.Child("selector"), valid.Omitted, "statehook sets it"),
		valid.If(!t.Spec.PublishNotReadyAddresses, spec.Child("publishNotReadyAddresses"), true,
			"would send clients to a Pod that is shutting down"),
		shared.validateSpec(spec))
}

// Strategy is deploymentStrategy with its defaults.
func (s *PoolerSpec) Strategy() appsv1.DeploymentStrategy {
	strategy := *s.DeploymentStrategy.DeepCopy()
	strategy.Type = cmp.Or(strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if strategy.Type != appsv1.RollingUpdateDeploymentStrategyType {
		return strategy
	}
	rolling := cmp.Or(strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{})
	quarter, none := intstr.FromString("25%"), intstr.FromInt32(0)
	rolling.MaxSurge = cmp.Or(rolling.MaxSurge, &quarter)
	if percentOf(rolling.MaxSurge) == 0 {
		// Without a further Pod, one has to go first.
		rolling.MaxUnavailable = cmp.Or(rolling.MaxUnavailable, &quarter)
	}
	rolling.MaxUnavailable = cmp.Or(rolling.MaxUnavailable, &none)
	strategy.RollingUpdate = rolling
	return strategy
}

// percentOf reads a number or a percentage. It is negative for any other text.
func percentOf(value *intstr.IntOrString) int {
	number, err := intstr.GetScaledValueFromIntOrPercent(value, 100, true)
	if err != nil {
		return -1
	}
	return number
}

func validateStrategy(path *field.Path, strategy appsv1.DeploymentStrategy) field.ErrorList {
	rolling, rollingPath := strategy.RollingUpdate, path.Child("rollingUpdate")
	if strategy.Type != appsv1.RollingUpdateDeploymentStrategyType {
		return slices.Concat(
			valid.OneOf(path.Child("type"), strategy.Type,
				appsv1.RollingUpdateDeploymentStrategyType, appsv1.RecreateDeploymentStrategyType),
			valid.If(rolling == nil, rollingPath, valid.Omitted, "needs the type RollingUpdate"))
	}
	surge, unavailable := percentOf(rolling.MaxSurge), percentOf(rolling.MaxUnavailable)
	return slices.Concat(
		valid.If(surge >= 0, rollingPath.Child("maxSurge"), rolling.MaxSurge.String(),
			"must be a number or a percentage"),
		valid.If(unavailable >= 0 && unavailable <= 100, rollingPath.Child("maxUnavailable"),
			rolling.MaxUnavailable.String(), "must be a number or a percentage, up to 100"),
		valid.If(surge != 0 || unavailable != 0, rollingPath.Child("maxUnavailable"), 0,
			"cannot be 0 when maxSurge is 0"))
}
