package cluster

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
)

// Hibernates reports whether a Cluster's Pods are gone, or are being removed. The annotation alone does not show that:
// the Cluster serves on while the hibernation waits for other work, or if the annotation is older than an upgrade.
func Hibernates(cluster *v1alpha1.Cluster) bool {
	hibernated := meta.FindStatusCondition(cluster.Status.Conditions, ConditionHibernated)
	if !cluster.IsHibernating() || hibernated == nil {
		return false
	}
	return hibernated.Reason != condition.ReasonWaitingForWork &&
		hibernated.Reason != condition.ReasonAnnotationLeftOver
}
