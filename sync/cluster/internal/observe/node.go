package observe

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// drainedNodeDelay stands in for spec.lostNodeDelay while drained nodes are known not to come back.
const drainedNodeDelay = time.Minute

// Placement is what is known of the node that an instance runs on.
type Placement struct {
	// Zone is "" if it is not known, or the spec has no constraint on zones.
	Zone string
	// IsOnCordonedNode is set only in a maintenance window whose nodes do not come back.
	IsOnCordonedNode bool
	// LostNode names the node of its Pod, or of its Job's, if that has stopped answering.
	LostNode string
	// GiveUpAt is when the Cluster stops waiting for an instance that cannot run where its volumes are.
	// It is zero if there is no such wait, or no limit to it.
	GiveUpAt time.Time
	// IsStranded is set once that time has come.
	IsStranded bool
}

// NeedsNodes reports whether a Cluster must see the Nodes. They are many and change often, so most Clusters do not.
func NeedsNodes(spec *v1alpha1.ClusterSpec) bool {
	return len(spec.PostgreSQL.ZoneLabels()) > 0 || spec.NodeMaintenanceWindow.LeavesNodes()
}

// readPlacement needs the instance's phase.
func readPlacement(one *Instance, state *State) Placement {
	var placement Placement
	if len(state.Spec.PostgreSQL.ZoneLabels()) > 0 {
		// An instance that has no node for the moment most likely returns to the zone of its volumes.
		placement.Zone = state.Memory.Plan.Zones[one.Name]
	}
	if node := state.NodeOf(one); node != nil {
		placement.Zone = zoneOf(node, state.Spec.PostgreSQL.ZoneLabels())
		placement.IsOnCordonedNode = node.Spec.Unschedulable && state.Spec.NodeMaintenanceWindow.LeavesNodes()
	}

	var since time.Time
	since, placement.LostNode = stuckSince(one, state.Objects)
	if delay := lostNodeDelay(state.Spec); delay > 0 && !since.IsZero() {
		placement.GiveUpAt = since.Add(delay)
		placement.IsStranded = !state.Objects.Now.Before(placement.GiveUpAt)
	}
	return placement
}

// NodeOf returns the node of an instance's Pod. It is nil if there is none, and unless [NeedsNodes] is true.
func (s *State) NodeOf(one *Instance) *corev1.Node {
	if one.Pod == nil {
		return nil
	}
	return mc.Nodes.Related(s.Objects, "", one.Pod.Spec.NodeName)
}

// zoneOf is "" for a node that lacks one of the labels.
func zoneOf(node *corev1.Node, labels []string) string {
	var values []string
	for _, label := range labels {
		value := node.Labels[label]
		if value == "" {
			return ""
		}
		values = append(values, value)
	}
	return strings.Join(values, "/")
}

// lostNodeDelay is 0 if the Cluster waits for ever.
func lostNodeDelay(spec *v1alpha1.ClusterSpec) time.Duration {
	delay := time.Duration(spec.LostNodeDelay) * time.Second
	switch window := spec.NodeMaintenanceWindow; {
	case window.WaitsForNodes():
		return 0
	case window.LeavesNodes() && delay == 0:
		return drainedNodeDelay
	}
	return delay
}

// stuckSince is zero unless the instance waits for a node: one that is lost, or any that its volumes fit.
// It goes by the Pods alone, so that no Cluster has to see the Nodes for it.
func stuckSince(one *Instance, objects *mc.Observed) (since time.Time, lostNode string) {
	if one.Phase == Departing {
		// Its Pod keeps the PVCs from going, and only the node can confirm that the Pod has ended.
		for _, claim := range one.Claims {
			if claim.IsDeleted() {
				return claim.DeletionTimestamp.Time, ""
			}
		}
	}
	var pods []*corev1.Pod
	if one.Pod != nil {
		pods = append(pods, one.Pod)
	}
	for _, job := range one.Jobs {
		pods = append(pods, objects.JobPods(job.Job)...)
	}
	for _, pod := range pods {
		if since := nodeSilentSince(pod); !since.IsZero() {
			return since, pod.Spec.NodeName
		}
		scheduled := podCondition(pod, corev1.PodScheduled)
		if scheduled.Reason == corev1.PodReasonUnschedulable && one.DataClaim != nil && one.DataClaim.IsBound() {
			return scheduled.LastTransitionTime.Time, ""
		}
	}
	return time.Time{}, ""
}

// nodeSilentSince reads the traces that the control plane leaves on the Pods of a node that has stopped answering.
func nodeSilentSince(pod *corev1.Pod) time.Time {
	if mc.PodEnded(pod) {
		return time.Time{}
	}
	// It takes Ready away, and leaves ContainersReady. The kubelet does that only for a readiness gate.
	ready := podCondition(pod, corev1.PodReady)
	containersAreReady := podCondition(pod, corev1.ContainersReady).Status == corev1.ConditionTrue
	if ready.Status == corev1.ConditionFalse && containersAreReady && ready.Reason != "ReadinessGatesNotReady" {
		return ready.LastTransitionTime.Time
	}
	// A Pod that was not ready anyway shows nothing until it is evicted for the node's taint.
	if target := podCondition(pod, corev1.DisruptionTarget); target.Reason == "DeletionByTaintManager" {
		return target.LastTransitionTime.Time
	}
	return time.Time{}
}

// podCondition returns an empty one if the Pod has none of that type.
func podCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}
