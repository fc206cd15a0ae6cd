package cluster_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

// setConditions keeps a Pod from serving, and leaves it with these conditions from now on.
func (w world) setConditions(name string, conditions ...corev1.PodCondition) {
	w.Pending["Pod/"+name] = true
	for i := range conditions {
		conditions[i].LastTransitionTime = metav1.NewTime(w.Now)
	}
	hooktest.Edit(w.Harness, mc.Pods, "demo", name, func(pod *corev1.Pod) {
		pod.Status.Phase = corev1.PodPending
		pod.Status.Conditions = conditions
	})
}

func (w world) loseNodeOf(name string) {
	w.setConditions(name,
		corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse},
		corev1.PodCondition{Type: corev1.ContainersReady, Status: corev1.ConditionTrue})
}

// place puts a Pod on a Node of its own, in a zone.
func (w world) place(name, zone string) {
	const node = "---\n{apiVersion: v1, kind: Node, metadata: {name: of-%s, labels: {zone: %q}}}"
	w.ApplyYAML(fmt.Sprintf(node, name, zone))
	hooktest.Edit(w.Harness, mc.Pods, "demo", name, func(pod *corev1.Pod) { pod.Spec.NodeName = "of-" + name })
}

// minAvailable is that of the settled Cluster's budget, or -1 if it has none.
func (w world) minAvailable() int {
	w.MustSettle()
	if budget := hooktest.Get(w.Harness, mc.Budgets, "demo", "pg"); budget != nil {
		return budget.Spec.MinAvailable.IntValue()
	}
	return -1
}

func TestTheBudgetLetsOneGoOnlyWhileAllOthersCouldTakeOver(t *testing.T) {
	w := readyWorld(t)
	assert.Equal(t, 1, w.minAvailable())
	w.editYAML(t, `{nodeMaintenanceWindow: {inProgress: true}}`)
	assert.Equal(t, -1, w.minAvailable())
	w.editYAML(t, `{instances: 3}`)
	assert.Equal(t, 2, w.minAvailable())

	resume := w.withoutManagers()
	w.report("pg-1", func(report *contract.Report) { report.Roster = []string{"pg-2"} })
	assert.Equal(t, 3, w.minAvailable(), "pg-3 is ready, but has not caught up")
	w.setConditions("pg-3", corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue})
	w.report("pg-1", func(report *contract.Report) {
		report.Roster, report.LogicalSlots.Failover = []string{"pg-2", "pg-3"}, []string{"orders"}
	})
	assert.Equal(t, 3, w.minAvailable(), "pg-3 has just started, and has not copied the slot")
	w.Now = w.Now.Add(5 * time.Minute)
	assert.Equal(t, 2, w.minAvailable())
	clear(w.Pending)
	resume()
	w.editYAML(t, `{nodeMaintenanceWindow: {reusePVC: false}}`)
	assert.Equal(t, 3, w.minAvailable())
	policy := hooktest.Get(w.Harness, mc.Budgets, "demo", "pg").Spec.UnhealthyPodEvictionPolicy
	assert.EqualValues(t, "IfHealthyBudget", *policy, "a primary is not ready while it hands over")
}

func TestAStrandedInstanceIsReplacedAndItsVolumesAreKept(t *testing.T) {
	for name, strand := range map[string]func(world){
		"its node is silent": func(w world) { w.loseNodeOf("pg-2") },
		"it was evicted for the node's taint": func(w world) {
			w.setConditions("pg-2",
				corev1.PodCondition{Type: corev1.DisruptionTarget, Reason: "DeletionByTaintManager"})
		},
		"its volumes fit no node": func(w world) {
			w.setConditions("pg-2", corev1.PodCondition{Type: corev1.PodScheduled, Reason: "Unschedulable"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := threeInstances(t)
			w.editYAML(t, `{lostNodeDelay: 600}`)
			strand(w)
			assert.Empty(t, w.settlePods())
			w.Now = w.Now.Add(10 * time.Minute)
			assert.Equal(t, []string{"create Pod/pg-4", "delete Pod/pg-2"}, w.settlePods())
			w.RequireReady(pg)
			assert.EqualValues(t, 3, w.status().Instances)
			assert.Contains(t, w.Condition(pg, cluster.ConditionVolumesInUse).Message,
				"pg-2, pg-2-tbs-archive, pg-2-wal")

			t.Log("The user deletes them, one by one")
			for _, claim := range []string{"pg-2", "pg-2-wal", "pg-2-tbs-archive"} {
				w.remove(mc.Claims.Resource, claim)
				assert.Empty(t, w.settleWorkloads())
				w.RequireReady(pg)
			}
			assert.Empty(t, w.Condition(pg, cluster.ConditionVolumesInUse).Reason)
		})
	}
}

func TestNothingIsReplacedForALostNodeUnlessThatIsAskedForAndSafe(t *testing.T) {
	for spec, outlook := range map[string]string{
		`{}`:                     "set spec.lostNodeDelay",
		`{lostNodeDelay: 86400}`: "replaced from 2030-01-02T",
		`{lostNodeDelay: 1, nodeMaintenanceWindow: {inProgress: true}}`: "spec.nodeMaintenanceWindow",
	} {
		w := threeInstances(t)
		w.editYAML(t, spec)
		w.loseNodeOf("pg-2")
		w.Now = w.Now.Add(time.Hour)
		assert.Empty(t, w.settlePods(), spec)
		assert.Equal(t, "NodeLost", w.ready().Reason)
		assert.Contains(t, w.ready().Message, outlook)
	}

	w := readyWorld(t)
	w.editYAML(t, `{lostNodeDelay: 1}`)
	w.loseNodeOf("pg-1")
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.ready().Message, "no primary to copy")
}

func TestAStrandedInstanceStaysWhileThePrimaryCountsOnIt(t *testing.T) {
	w := threeInstances(t)
	w.withoutManagers()
	w.editYAML(t, `{instances: 2, lostNodeDelay: 1}`)
	w.loseNodeOf("pg-2")
	w.Now = w.Now.Add(time.Minute)
	assert.Empty(t, w.settlePods())
	assert.Equal(t, "Detaching", w.Condition(pg, cluster.ConditionInstancesScaled).Reason)
	assert.Contains(t, w.plan(), `"retiring":["pg-2"]`, "it may still stream, if only its kubelet is dead")
	w.report("pg-1", func(report *contract.Report) { report.Roster = []string{"pg-3"} })
	assert.Equal(t, []string{"delete Pod/pg-2"}, w.settlePods())
}

func TestDetachedVolumesFollowThePolicyAndCanBeTakenBack(t *testing.T) {
	w := threeInstances(t)
	w.editYAML(t, `{lostNodeDelay: 1}`)
	w.loseNodeOf("pg-2")
	w.Now = w.Now.Add(time.Minute)
	w.MustSettle()
	require.True(t, cluster.IsRetained(w.claim("pg-2-wal")))
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.DeletionPolicy = api.Delete })
	w.MustSettle()
	assert.False(t, cluster.IsRetained(w.claim("pg-2-wal")))

	clear(w.Pending)
	w.editYAML(t, `{instances: 4}`)
	hooktest.Edit(w.Harness, mc.Claims, "demo", "pg-2", func(claim *corev1.PersistentVolumeClaim) {
		claim.Annotations["cnpg.io/pvcStatus"] = "ready"
	})
	assert.Equal(t, []string{"create Pod/pg-2"}, w.settleWorkloads())
	w.RequireReady(pg)
}

func TestAnInstanceLeavesACordonedNodeThatDoesNotComeBack(t *testing.T) {
	w := readyWorld(t)
	w.place("pg-1", "a")
	hooktest.Edit(w.Harness, mc.Nodes, "", "of-pg-1", func(node *corev1.Node) { node.Spec.Unschedulable = true })
	assert.Empty(t, w.settlePods())
	w.editYAML(t, `{nodeMaintenanceWindow: {inProgress: true, reusePVC: false}}`)
	w.mayRetire("pg-1")
	assert.Equal(t, []string{"create Pod/pg-2", "delete Pod/pg-1"}, w.settlePods())
	w.RequireReady(pg)
}

func TestZonesReachTheManagersAndAScaleDownKeepsThemApart(t *testing.T) {
	w := threeInstances(t)
	w.editYAML(t, `{postgresql: {synchronous: {number: 1},
		syncReplicaElectionConstraint: {enabled: true, nodeLabelsAntiAffinity: [zone]}}}`)
	w.place("pg-1", "a")
	w.place("pg-2", "a")
	for _, step := range [][2]string{{"", "ZoneUnknown"}, {"a", "SameZone"}, {"b", mc.ReasonAllReady}} {
		w.place("pg-3", step[0])
		w.MustSettle()
		assert.Equal(t, step[1], w.ready().Reason)
	}
	assert.Contains(t, w.plan(), `"zones":{"pg-1":"a","pg-2":"a","pg-3":"b"}`)

	w.editYAML(t, `{instances: 2}`)
	w.mayRetire("pg-2")
	assert.Equal(t, []string{"delete Pod/pg-2"}, w.settlePods())
}

func TestNoPlannedChangeLeavesCommitsWithoutAnotherZone(t *testing.T) {
	w := threeInstances(t)
	w.editYAML(t, `{instances: 5, postgresql: {synchronous: {number: 2},
		syncReplicaElectionConstraint: {enabled: true, nodeLabelsAntiAffinity: [zone]}}}`)
	w.MustSettle()
	for i, zone := range []string{"a", "a", "a", "b", "b"} {
		w.place(fmt.Sprint("pg-", i+1), zone)
	}
	w.editYAML(t, `{instances: 4}`)
	w.mayRetire("pg-3")
	assert.Equal(t, []string{"delete Pod/pg-3"}, w.settlePods())

	w.place("pg-2", "b")
	w.report("pg-1", func(report *contract.Report) { report.NeedsRestart = true })
	w.withoutManagers()
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.PrimaryUpdateMethod = v1alpha1.UpdateBySwitchover })
	w.MustSettle()
	for _, name := range []string{"pg-1", "pg-2", "pg-4", "pg-5"} {
		spec := hooktest.Get(w.Harness, mc.ConfigMaps, "demo", "pg-config").Data[contract.SpecFile]
		w.report(name, func(report *contract.Report) { report.Spec = contract.SpecHash(spec) })
	}
	w.MustSettle()
	assert.Equal(t, "SameZone", w.ready().Reason)
	assert.NotContains(t, w.plan(), "switchover")
}

func TestAnOldManagerKeepsTheLeaseAtItsDefaultTiming(t *testing.T) {
	w := threeInstances(t)
	w.editYAML(t, `{primaryLease: {leaseDurationSeconds: 60}}`)
	w.MustSettle()
	assert.NotContains(t, w.plan(), "defaultTiming")
	w.withoutManagers()
	w.report("pg-3", func(report *contract.Report) { report.Capabilities = nil })
	w.MustSettle()
	assert.Contains(t, w.plan(), `"defaultTiming":true`)
	assert.Equal(t, "ManagerTooOld", w.ready().Reason)
}
