package build

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// configMap is retained along with the volumes that it describes.
func configMap(cluster *observe.Cluster, wanted *plan.Config) *corev1.ConfigMap {
	if wanted.Kept != nil {
		kept := *wanted.Kept
		kept.Data = wanted.Data
		return &kept
	}
	metadata := retainedMetadata(cluster, names.ConfigMap(cluster.Name))
	metadata.Annotations[names.ProvenanceAnnotation] = record.Encode(wanted.Provenance)
	metadata.Annotations[names.UpgradesAnnotation] = "true"
	if wanted.ObeysPauses {
		metadata.Annotations[names.ObeysPausesAnnotation] = "true"
	}
	return &corev1.ConfigMap{ObjectMeta: metadata, Data: wanted.Data}
}
