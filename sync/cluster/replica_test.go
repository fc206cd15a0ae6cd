package cluster_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
)

func threeInstances(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	w.editYAML(t, `{instances: 3}`)
	w.MustSettle()
	w.RequireReady(pg)
	return w
}

func TestReplicasJoinSideBySideAndHoldUpNoRepair(t *testing.T) {
	w := newWorld(t)
	w.editYAML(t, `{instances: 3}`)
	w.Pending["Job/pg-1-initdb"], w.Pending["Job/pg-2-join"], w.Pending["Job/pg-3-join"] = true, true, true
	assert.Equal(t, []string{"create Job/pg-1-initdb"}, w.settleWorkloads())
	delete(w.Pending, "Job/pg-1-initdb")
	assert.Equal(t, []string{
		"create Job/pg-2-join", "create Job/pg-3-join", "delete Job/pg-1-initdb", "create Pod/pg-1",
	}, w.settleWorkloads())
	assert.JSONEq(t, `{"members": ["pg-1"], "joining": ["pg-2", "pg-3"]}`, w.plan())

	w.remove(mc.Pods.Resource, "pg-1")
	assert.Equal(t, []string{"create Pod/pg-1"}, w.settleWorkloads())

	clear(w.Pending)
	w.MustSettle()
	status := w.status()
	assert.Equal(t, []any{int32(3), int32(3), "pg-1"},
		[]any{status.Instances, status.ReadyInstances, status.CurrentPrimary})
	assert.Len(t, w.List(mc.Budgets.Resource), 1)
}

func TestAReplicaThatLostAVolumeIsReplacedAndNeverPatchedUp(t *testing.T) {
	w := threeInstances(t)
	w.remove(mc.Pods.Resource, "pg-2")
	w.remove(mc.Claims.Resource, "pg-2-wal")
	assert.Equal(t, []string{"create Job/pg-4-join", "delete Job/pg-4-join", "create Pod/pg-4"}, w.settleWorkloads())
	assert.Equal(t, "VolumeLost", w.ready().Reason)
	assert.Equal(t, []string{"pg-2", "pg-2-tbs-archive"}, w.status().UnusablePVC)

	w.remove(mc.Claims.Resource, "pg-2")
	w.remove(mc.Claims.Resource, "pg-2-tbs-archive")
	assert.Empty(t, w.settleWorkloads())
	w.RequireReady(pg)

	w.editYAML(t, `{instances: 4}`)
	assert.Contains(t, w.settleWorkloads(), "create Job/pg-2-join", "the lowest free serial")
}

func TestAClusterThatLostEveryVolumeDoesNotBootstrapAgain(t *testing.T) {
	w := threeInstances(t)
	for _, resource := range []mc.Resource{mc.Pods.Resource, mc.Claims.Resource} {
		for _, object := range w.List(resource) {
			w.remove(resource, object.GetName())
		}
	}
	w.edit(func(c *v1alpha1.Cluster) { c.Status = v1alpha1.ClusterStatus{} })
	assert.Empty(t, w.settleWorkloads())
	assert.Empty(t, w.List(mc.Claims.Resource))
	assert.Equal(t, "DataLost", w.ready().Reason)
}

func TestANewVolumeReachesOneInstanceAtATimeAndThePrimaryLast(t *testing.T) {
	w := threeInstances(t)
	w.Pending["Pod/pg-2"] = true
	w.edit(func(c *v1alpha1.Cluster) {
		c.Spec.Tablespaces = append(c.Spec.Tablespaces, v1alpha1.Tablespace{Name: "cold", Storage: c.Spec.Storage})
	})
	assert.Equal(t, []string{"delete Pod/pg-3", "create Pod/pg-3", "delete Pod/pg-2", "create Pod/pg-2"},
		w.settleWorkloads(), "one that does not come back stops the rest")
	assert.Contains(t, w.plan(), `"pendingTablespaces":["cold"]`)
	clear(w.Pending)
	assert.Equal(t, restart, w.settleWorkloads())
	assert.NotContains(t, w.plan(), "cold")
}

func TestAParameterRestartsOneInstanceAtATime(t *testing.T) {
	w := threeInstances(t)
	w.Actors = nil
	for _, name := range []string{"pg-1", "pg-2", "pg-3"} {
		w.report(name, func(report *contract.Report) { report.NeedsRestart = true })
	}
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.plan(), `"restart":"pg-3"`)
	w.report("pg-3", func(report *contract.Report) { report.NeedsRestart = false })
	w.MustSettle()
	assert.Contains(t, w.plan(), `"restart":"pg-2"`)
	w.report("pg-2", func(report *contract.Report) { report.NeedsRestart, report.Refused = false, true })
	w.MustSettle()
	assert.NotContains(t, w.plan(), "restart", "a setting that failed on a replica never reaches the primary")
}

func TestANewClusterAdoptsWhatAnEarlierOneLeft(t *testing.T) {
	cascades := []metav1.DeletionPropagation{
		metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan,
	}
	for _, cascade := range cascades {
		w := threeInstances(t)
		claim, login := w.claim("pg-2").UID, w.secret("pg-app")
		w.Delete(pg, cascade)
		w.MustSettle()
		w.ApplyFile(example)
		w.editYAML(t, `{instances: 3}`)
		jobs := slices.DeleteFunc(w.settleWorkloads(), func(event string) bool {
			return !strings.HasPrefix(event, "create Job")
		})
		require.Len(t, jobs, 1)
		assert.Contains(t, jobs[0], "Job/pg-adopt-")
		w.RequireReady(pg)
		assert.Equal(t, claim, w.claim("pg-2").UID)
		assert.Equal(t, login, w.secret("pg-app"))
		assert.Len(t, w.List(mc.Roles.Resource), 1, "the Job's rights are gone")
	}
}

func TestUsersOwnSecretsReachTheManagersWithoutARestart(t *testing.T) {
	w := readyWorld(t)
	w.editYAML(t, `{enableSuperuserAccess: true, bootstrap: {initdb: {secret: {name: mine}}}}`)
	before := w.secret("pg-input")["app-password"]
	w.MustSettle()
	assert.Equal(t, "SecretMissing", w.ready().Reason)
	assert.Equal(t, before, w.secret("pg-input")["app-password"])
	assert.Equal(t, w.secret("pg-superuser")["password"], w.secret("pg-input")["superuser-password"])

	w.ApplyYAML(`---
apiVersion: v1
kind: Secret
metadata: {name: mine, namespace: demo}
stringData: {username: other, password: my-own-password}`)
	w.MustSettle()
	assert.Equal(t, "WrongUsername", w.ready().Reason)
	hooktest.Edit(w.Harness, mc.Secrets, "demo", "mine", func(s *corev1.Secret) { s.Data["username"] = []byte("app") })
	w.MayRelease = []string{"Secret/pg-superuser"}
	w.editYAML(t, `{enableSuperuserAccess: false}`)
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, "my-own-password", string(w.secret("pg-input")["app-password"]))
	assert.NotContains(t, w.secret("pg-input"), "superuser-password")
}

func TestANewSettingReachesAPrimaryThatCrashesWithoutIt(t *testing.T) {
	w := threeInstances(t)
	w.Actors = nil
	for _, name := range []string{"pg-1", "pg-2", "pg-3"} {
		hooktest.Edit(w.Harness, mc.Pods, "demo", name, func(pod *corev1.Pod) { pod.Status.Conditions = nil })
	}
	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-1", func(pod *corev1.Pod) {
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name:  "postgres",
			State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		}}
	})
	w.editYAML(t, `{resources: {limits: {memory: 8Gi}}}`)
	assert.Equal(t, []string{"delete Pod/pg-1", "create Pod/pg-1"}, w.settleWorkloads())
}
