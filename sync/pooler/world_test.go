package pooler_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/pooler"
)

var (
	pg   = simulator.KeyFor(cluster.Type.Resource, "demo", "pg")
	pool = simulator.KeyFor(pooler.Type.Resource, "demo", "pool")
)

// world has the Cluster pg and the Pooler pool, once they are applied.
type world struct {
	*hooktest.Harness
	t *testing.T
	// syncer is the Pooler's, and may be changed as an upgrade would.
	syncer pooler.Syncer
	// withoutManagers and withoutReports stop the stand-ins for the managers of instances and of Poolers.
	withoutManagers, withoutReports bool
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t, syncer: pooler.Syncer{OperatorImage: "statehook:1"}}
	settings := cluster.Settings{OperatorImage: "statehook:1"}
	poolers := hooks.Pooler(settings)
	poolers.Sync = w.sync
	w.Harness = hooktest.New(t, hooks.Cluster(settings), poolers)
	// The golden test and the histories see to it that the status is no memory.
	w.NoReplay = true
	w.Actors = append(w.Actors, func(simulated *simulator.World) {
		if !w.withoutManagers {
			hooks.PretendManagers(simulated)
		}
		if !w.withoutReports {
			hooks.PretendPoolers(simulated)
		}
	})
	return w
}

func (w *world) sync(ctx context.Context, req *pooler.Request, res *mc.Response) {
	w.syncer.Sync(ctx, req, res)
}

func readyWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.applyCluster("")
	w.applyPooler("")
	w.RequireReady(pool)
	return w
}

// applyCluster takes further fields of the spec.
func (w *world) applyCluster(fields string) {
	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Cluster, metadata: {name: pg, namespace: demo},
  spec: {imageName: "postgres:17", storage: {size: 1Gi}, ` + fields + `}}`)
	w.MustSettle()
}

// applyPooler does too, and returns what then happens.
func (w *world) applyPooler(fields string) []string {
	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Pooler, metadata: {name: pool, namespace: demo},
  spec: {cluster: {name: pg}, ` + fields + `}}`)
	return w.MustSettle()
}

func (w *world) putSecret(name string, data map[string][]byte) {
	text, err := yaml.Marshal(corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "demo"},
		Data:       data,
	})
	require.NoError(w.t, err)
	w.ApplyYAML(string(text))
	w.MustSettle()
}

func (w *world) secret(name string) contract.Input {
	secret := hooktest.Get(w.Harness, mc.Secrets, "demo", name)
	require.NotNil(w.t, secret, name)
	return secret.Data
}

func (w *world) input() contract.Input { return w.secret(contract.PoolerInputName("pool")) }

func (w *world) settings() (settings contract.PoolerSettings) {
	require.NoError(w.t, json.Unmarshal(w.input()[contract.PoolerSettingsFile], &settings))
	return settings
}

func (w *world) deployment() *appsv1.Deployment {
	return hooktest.Get(w.Harness, mc.Deployments, "demo", "pool")
}

func (w *world) pod() string {
	for key := range w.All(mc.Pods.Resource) {
		if strings.HasPrefix(key.Name, "pool-") {
			return key.Name
		}
	}
	return ""
}

func (w *world) requireNotReady(reason, text string) {
	w.t.Helper()
	ready := w.Condition(pool, api.ConditionReady)
	require.Equal(w.t, reason, ready.Reason, ready.Message)
	assert.Equal(w.t, metav1.ConditionFalse, ready.Status)
	assert.Contains(w.t, ready.Message, text)
}

// report speaks for the one Pod.
func (w *world) report(report contract.PoolerReport) {
	hooktest.Edit(w.Harness, mc.ConfigMaps, "demo", contract.PoolerReportsName("pool"), func(c *corev1.ConfigMap) {
		c.Annotations[contract.PoolerReportPrefix+w.pod()] = report.String()
	})
	w.MustSettle()
}
