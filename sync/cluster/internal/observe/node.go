package observe

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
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

// CountApartFrom counts the instances that are known to be in another zone than the given one.
func (list Instances) CountApartFrom(one *Instance) int {
	return len(list.Where(func(other *Instance) bool { return contract.AreApart(one.Zone, other.Zone) }))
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
		conditions := contract.PodConditions(pod.Status.Conditions)
		if since := conditions.NodeSilentSince(); !since.IsZero() && !mc.PodEnded(pod) {
			return since, pod.Spec.NodeName
		}
		scheduled := conditions.Get(corev1.PodScheduled)
		if scheduled.Reason == corev1.PodReasonUnschedulable && one.DataClaim != nil && one.DataClaim.IsBound() {
			return scheduled.LastTransitionTime.Time, ""
		}
	}
	return time.Time{}, ""
}
