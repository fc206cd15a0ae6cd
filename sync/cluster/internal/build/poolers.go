package build

import (
	corev1 "k8s.io/api/core/v1"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// poolerAnswers are not retained. A later Cluster issues new certificates.
func poolerAnswers(cluster *observe.Cluster, wanted map[string]plan.PoolerAnswer) []mc.Object {
	var children []mc.Object
	for pooler, answer := range wanted {
		metadata := Metadata(cluster, names.PoolerAnswer(pooler))
		metadata.Labels[names.PoolerAnswerLabel] = pooler
		metadata.Annotations[names.PoolerAnswerAnnotation] = answer.Facts
		children = append(children, &corev1.Secret{ObjectMeta: metadata, Data: answer.Files})
	}
	return children
}
