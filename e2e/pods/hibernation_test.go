//go:build e2e

package pods

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

func TestFullHibernationAndFencingKeepThePrimaryAndEveryCommit(t *testing.T) {
	c := newNamespace(t, "hibernate")
	c.Apply(t, plainCluster("pg", 2, oneGi, "backup: {barmanObjectStore: "+startS3(t, c)+"}"))
	c.AwaitReady(t, clusters, "pg")
	annotate := func(change string) { c.Kubectl(t, "annotate", "--overwrite", theCluster, change) }
	awaitEvent := func(reason string) {
		assert.Eventually(t, func() bool {
			selector := "source=statehook-manager,involvedObject.name=pg,reason=" + reason
			return c.Kubectl(t, "get", "events", "-o", "name", "--field-selector", selector) != ""
		}, time.Minute, time.Second, reason)
	}
	askForSwitchover(t, c, "pg-2")
	kube.Await(t, c, cluster.Type, "pg", func(pg *v1alpha1.Cluster) bool { return pg.Status.CurrentPrimary == "pg-2" })
	c.AwaitReady(t, clusters, "pg")
	awaitEvent("Promoted")
	awaitEvent("Rewound")
	l := startLedger(t, c)
	timeline := l.timeline(t)

	t.Log("A Cluster hibernates under load, while its store hangs")
	mend := storeHangs(t, c)
	annotate(v1alpha1.HibernationAnnotation + "=on")
	c.AwaitReason(t, clusters, "pg", "Hibernated")
	require.Empty(t, kube.List(t, c, mc.Pods, contract.ClusterLabel+"=pg"))
	requireQuiet(t, c, theCluster)
	mend()
	annotate(v1alpha1.HibernationAnnotation + "-")
	l.awaitAck(t, time.Now(), 0)
	c.AwaitReady(t, clusters, "pg")
	awaitEmptyQueues(t, c)

	t.Log("A fenced primary stays stopped in its next Pod, and no replica takes over")
	annotate(v1alpha1.FencedInstancesAnnotation + `=["pg-2"]`)
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", "Fenced"), "No replica takes over")
	awaitEvent("Fenced")
	before := kube.Await(t, c, mc.Pods, "pg-2").UID
	c.Kubectl(t, "delete", "pod", "pg-2")
	kube.Await(t, c, mc.Pods, "pg-2", func(pod *corev1.Pod) bool {
		containers := pod.Status.ContainerStatuses
		hasStarted := len(containers) > 0 && containers[0].Started != nil && *containers[0].Started
		return pod.UID != before && hasStarted && contract.ReadReport(pod.Annotations).Fenced
	})
	annotate(v1alpha1.FencedInstancesAnnotation + "-")
	l.awaitAck(t, time.Now(), 0)
	c.AwaitReady(t, clusters, "pg")

	assert.Equal(t, "pg-2", primaryOf(t, c, "pg"))
	assert.Equal(t, timeline, l.timeline(t))
	l.awaitEqual(t, 2)
	l.requireWhole(t)
}
