package build

import (
	"fmt"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

func addProbes(postgres *corev1.Container, spec *v1alpha1.ClusterSpec) {
	timings := observe.ReadProbeTimings(spec)
	postgres.ReadinessProbe = probe(contract.ReadinessPath, checkParameters(spec.Probes.Readiness), timings.Readiness)

	liveness := url.Values{}
	if needsStartupProbe(spec) {
		postgres.StartupProbe = probe(contract.StartupPath, checkParameters(spec.Probes.Startup), timings.Startup)
	} else {
		liveness.Set(contract.StartDelayParameter, fmt.Sprint(spec.StartDelay))
	}
	if seconds := spec.Probes.Liveness.TimeoutSeconds; seconds != 0 {
		liveness.Set(contract.TimeoutParameter, fmt.Sprint(seconds))
	}
	postgres.LivenessProbe = probe(contract.LivenessPath, liveness, timings.Liveness)
}

// needsStartupProbe is false by default, because the kubelet takes a second to get from a startup probe to the first
// readiness probe. A liveness probe of the user's may be too strict for a manager that is not listening yet.
func needsStartupProbe(spec *v1alpha1.ClusterSpec) bool {
	hasOwnLiveness := spec.LivenessProbeTimeout != nil || spec.Probes.Liveness.ProbeTiming != v1alpha1.ProbeTiming{}
	return hasOwnLiveness || spec.Probes.Startup != v1alpha1.TypedProbe{}
}

// checkParameters tell the manager what to check.
func checkParameters(wanted v1alpha1.TypedProbe) url.Values {
	parameters := url.Values{}
	if wanted.Type != "" {
		parameters.Set(contract.ProbeTypeParameter, string(wanted.Type))
	}
	if wanted.MaximumLag != nil {
		parameters.Set(contract.MaximumLagParameter, fmt.Sprint(wanted.MaximumLag.Value()))
	}
	return parameters
}

func probe(path string, parameters url.Values, timing v1alpha1.ProbeTiming) *corev1.Probe {
	target := url.URL{Path: path, RawQuery: parameters.Encode()}
	return &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: target.String(), Port: intstr.FromInt32(contract.StatusPort)},
		},
		InitialDelaySeconds:           timing.InitialDelaySeconds,
		TimeoutSeconds:                timing.TimeoutSeconds,
		PeriodSeconds:                 timing.PeriodSeconds,
		SuccessThreshold:              timing.SuccessThreshold,
		FailureThreshold:              timing.FailureThreshold,
		TerminationGracePeriodSeconds: timing.TerminationGracePeriodSeconds,
	}
}
