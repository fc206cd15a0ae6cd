package cluster

import (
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
	p.res.SetStatus(status)
}
