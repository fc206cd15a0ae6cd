package build

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// poolerAnswers are not retained. A later Cluster issues new certificates.
func poolerAnswers(cluster *observe.Cluster, wanted map[string]contract.Input) []mc.Object {
	var children []mc.Object
	for pooler, files := range wanted {
		metadata := Metadata(cluster, names.PoolerAnswer(pooler))
		metadata.Labels[names.PoolerAnswerLabel] = pooler
		children = append(children, &corev1.Secret{ObjectMeta: metadata, Type: corev1.SecretTypeOpaque, Data: files})
	}
	return children
}
