package finalize_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

func settledOnCluster(t *testing.T) *deletedDatabase {
	t.Helper()
	d, options := &deletedDatabase{}, hooks.Offline()
	options.Admin = d
	d.Harness = hooktest.New(t, hooks.All(options)...)
	d.Actors = append(d.Actors, hooks.PretendManagers)
	d.key = d.ApplyFile("../examples/database-on-cluster.yaml")[1]
	d.MustSettle()
	d.RequireReady(d.key)
	return d
}

func TestDatabaseOnClusterFinalize(t *testing.T) {
	type step = func(*deletedDatabase)
	remove := func(resource mc.Resource, namespace, name string) step {
		return func(d *deletedDatabase) {
			d.Delete(simulator.KeyFor(resource, namespace, name), metav1.DeletePropagationBackground)
		}
	}
	failing := func(reason sqladmin.Reason) step {
		return func(d *deletedDatabase) { d.dropErr = &sqladmin.Error{Reason: reason, Message: "The cause."} }
	}
	named := func(name string) step {
		return func(d *deletedDatabase) { d.edit(func(s *v1alpha1.DatabaseSpec) { s.Name = name }) }
	}
	settle := func(d *deletedDatabase) { d.MustSettle() }
	endCluster, endNamespace := remove(cluster.Type.Resource, "demo", "pg"), remove(mc.Namespaces.Resource, "", "demo")
	loseService, down := remove(mc.Services.Resource, "demo", "pg-rw"), failing(sqladmin.Unreachable)
	const wayOut = "set spec.deletionPolicy to Retain"

	for name, test := range map[string]struct {
		steps         []step
		tried, leaves bool
		message       string
	}{
		"running":             {nil, true, true, "is left on the server"},
		"down":                {[]step{down}, true, false, wayOut},
		"without its Service": {[]step{loseService}, false, false, wayOut},
		"down and retained": {
			[]step{down, (*deletedDatabase).retain, settle}, false, true, "stay on the server",
		},
		"the application's name": {[]step{named("app")}, false, true, "in use by the Cluster"},
		"gone": {
			[]step{endCluster, settle}, false, true, "is gone. If its volumes were retained, they keep the database",
		},
		"terminating and running":         {[]step{endCluster}, true, true, "is left on the server"},
		"terminating and down":            {[]step{endCluster, down}, true, true, "can no longer be reached"},
		"terminating without its Service": {[]step{endCluster, loseService}, false, true, "can no longer be reached"},
		"terminating and blocked": {
			[]step{endCluster, failing(sqladmin.StatementFailed)}, true, false, wayOut,
		},
		"terminating and slow": {
			[]step{endCluster, failing(sqladmin.Pending)}, true, false, "The work goes on",
		},
		"namespace terminating and running": {[]step{endNamespace}, true, true, "is left on the server"},
		"namespace terminating and down":    {[]step{endNamespace, down}, true, true, "namespace is being deleted"},
		"namespace terminating and blocked": {
			[]step{endNamespace, failing(sqladmin.StatementFailed)}, true, true, "namespace is being deleted",
		},
		"namespace terminating and invalid": {
			[]step{endNamespace, named("")}, false, true, "namespace is being deleted",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := settledOnCluster(t)
			for _, step := range test.steps {
				step(d)
			}
			d.Delete(d.key, metav1.DeletePropagationBackground)
			// A whole step would move the Cluster on as well.
			require.NoError(t, d.Sync(t.Context(), d.key))
			if strings.Contains(string(d.Last(d.key).Response), "WaitingForOwners") {
				// After an edit, the first call only stamps the Secret.
				require.NoError(t, d.Sync(t.Context(), d.key))
			}
			assert.Contains(t, string(d.Last(d.key).Response), test.message)
			assert.Equal(t, test.tried, d.drops > 0)
			assert.Equal(t, test.leaves, d.Get(d.key) == nil)
		})
	}
}

func TestAGuestsDropOutlastsItsNamespaceButNotItsWelcome(t *testing.T) {
	d := settledOnCluster(t)
	allow := func(namespaces ...string) {
		hooktest.Edit(d.Harness, cluster.Type, "demo", "pg", func(c *v1alpha1.Cluster) {
			c.Spec.Databases.AllowedNamespaces = namespaces
		})
		d.MustSettle()
	}
	guest := d.ApplyYAML(`
apiVersion: statehook.dev/v1alpha1
kind: Database
metadata: {name: shop, namespace: team}
spec: {name: shop, deletionPolicy: Delete, clusterNamespace: demo, clusterRef: {name: pg}}`)[0]
	allow("team")
	d.RequireReady(guest)

	d.dropErr = &sqladmin.Error{Reason: sqladmin.Unreachable, Message: "The cause."}
	d.Delete(simulator.KeyFor(mc.Namespaces.Resource, "", "team"), metav1.DeletePropagationBackground)
	d.MustSettle()
	require.NotNil(t, d.Get(guest), "the Cluster's volumes do not go with this namespace")

	allow()
	assert.Nil(t, d.Get(guest))
	assert.Contains(t, string(d.Last(guest).Response), "does not allow this namespace")
}

func TestADropThatNeverEndsDoesNotKeepTheClustersNamespace(t *testing.T) {
	d, namespace := settledOnCluster(t), simulator.KeyFor(mc.Namespaces.Resource, "", "demo")
	d.dropErr = &sqladmin.Error{Reason: sqladmin.Pending, Message: "The cause."}
	d.Delete(namespace, metav1.DeletePropagationBackground)
	d.MustSettle()
	assert.Nil(t, d.Get(namespace))
}

func TestAnUnknownClusterIsNotGone(t *testing.T) {
	for _, kind := range []string{"Cluster." + v1alpha1.APIVersion, "Service.v1", "Secret.v1"} {
		d := settledOnCluster(t)
		d.Delete(simulator.KeyFor(cluster.Type.Resource, "demo", "pg"), metav1.DeletePropagationBackground)
		d.Delete(d.key, metav1.DeletePropagationBackground)
		require.NoError(t, d.Sync(t.Context(), d.key))
		call := d.Last(d.key)

		var request map[string]any
		require.NoError(t, json.Unmarshal(call.Request, &request))
		unstructured.RemoveNestedField(request, "related", kind)
		body, err := json.Marshal(request)
		require.NoError(t, err)
		answer, err := call.Kind.Call(t.Context(), mc.Finalize, body, mc.LiveEnv())
		require.NoError(t, err)

		var reply mc.Reply
		require.NoError(t, json.Unmarshal(answer.Body, &reply))
		assert.False(t, reply.Finalized, kind)
		require.Len(t, answer.Trouble, 1)
		assert.Equal(t, mc.ReasonRelatedUnknown, answer.Trouble[0].Reason)
	}
}
