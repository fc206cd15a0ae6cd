package build

import (
	"cmp"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/foreign"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

func podMonitor(cluster *observe.Cluster) *foreign.PodMonitor {
	settings := cluster.Spec.Metrics
	endpoint := foreign.MetricsEndpoint{
		Port:              "metrics",
		Relabelings:       foreign.WithActions(settings.PodMonitorRelabelings),
		MetricRelabelings: foreign.WithActions(settings.PodMonitorMetricRelabelings),
	}
	if settings.TLS.Enabled {
		endpoint.Scheme = "https"
		endpoint.TLS = scrapeTLS(cluster)
	}

	monitor := &foreign.PodMonitor{ObjectMeta: Metadata(cluster, cluster.Name)}
	monitor.Spec.Selector.MatchLabels = map[string]string{
		names.ClusterLabel: cluster.Name,
		names.PodRoleLabel: names.PodRoleInstance,
	}
	monitor.Spec.Endpoints = []foreign.MetricsEndpoint{endpoint}
	return monitor
}

func scrapeTLS(cluster *observe.Cluster) *foreign.ScrapeTLS {
	own := cluster.Spec.OwnCertificates
	tls := &foreign.ScrapeTLS{
		ServerName: names.WriteService(cluster.Name),
		// A user's certificate may lack that name, and Prometheus cannot check the authority alone.
		InsecureSkipVerify: own.ServerTLSSecret != "",
	}
	tls.CA.Secret = &v1alpha1.KeyRef{
		Name: cmp.Or(own.ServerCASecret, names.CASecret(cluster.Name)),
		Key:  names.CACertKey,
	}
	return tls
}
