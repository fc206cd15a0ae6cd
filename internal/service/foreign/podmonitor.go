package foreign

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// PodMonitors is the kind PodMonitor of the Prometheus Operator.
var PodMonitors = mc.NewType[PodMonitor](mc.Resource{
	APIVersion: "monitoring.coreos.com/v1",
	Kind:       "PodMonitor",
	Plural:     "podmonitors",
	Switch:     "podmonitors",
	Dataless:   true,
})

// PodMonitor tells Prometheus which Pods to scrape.
type PodMonitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []MetricsEndpoint    `json:"podMetricsEndpoints,omitempty"`
	} `json:"spec"`
}

// MetricsEndpoint says how one port of a Pod is scraped.
type MetricsEndpoint struct {
	Port              string                `json:"port,omitempty"`
	Scheme            string                `json:"scheme,omitempty"`
	TLS               *ScrapeTLS            `json:"tlsConfig,omitempty"`
	Relabelings       []v1alpha1.Relabeling `json:"relabelings,omitempty"`
	MetricRelabelings []v1alpha1.Relabeling `json:"metricRelabelings,omitempty"`
}

// ScrapeTLS says how Prometheus checks a Pod's certificate.
type ScrapeTLS struct {
	CA struct {
		Secret *v1alpha1.KeyRef `json:"secret,omitempty"`
	} `json:"ca"`
	ServerName         string `json:"serverName,omitempty"`
	InsecureSkipVerify bool   `json:"insecureSkipVerify,omitempty"`
}

// WithActions spells out the default of the PodMonitor's CRD. Otherwise each sync would try to take it away again.
func WithActions(rules []v1alpha1.Relabeling) []v1alpha1.Relabeling {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Action = cmp.Or(rules[i].Action, v1alpha1.DefaultRelabelAction)
	}
	return rules
}
