package decide

import (
	"github.com/statehook/statehook/internal/service/foreign"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// offerPodMonitor plans the PodMonitor that the spec asks for. The Cluster is Ready without it.
func offerPodMonitor(state *observe.State, d *draft) {
	own := foreign.PodMonitors.Child(state.Objects, state.Name)
	switch {
	case !state.Spec.Metrics.EnablePodMonitor:
		d.Release(own)
	case !state.Objects.Manages(foreign.PodMonitors.Resource):
		d.conditions.Warn(condition.Monitoring, "PodMonitorsOff",
			"spec.monitoring.enablePodMonitor makes no PodMonitor, because that kind is switched off in this "+
				"installation. Install the Prometheus Operator's CRDs, and set the chart's value optionalKinds.%s.",
			foreign.PodMonitors.Switch)
	case own != nil:
		d.PodMonitor = true
	case isPodMonitorNameTaken(state):
		d.conditions.Warn(condition.Monitoring, "PodMonitorNameTaken",
			"The PodMonitor %s does not belong to this Cluster, so it is left as it is. "+
				"Delete it, or remove spec.monitoring.enablePodMonitor.", state.Name)
	default:
		d.PodMonitor = true
		d.conditions.Note(condition.Monitoring, false, "WaitingForPodMonitor",
			"Waiting for the PodMonitor %s to be created. If the API server refuses it, the Cluster's Events say why.",
			state.Name)
	}
}

func isPodMonitorNameTaken(state *observe.State) bool {
	namesake := foreign.PodMonitors.Related(state.Objects, state.Namespace, state.Name)
	return namesake != nil && !state.Controls(namesake)
}
