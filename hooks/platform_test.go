package hooks_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cinder"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/database"
)

// openShift is an installation with assignedUsers.
type openShift struct {
	*hooktest.Harness
	// ids are the users and groups of all the Pods that each kind of parent has asked for, as in "Cluster 26".
	ids sets.Set[string]
}

var idOfPod = regexp.MustCompile(`"(?:runAsUser|runAsGroup|fsGroup)":(\d+)`)

func newOpenShift(t *testing.T) openShift {
	t.Helper()
	options := hooks.Offline()
	options.AssignedUsers = true
	o := openShift{hooktest.New(t, hooks.All(options)...), sets.New[string]()}
	o.Actors = hooks.PretendEverything(o.World)
	check := o.OnCall
	o.OnCall = func(call simulator.Call) {
		check(call)
		for _, match := range idOfPod.FindAllSubmatch(call.Response, -1) {
			o.ids.Insert(call.Parent.Kind + " " + string(match[1]))
		}
	}
	return o
}

func (o openShift) setRange(users string) {
	hooktest.Edit(o.Harness, mc.Namespaces, "", "demo", func(namespace *corev1.Namespace) {
		namespace.Annotations = map[string]string{podspec.UserRangeAnnotation: users}
	})
}

func TestEveryKindRunsItsPodsAsTheAssignedUser(t *testing.T) {
	o := newOpenShift(t)
	o.ApplyFile("../examples/cinder.yaml")
	o.ApplyFile("../examples/database-on-cluster.yaml")
	o.ApplyFile("../examples/backup.yaml")
	o.setRange("5000/100")
	hooktest.Edit(o.Harness, database.Databases, "demo", "orders", func(d *v1alpha1.Database) {
		d.Spec.DeletionPolicy = api.Retain
	})
	o.MustSettle()

	t.Log("A Cluster and a Database have a Job that adopts what they retained")
	pg := simulator.KeyFor(cluster.Type.Resource, "demo", "pg")
	orders := simulator.KeyFor(database.Databases.Resource, "demo", "orders")
	o.Delete(orders, metav1.DeletePropagationBackground)
	o.MustSettle()
	o.Delete(pg, metav1.DeletePropagationBackground)
	o.MustSettle()
	o.ApplyFile("../examples/database-on-cluster.yaml")
	o.MustSettle()
	o.RequireReady(orders)

	assert.Equal(t, []string{
		"Backup 5000", "Cinder 5000", "CinderBackend 5000", "CinderBackupBackend 5000", "Cluster 5000", "Database 5000",
	}, sets.List(o.ids))
}

func TestACinderThatHasRunKeepsItsUser(t *testing.T) {
	for first, want := range map[string]string{"": "42424", "5000/100": "5000"} {
		o := newOpenShift(t)
		o.ApplyFile("../examples/cinder.yaml")
		o.setRange(first)
		o.MustSettle()

		o.setRange("7000/100")
		assert.Empty(t, o.MustSettle())
		o.Delete(simulator.KeyFor(mc.ConfigMaps.Resource, "demo", "cinder-rollout"), metav1.DeletePropagationBackground)
		o.MustSettle()
		o.RequireReady(simulator.KeyFor(cinder.Cinders.Resource, "demo", "cinder"))
		assert.Equal(t, []string{"Cinder " + want, "CinderBackend " + want, "CinderBackupBackend " + want},
			sets.List(o.ids))
	}
}

func TestAClusterDomainMustBeADNSName(t *testing.T) {
	options := hooks.Offline()
	options.ClusterDomain = "k8s.example"
	require.NoError(t, options.Validate())
	options.ClusterDomain = "k8s.example/db?"
	assert.ErrorContains(t, options.Validate(), "cluster domain")
}
