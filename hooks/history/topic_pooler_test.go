package history_test

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/hooks/history"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster"
)

var poolerSabotages = map[string]sabotage{
	"a Pooler gets the certificate of the replicas": {
		start:    "new pooler",
		caughtBy: history.RulePoolerHasOwnKeys,
		after: func(e *exchange) {
			if key := e.secretValue("pg-replication", "tls.key"); key != "" {
				e.setSecretValue(cluster.PoolerAnswerName("pool"), contract.PoolerKeyFile, key)
			}
		},
	},
	"a Pooler's role gets a server's certificate": {
		start:    "new pooler",
		caughtBy: history.RulePoolerCanLogIn,
		after: func(e *exchange) {
			answer := cluster.PoolerAnswerName("pool")
			if key := e.secretValue(answer, contract.KeyFile); key != "" {
				e.setSecretValue(answer, contract.PoolerKeyFile, key)
				e.setSecretValue(answer, contract.PoolerCertFile, e.secretValue(answer, contract.CertFile))
			}
		},
	},
}

// repliedSecret is nil if the reply has no such Secret.
func (e *exchange) repliedSecret(name string) map[string]any {
	for _, child := range e.reply.Children {
		found, _, _ := unstructured.NestedString(child, "metadata", "name")
		if found == name && child["kind"] == "Secret" {
			return child
		}
	}
	return nil
}

func (e *exchange) secretValue(name, key string) string {
	value, _, _ := unstructured.NestedString(e.repliedSecret(name), "data", key)
	return value
}

func (e *exchange) setSecretValue(name, key, value string) {
	if secret := e.repliedSecret(name); secret != nil {
		set(secret, value, "data", key)
	}
}
