package history

import (
	"crypto/x509"
	"encoding/json"
	"math/rand/v2"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/pooler"
)

// The rules of Poolers.
const (
	RulePoolerCanLogIn   = "a Ready Pooler has its settings, and a login that its Cluster accepts"
	RulePoolerHasOwnKeys = "no Pooler gets a key of its Cluster's"
)

const kindPooler = "Pooler"

// poolerStarts have a Pooler.
var poolerStarts = []start{
	{name: "pooler", manifests: oneInstance + withPooler, settled: true, weight: 8, pickOwn: pickPoolerAction},
	{name: "new pooler", manifests: oneInstance + withPooler, weight: 4, pickOwn: pickPoolerAction},
}

const withPooler = `
---
apiVersion: statehook.dev/v1alpha1
kind: Pooler
metadata: {name: pool, namespace: demo}
spec: {cluster: {name: pg}}`

var (
	validPoolerEdits = []string{
		`{"instances":2}`,
		`{"type":"r"}`,
		`{"pgbouncer":{"poolMode":"transaction"}}`,
		`{"pgbouncer":{"parameters":{"default_pool_size":"5","pkt_buf":"8192"}}}`,
		`{"pgbouncer":{"image":"pgbouncer:1.25"}}`,
		`{"serviceTemplate":{"spec":{"type":"NodePort"}}}`,
		`{"template":{"spec":{"containers":[{"name":"pgbouncer","resources":{"limits":{"memory":"1024Mi"}}}]}}}`,
	}
	invalidPoolerEdits = []string{
		`{"pgbouncer":{"parameters":{"server_reset_query":"a\n[injected]"}}}`,
		`{"pgbouncer":{"parameters":{"admin_users":"app"}}}`,
		`{"template":{"spec":{"hostNetwork":true,"containers":[]}}}`,
	}
)

func pickPoolerAction(_ *picker, random *rand.Rand) string {
	return pick(random,
		"edit Pooler/pool "+pick(random, validPoolerEdits...),
		"delete Secret/"+pick(random, "pg-ca", "pool-pooler-answer", "pool-pooler-input", "pool-pooler-request"),
		"")
}

// isPoolerMessage is true of a request and of its answer, which have the Cluster's label and can be made again.
func isPoolerMessage(secret *object) bool {
	return isOfPooler(secret) || label(secret, cluster.PoolerAnswerLabel) != ""
}

func isOfPooler(o *object) bool { return label(o, pooler.Type.ParentLabel()) != "" }

// checkPoolerWrite is for a Secret.
func (c *writeChecker) checkPoolerWrite(w write) {
	if !isPoolerMessage(w.after) {
		return
	}
	data, _, _ := unstructured.NestedStringMap(w.after.Object, "data")
	for _, name := range []string{"pg-ca", "pg-server", "pg-replication"} {
		secret := c.world.find(mc.Secrets.Resource, name)
		clustersKey := text(secret, "data", "ca.key") + text(secret, "data", "tls.key")
		for file, content := range data {
			if strings.HasSuffix(file, "key") && content == clustersKey {
				c.verdict.fail(RulePoolerHasOwnKeys, "Secret %s has the key of Secret %s", w.key.Name, name)
			}
		}
	}
}

// checkPooler is for one that says it is Ready.
func (c readyChecker) checkPooler(parent key, wanted *object) {
	file := func(name string) []byte { return []byte(c.secretValue(contract.PoolerInputName(parent.Name), name)) }
	login := pki.Pair{Cert: file(contract.LookupCertFile), Key: file(contract.LookupKeyFile)}
	trusted := []byte(c.secretValue(clusterName+"-input", contract.CAFile))
	if _, err := pki.Verify(login, trusted, x509.ExtKeyUsageClientAuth, c.world.Now); err != nil {
		c.verdict.fail(RulePoolerCanLogIn, "%s is Ready, and its certificate is refused: %v", parent, err)
	}

	var settings contract.PoolerSettings
	_ = json.Unmarshal(file(contract.PoolerSettingsFile), &settings)
	if mode := text(wanted, "spec", "pgbouncer", "poolMode"); mode != "" && mode != settings.PoolMode {
		c.verdict.fail(RulePoolerCanLogIn, "%s is Ready, and has the mode %q", parent, settings.PoolMode)
	}
}
