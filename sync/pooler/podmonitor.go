package pooler

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
)

// offerPodMonitor wants the PodMonitor that the spec asks for. The Pooler is Ready without it.
func offerPodMonitor(req *Request, res *mc.Response) {
	parent := req.Parent
	own := foreign.PodMonitors.Child(req.Observed, parent.Name)
	namesake := foreign.PodMonitors.Related(req.Observed, parent.Namespace, parent.Name)
	switch {
	case !parent.Spec.Monitoring.EnablePodMonitor:
		res.Release(own)
	case !req.Manages(foreign.PodMonitors.Resource):
		res.Warn(ConditionMonitoring, "PodMonitorsOff",
			"spec.monitoring.enablePodMonitor makes no PodMonitor, because that kind is switched off in this "+
				"installation. Install the Prometheus Operator's CRDs, and set the chart's value optionalKinds.%s.",
			foreign.PodMonitors.Switch)
	case own == nil && namesake != nil && !metav1.IsControlledBy(namesake, parent):
		res.Warn(ConditionMonitoring, "PodMonitorNameTaken",
			"The PodMonitor %s does not belong to this Pooler, so it is left as it is. "+
				"Delete it, or remove spec.monitoring.enablePodMonitor.", parent.Name)
	default:
		res.Want(podMonitor(parent))
	}
}

func podMonitor(parent *v1alpha1.Pooler) *foreign.PodMonitor {
	settings := &parent.Spec.Monitoring
	endpoint := foreign.MetricsEndpoint{
		Port:              metricsPort,
		Relabelings:       foreign.WithActions(settings.PodMonitorRelabelings),
		MetricRelabelings: foreign.WithActions(settings.PodMonitorMetricRelabelings),
	}
	if settings.TLS.Enabled {
		endpoint.Scheme = "https"
		// The certificate may be the user's, of an authority and for names that the Pooler does not know.
		endpoint.TLS = &foreign.ScrapeTLS{InsecureSkipVerify: true}
	}
	monitor := &foreign.PodMonitor{ObjectMeta: metadata(parent, parent.Name)}
	monitor.Spec.Selector.MatchLabels = selector(parent)
	monitor.Spec.Endpoints = []foreign.MetricsEndpoint{endpoint}
	return monitor
}
