package build

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

func service(cluster *observe.Cluster, wanted plan.Service) *corev1.Service {
	// statehook's own label keeps out the Pods of a CloudNativePG Cluster of the same name.
	selector := map[string]string{contract.ClusterLabel: cluster.Name, wanted.Label: wanted.Value}
	if wanted.Generation != "" {
		selector[names.GenerationLabel] = wanted.Generation
	}
	return &corev1.Service{
		ObjectMeta: Metadata(cluster, wanted.Name),
		Spec: corev1.ServiceSpec{
			Selector: selector,
			Ports: []corev1.ServicePort{{
				Name:       "postgres",
				Port:       contract.PostgresPort,
				TargetPort: intstr.FromInt32(contract.PostgresPort),
			}},
			PublishNotReadyAddresses: wanted.IncludesUnready,
		},
	}
}
