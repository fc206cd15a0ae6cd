//go:build e2e

package pods

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
)

func awaitPlan(t *testing.T, c *kube.Client, part string) {
	t.Helper()
	kube.Await(t, c, mc.ConfigMaps, "pg-config", func(config *corev1.ConfigMap) bool {
		return strings.Contains(config.Data[contract.PlanFile], part)
	})
}

func TestFullAFailoverDuringAScaleDownOrAMoveLosesNothing(t *testing.T) {
	c := newNamespace(t, "move")
	c.Apply(t, plainCluster("pg", 3, oneGi, required))
	c.AwaitReady(t, clusters, "pg")
	l := startLedger(t, c)

	t.Log("The instance that is to retire becomes the primary between the two phases, unseen by the hooks")
	tr, kept := l.newTrial(t, true), kube.Await(t, c, mc.Claims, "pg-3")
	require.Equal(t, "pg-1", tr.primary)
	// A primary without its manager leaves pg-3 on the roster, so pg-3 cannot confirm.
	thawManager := freeze(t, managerOf(c, "pg-1"))
	c.Apply(t, plainCluster("pg", 2, oneGi, required))
	awaitPlan(t, c, `"retiring":["pg-3"]`)
	thawHooks := freezeProgram(t, "metacontroller")
	mend := cut(t, c, "pg-2", kube.Await(t, c, mc.Pods, "pg-1").Status.PodIP)
	l.awaitAck(t, time.Now(), 0)
	comeBack := vanish(t, c, "pg-1")
	tr.awaitFailover()
	mend()
	thawHooks()
	awaitPlan(t, c, `"retiring":["pg-1"]`)
	assert.Nil(t, kube.Await(t, c, mc.Claims, "pg-1").DeletionTimestamp, "it has not confirmed")
	comeBack()
	thawManager()
	c.AwaitGone(t, mc.Claims.Resource, "pg-1")
	l.awaitEqual(t, 2)
	l.requireWhole(t)
	require.Equal(t, "pg-3", primaryOf(t, c, "pg"))
	require.Equal(t, kept.UID, kube.Await(t, c, mc.Claims, "pg-3").UID)

	t.Log("A size that the data does not fit is refused")
	c.Apply(t, plainCluster("pg", 2, required, "storage: {size: 64Mi, replace: true}"))
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", "SizeTooSmall"),
		"spec.storage.size is 64Mi, and the data needs")
	require.Len(t, kube.List(t, c, mc.Claims, ""), 2)

	t.Log("The data moves to smaller volumes of another class, and the primary is lost on the way")
	tr = l.newTrial(t, true)
	c.Apply(t, plainCluster("pg", 2, required, "storage: {size: 768Mi, storageClass: fixed, replace: true}"))
	awaitPlan(t, c, `"joining":["pg-2"]`)
	comeBack = vanish(t, c, tr.primary)
	tr.awaitFailover()
	comeBack()
	c.AwaitReady(t, clusters, "pg")
	l.awaitEqual(t, 2)
	l.requireWhole(t)
	assert.Equal(t, "fixed:768Mi fixed:768Mi ", c.Kubectl(t, "get", "pvc", "-o",
		"jsonpath={range .items[*]}{.spec.storageClassName}:{.status.capacity.storage} {end}"))
	requireQuiet(t, c, theCluster)
}
