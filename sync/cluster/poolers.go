package cluster

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// A Pooler asks its Cluster as a DatabaseRole does: with a Secret among its children that has the label which every
// Cluster relates. The Cluster answers with a Secret of its own. So no Pooler reads the key of an authority.

// Poolers is the kind that puts PgBouncer in front of a Cluster.
var Poolers = observe.Poolers

// PoolerAnswerLabel holds a Pooler's name, on the Secret with the Cluster's answer.
const PoolerAnswerLabel = names.PoolerAnswerLabel

// PoolerAnswer is what a Cluster gives a Pooler, and says what it cannot.
type PoolerAnswer struct {
	record.PoolerAnswer
	// Files are the authorities and the certificates that are issued so far, named as the Pooler's Pods get them.
	Files contract.Input
}

// PoolerRequestLabels make a Pooler's Secret a request to its Cluster.
func PoolerRequestLabels(parent *v1alpha1.Pooler) map[string]string {
	cluster := mc.LabelValue(parent.Spec.Cluster.Name)
	return map[string]string{
		names.PoolerRequestLabel: cluster,
		Type.ParentLabel():       cluster,
		mc.AddresseeLabel:        Type.Kind,
	}
}

// PoolerAnswerName is the name of the Secret with the answer.
func PoolerAnswerName(pooler string) string { return names.PoolerAnswer(pooler) }

// ReadPoolerAnswer returns nil unless the Secret is that Cluster's, and can be read.
func ReadPoolerAnswer(secret *corev1.Secret, host *v1alpha1.Cluster) *PoolerAnswer {
	if secret == nil || !metav1.IsControlledBy(secret, host) {
		return nil
	}
	answer := &PoolerAnswer{Files: secret.Data}
	if bounded.Unmarshal([]byte(secret.Annotations[names.PoolerAnswerAnnotation]), &answer.PoolerAnswer) != nil {
		return nil
	}
	return answer
}
