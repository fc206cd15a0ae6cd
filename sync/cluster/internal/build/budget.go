package build

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

func budget(cluster *observe.Cluster, wanted plan.Budget) *policyv1.PodDisruptionBudget {
	labels := map[string]string{contract.ClusterLabel: cluster.Name, names.PodRoleLabel: names.PodRoleInstance}
	policy := policyv1.AlwaysAllow
	if wanted.KeepsUnready {
		policy = policyv1.IfHealthyBudget
	}
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: Metadata(cluster, cluster.Name),
		Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable:               new(intstr.FromInt(wanted.MinAvailable)),
			Selector:                   &metav1.LabelSelector{MatchLabels: labels},
			UnhealthyPodEvictionPolicy: &policy,
		},
	}
}
