package cluster_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

func (w world) annotate(key, value string) {
	w.edit(func(c *v1alpha1.Cluster) { metav1.SetMetaDataAnnotation(&c.ObjectMeta, key, value) })
}

func (w world) hibernate(value string) []string {
	w.annotate(v1alpha1.HibernationAnnotation, value)
	return w.settleWorkloads()
}

func (w world) fence(list string) []string {
	w.annotate(v1alpha1.FencedInstancesAnnotation, list)
	return w.settleWorkloads()
}

func TestThePrimaryIsFirstToHibernateAndFirstToWake(t *testing.T) {
	w := threeInstances(t)
	w.askForSwitchover("pg-3")
	w.MustSettle()
	w.failOver("pg-2")
	w.MustSettle()
	claims := w.names(mc.Claims.Resource)

	assert.Equal(t, []string{"delete Pod/pg-2", "delete Pod/pg-1", "delete Pod/pg-3"}, w.hibernate("on"))
	assert.Equal(t, "pg-2", w.managersPlan(t).Stay)
	assert.Equal(t, claims, w.names(mc.Claims.Resource))
	assert.Equal(t, "Hibernated", w.ready().Reason)
	assert.Equal(t, metav1.ConditionTrue, w.Condition(pg, cluster.ConditionHibernated).Status)

	assert.Empty(t, w.hibernate("true"), "a slip wakes nothing")
	assert.Equal(t, []string{"create Pod/pg-2", "create Pod/pg-1", "create Pod/pg-3"}, w.hibernate("off"))
	w.RequireReady(pg)
	assert.Equal(t, "pg-2", w.status().CurrentPrimary, "the old request for a switchover stays done")
	assert.Zero(t, w.managersPlan(t).Hibernation)
}

func TestAnInvalidSpecPutsAHibernationOffButEndsNone(t *testing.T) {
	w := threeInstances(t)
	w.editYAML(t, `{imageName: "postgres:16"}`)
	assert.Empty(t, w.hibernate("on"))
	w.requireFinding(t, cluster.ConditionHibernated, "WaitingForWork", "spec is corrected", false)
	w.editYAML(t, `{imageName: "postgres:17.99"}`)
	assert.Len(t, w.settleWorkloads(), 3)

	w.editYAML(t, `{imageName: "postgres:16"}`)
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, mc.ReasonInvalidSpec, w.ready().Reason)
	assert.Equal(t, []string{"create Pod/pg-1", "create Pod/pg-2", "create Pod/pg-3"}, w.hibernate("off"))
	assert.Empty(t, w.managersPlan(t).Stay)
}

func TestAPoolerIsNotToldOfAHibernationThatWaits(t *testing.T) {
	settings := &cluster.Settings{OperatorImage: "statehook:1", OperatorVersion: "1"}
	w := world{hooktest.New(t, hooks.Cluster(*settings), hooks.Pooler(*settings)), settings}
	w.Actors = append(w.Actors, hooks.PretendManagers)
	w.ApplyFile(example)
	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Pooler,
  metadata: {name: pool, namespace: demo}, spec: {cluster: {name: pg}}}`)
	w.MustSettle()
	isTold := func() bool {
		secret := hooktest.Get(w.Harness, mc.Secrets, "demo", cluster.PoolerAnswerName("pool"))
		return cluster.ReadPoolerAnswer(secret, hooktest.Get(w.Harness, cluster.Type, "demo", "pg")).Hibernates
	}

	w.editYAML(t, `{imageName: "postgres:16"}`)
	assert.Empty(t, w.hibernate("on"))
	assert.False(t, isTold(), "the Cluster serves on while its spec is invalid")

	w.editYAML(t, `{imageName: "postgres:17"}`)
	w.MustSettle()
	assert.True(t, isTold())
}

func TestNoStepOfAHibernationWaitsForThePrimaryForEver(t *testing.T) {
	w := threeInstances(t)
	resume := w.withoutManagers()
	w.holdPod("pg-1", "test/hung")
	assert.Empty(t, w.hibernate("on"), "the primary has not read that it is to stay")

	w.Now = w.Now.Add(2 * time.Minute)
	assert.Equal(t, []string{"delete Pod/pg-1"}, w.settleWorkloads())
	w.Now = w.Now.Add(2 * time.Minute)
	assert.Equal(t, []string{"delete Pod/pg-2", "delete Pod/pg-3"}, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionHibernated, "Hibernating", "pg-1", false)
	w.holdPod("pg-1")
	w.MustSettle()

	resume()
	w.Pending["Pod/pg-1"] = true
	assert.Equal(t, []string{"create Pod/pg-1"}, w.hibernate("off"))
	w.requireFinding(t, cluster.ConditionHibernated, "Waking", "pg-1 starts first", false)
	w.Now = w.Now.Add(5 * time.Minute)
	assert.Equal(t, []string{"create Pod/pg-2", "create Pod/pg-3"}, w.settleWorkloads())
}

func TestAHibernationWaitsForARestoreAndHoldsTheNextOneBack(t *testing.T) {
	w := restorableWorld(t)
	w.Pending["Job/pg-102-join"] = true
	w.editYAML(t, restoreToNoon)
	w.MustSettle()
	assert.Empty(t, w.hibernate("on"))
	w.requireFinding(t, cluster.ConditionHibernated, "WaitingForWork", "spec.restore", false)

	clear(w.Pending)
	w.MustSettle()
	assert.Empty(t, w.names(mc.Pods.Resource))
	w.setUndo(true)
	assert.Empty(t, w.settleWorkloads())

	w.hibernate("off")
	w.requireFinding(t, cluster.ConditionRestored, "Undone", "serves since", true)
}

func TestAFencedInstanceIsNeitherReplacedNorGivenUp(t *testing.T) {
	w := threeInstances(t)
	w.fence(`["pg-3"]`)
	w.requireFinding(t, cluster.ConditionFenced, "Fenced", "stopped on pg-3.", false)
	assert.Equal(t, "Fenced", w.ready().Reason)

	w.editYAML(t, `{imageName: "postgres:17.99", instances: 2}`)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionInstancesScaled, "WaitingForFence", "pg-3", false)

	assert.Empty(t, w.fence(`[pg-3`))
	assert.Equal(t, []string{"pg-3"}, w.managersPlan(t).Fenced, "a slip lifts no fence")
	assert.Contains(t, w.Condition(pg, mc.ConditionSpecValid).Message, "must be a JSON list")

	w.MayRelease = []string{
		"PersistentVolumeClaim/pg-3", "PersistentVolumeClaim/pg-3-wal", "PersistentVolumeClaim/pg-3-tbs-archive",
	}
	w.fence(`[]`)
	w.RequireReady(pg)
	assert.Equal(t, []string{"pg-1", "pg-2"}, w.names(mc.Pods.Resource))
}

func TestAFenceThatStopsNothingIsNamed(t *testing.T) {
	w := threeInstances(t)
	w.fence(`["pg-9"]`)
	w.requireFinding(t, cluster.ConditionFenced, "UnknownInstance", `"pg-9"`, true)

	w.withoutManagers()
	w.fence(`["*"]`)
	w.requireFinding(t, cluster.ConditionFenced, "Fencing", "pg-1", false)
	w.report("pg-2", func(report *contract.Report) { report.Capabilities = nil })
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionFenced, "ManagerTooOld", "pg-2", false)
}

func TestAnUpgradeDoesNotObeyAnnotationsThatWereIgnored(t *testing.T) {
	w := threeInstances(t)
	hooktest.Edit(w.Harness, mc.ConfigMaps, "demo", "pg-config", func(config *corev1.ConfigMap) {
		delete(config.Annotations, api.KeyPrefix+"obeys-pauses")
	})
	w.annotate(v1alpha1.FencedInstancesAnnotation, `["*"]`)
	assert.Empty(t, w.hibernate("on"))
	assert.Empty(t, w.managersPlan(t).Fenced)
	w.requireFinding(t, cluster.ConditionHibernated, "AnnotationLeftOver", "Remove both", true)

	w.fence("")
	w.hibernate("off")
	assert.Len(t, w.hibernate("on"), 3)
}

func TestThePrimaryWakesFirstEvenIfItNeedsANewVolume(t *testing.T) {
	w := threeInstances(t)
	w.failOver("pg-2")
	w.MustSettle()
	w.hibernate("on")

	w.Pending["Pod/pg-2"] = true
	w.editYAML(t, `{tablespaces: [{name: archive, storage: {size: 1Gi}}, {name: more, storage: {size: 1Gi}}]}`)
	assert.Equal(t, []string{"create Pod/pg-2"}, w.hibernate("off"))
}

func TestTheReplicasOutlastTheSmartShutdownOfAHibernatingPrimary(t *testing.T) {
	w := threeInstances(t)
	w.editYAML(t, `{smartShutdownTimeout: 180}`)
	w.MustSettle()
	w.holdPod("pg-1", "test/clients")
	assert.Equal(t, []string{"delete Pod/pg-1"}, w.hibernate("on"))
	assert.Empty(t, w.wait(3*time.Minute), "the primary still takes commits")
	assert.Equal(t, []string{"delete Pod/pg-2", "delete Pod/pg-3"}, w.wait(2*time.Minute))
}
