package contract

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// PodConditions tell the hooks and the managers how a Pod's node is doing. Neither needs to see the Node for that.
type PodConditions []corev1.PodCondition

// Get returns an empty condition if the Pod has none of that type.
func (c PodConditions) Get(conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range c {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// IsTrue reports whether the Pod has that condition.
func (c PodConditions) IsTrue(conditionType corev1.PodConditionType) bool {
	return c.Get(conditionType).Status == corev1.ConditionTrue
}

// NodeSilentSince reads the traces that the control plane leaves on the Pods of a node whose kubelet has stopped
// answering. It is zero if there is none.
func (c PodConditions) NodeSilentSince() time.Time {
	// It takes Ready away, and leaves ContainersReady. The kubelet does that only for a readiness gate.
	ready := c.Get(corev1.PodReady)
	waitsForGate := ready.Reason == "ReadinessGatesNotReady"
	if ready.Status == corev1.ConditionFalse && c.IsTrue(corev1.ContainersReady) && !waitsForGate {
		return ready.LastTransitionTime.Time
	}
	// A Pod that was not ready anyway shows nothing until it is evicted for the node's taint.
	if target := c.Get(corev1.DisruptionTarget); target.Reason == "DeletionByTaintManager" {
		return target.LastTransitionTime.Time
	}
	return time.Time{}
}
