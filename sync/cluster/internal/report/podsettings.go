package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// podSettings warns of those that weaken a safety rule, and names those that keep an instance from working.
func podSettings(state *observe.State, lineup plan.Lineup, conditions condition.Reporter) {
	spec := state.Spec
	warnings := slices.Concat(securityWarning(spec), livenessWarning(spec), isolationWarning(spec))
	if len(warnings) > 0 {
		conditions.Warn(condition.SafeSettings, "PodSettings", "%s", strings.Join(warnings, " "))
	}
	for _, one := range lineup.Active() {
		if len(spec.PostgreSQL.Extensions) > 0 {
			droppedImageVolumes(one, conditions)
			unmountedImageVolumes(one, conditions)
		}
		lag(one, spec, conditions)
	}
}

func securityWarning(spec *v1alpha1.ClusterSpec) []string {
	if spec.PodSecurity == (v1alpha1.PodSecurity{}) {
		return nil
	}
	postgres := corev1.Container{Name: names.PostgresContainer, SecurityContext: observe.SecurityContext(spec)}
	pod := &corev1.PodSpec{SecurityContext: observe.PodSecurityContext(spec), Containers: []corev1.Container{postgres}}
	return podspec.SecurityWarnings(&metav1.ObjectMeta{}, pod)
}

// livenessWarning is for a probe that is as good as switched off. Nothing else ends a primary that hangs.
func livenessWarning(spec *v1alpha1.ClusterSpec) []string {
	const longestSeconds = 600
	probe := observe.ReadProbeTimings(spec).Liveness
	tries := int64(probe.FailureThreshold) * int64(max(probe.PeriodSeconds, probe.TimeoutSeconds))
	grace := ptr.Deref(spec.Probes.Liveness.TerminationGracePeriodSeconds, 0)
	seconds := max(tries, int64(probe.InitialDelaySeconds)) + min(grace, math.MaxInt32)
	if seconds <= longestSeconds {
		return nil
	}
	return []string{fmt.Sprintf("The liveness probe lets a primary that hangs keep its role for %d seconds.", seconds)}
}

func isolationWarning(spec *v1alpha1.ClusterSpec) []string {
	if ptr.Deref(spec.Probes.Liveness.IsolationCheck.Enabled, true) {
		return nil
	}
	return []string{"A primary that is cut off still stops, although spec.probes.liveness.isolationCheck.enabled " +
		"is false. Remove that field. To wait longer, write spec.primaryLease."}
}

// lag names the probe that keeps a replica out of the Services, although it streams.
func lag(one *observe.Instance, spec *v1alpha1.ClusterSpec, conditions condition.Reporter) {
	hasLimit := spec.Probes.Startup.MaximumLag != nil || spec.Probes.Readiness.MaximumLag != nil
	if !hasLimit || !one.Report.Streaming || mc.PodReady(one.Pod) || one.Pod.DeletionTimestamp != nil {
		return
	}
	pod := contract.PodConditions(one.Pod.Status.Conditions)
	if pod.NodeSilentSince().IsZero() && conditions.Overdue(pod.Get(corev1.PodReady).LastTransitionTime.Time) {
		conditions.Hold(condition.InstancesReady, "ReplicaLagging",
			"Pod %s streams but is not ready, as when it lags by more than the maximumLag of spec.probes. "+
				"Rolls and drains wait for it.", one.Name)
	}
}
