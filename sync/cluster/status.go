package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
)

func (p *planner) setStatus(of instance) {
	status := &v1alpha1.ClusterStatus{}
	if mc.Claims.Child(p.Observed, of.name) != nil {
		status.Instances++
	}
	pod := mc.Pods.Child(p.Observed, of.name)
	if mc.PodReady(pod) {
		status.ReadyInstances++
	}
	if pod != nil && pod.Labels[pgpod.RoleLabel] == pgpod.Primary {
		status.CurrentPrimary = pod.Name
	}
	switch {
	case pod == nil:
		p.res.Wait(ConditionInstancesReady, "WaitingForPod", "Waiting for Pod %s, which is created once its volumes are ready.", of.name)
	case status.ReadyInstances == 0:
		p.res.Wait(ConditionInstancesReady, "WaitingForPod", "Waiting for Pod %s to accept connections. If that takes long, see its Events and log.", of.name)
	case status.CurrentPrimary == "":
		p.res.Wait(ConditionInstancesReady, "WaitingForPrimary", "Waiting for the manager of Pod %s to take the Lease.", of.name)
	default:
		p.res.Pass(ConditionInstancesReady, "PrimaryReady", "Pod %s accepts writes.", of.name)
	}
	if pod != nil {
		p.reportManager(pod)
	}
	p.res.SetStatus(status)
}

func (p *planner) reportManager(pod *corev1.Pod) {
	problem, current := pod.Annotations[pgpod.ProblemAnnotation], pod.Annotations[pgpod.AppliedAnnotation] == p.inputHash()
	switch {
	// A ready Pod's problem with an earlier input may already be cured.
	case problem != "" && (current || !mc.PodReady(pod)):
		p.res.Hold(ConditionConfigApplied, "InstanceProblem", "Pod %s reports: %s", pod.Name, problem)
	case !current:
		p.res.Wait(ConditionConfigApplied, "Applying", "Waiting for Pod %s to apply the settings, the password and the certificate.", pod.Name)
	default:
		p.res.Pass(ConditionConfigApplied, "Applied", "The settings, the password and the certificate are in use.")
	}
}
