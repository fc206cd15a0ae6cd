//go:build e2e

package pods

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

func patchSpec(t *testing.T, c *kube.Client, spec string) {
	t.Helper()
	c.Kubectl(t, "patch", "pgc/pg", "--type=merge", "--patch", "spec: {"+spec+"}")
}

func TestMachinesAreDrainedInTurnUnderAClusterAndACinder(t *testing.T) {
	s := newCinderSite(t, "drained-cinder")
	s.startExample(t)
	s.patchCinder(t, `{"api": {"deployment": {"replicas": 2}}, "extraConfig": {"DEFAULT": {"quota_volumes": "100"}}}`)
	s.awaitAll(t)
	s.addType(t, "nfs-a")
	_, volumeID := s.create(t, "volume", `{"size": 1}`)
	l := startOnMachines(t, "drained")
	before := l.timeline(t)
	s.startLoad(t, volumeID)

	for _, name := range machines {
		uncordon := cordon(t, l.c, name)
		began := time.Now()
		// This leaves only the bare Pods of the site, which nothing would make again.
		require.NoError(t, drain(t.Context(), l.c, name, "app.kubernetes.io/name"))
		t.Logf("%s was drained in %s", name, time.Since(began).Round(time.Second))
		l.awaitAck(t, time.Now(), 0)
		uncordon()
		// The manual asks for this: a scheduler that is stopped while it waits for a backend fails its volumes.
		s.create(t, "volume", `{"size": 1}`)
	}
	l.awaitEqual(t, 3)
	l.requireWhole(t)
	assert.Greater(t, l.timeline(t), before)

	s.awaitAll(t)
	answers := s.stopLoad(t)
	volumes := s.volumesByStatus(t)
	t.Logf("Cinder answered %v, and its volumes are %v", answers, volumes)
	assert.Subset(t, []string{"GET 200", "PUT 200", "POST 202"}, answers)
	assert.Subset(t, []string{"available"}, volumes)
}

func TestMachinesLetTheOnlyInstanceGoOnlyInAWindow(t *testing.T) {
	c := newMachinesNamespace(t, "window")
	c.Apply(t, plainCluster("pg", 1, oneGi))
	c.AwaitReady(t, clusters, "pg")
	l := startLedger(t, c)
	first := machineOf(t, c, "pg-1")
	uncordon := cordon(t, c, first)
	brief, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	require.ErrorContains(t, drain(brief, c, first, instancePods), "disruption budget")

	t.Log("It waits for a node that comes back")
	patchSpec(t, c, "nodeMaintenanceWindow: {inProgress: true}")
	require.NoError(t, drain(t.Context(), c, first, instancePods))
	uncordon()
	l.awaitEqual(t, 1)
	require.Equal(t, first, machineOf(t, c, "pg-1"))

	t.Log("It is replaced if the node does not")
	patchSpec(t, c, "nodeMaintenanceWindow: {reusePVC: false}")
	kube.Await(t, c, mc.Budgets, "pg")
	cordon(t, c, first)
	require.NoError(t, drain(t.Context(), c, first, instancePods))
	l.awaitEqual(t, 1)
	l.requireWhole(t)
	assert.NotEqual(t, first, machineOf(t, c, "pg-2"))
	c.AwaitGone(t, mc.Claims.Resource, "pg-1")
}

func TestMachinesFailOverFromAHungVolumeButNotFromASlowOne(t *testing.T) {
	l := startOnMachines(t, "hung", "walStorage: {size: 1Gi}")
	tr := l.newTrial(t, true)

	t.Log("The timing changes under load, and a short Lease does not make a slow disk a hung one")
	for _, seconds := range []string{"60", "4"} {
		patchSpec(t, l.c, "primaryLease: {leaseDurationSeconds: "+seconds+"}")
		l.c.Kubectl(t, "wait", "lease/pg", "--for=jsonpath={.spec.leaseDurationSeconds}="+seconds, "--timeout=2m")
	}
	for range 2 {
		thaw := hangVolume(t, machineOf(t, l.c, tr.primary), volumeOf(t, l.c, tr.primary+"-wal"))
		time.Sleep(15 * time.Second)
		thaw()
		require.Equal(t, tr.before, l.timeline(t))
	}

	for _, suffix := range []string{"-wal", ""} {
		tr, began := l.newTrial(t, true), time.Now()
		thaw := hangVolume(t, machineOf(t, l.c, tr.primary), volumeOf(t, l.c, tr.primary+suffix))
		t.Logf("Writes resume %s after %s hangs", tr.awaitFailover().acked.Sub(began), tr.primary+suffix)
		assert.Contains(t, l.c.AwaitReason(t, clusters, "pg", "InstanceProblem"),
			"its volume "+tr.primary+suffix+" takes no writes")
		thaw()
		l.awaitEqual(t, 3)
		l.requireWhole(t)
	}
}

func TestMachinesReplaceThePrimaryOfALostNode(t *testing.T) {
	c := newMachinesNamespace(t, "lost")
	c.Apply(t, plainCluster("pg", 2, oneGi, required, onePerMachine))
	c.AwaitReady(t, clusters, "pg")
	l := startLedger(t, c)
	lost := machineOf(t, c, "pg-1")
	moveOperatorsOff(t, c, lost)
	volume := volumeOf(t, c, "pg-1")

	restore := cutPower(t, lost)
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", "NodeLost"), "set spec.lostNodeDelay")
	patchSpec(t, c, "lostNodeDelay: 20")
	awaitDetached(t, c, "pg-1")
	l.awaitAck(t, time.Now(), 0)
	l.requireWhole(t)

	t.Log("If the node comes back after all, its Pod goes and its volume stays")
	restore()
	c.AwaitGone(t, mc.Pods.Resource, "pg-1")
	l.awaitEqual(t, 2)
	l.requireWhole(t)
	assert.Equal(t, volume, volumeOf(t, c, "pg-1"))
}

func TestMachinesLeaveANodeWhoseKubeletIsDead(t *testing.T) {
	c := newMachinesNamespace(t, "kubelet")
	c.Apply(t, plainCluster("pg", 2, oneGi, required, onePerMachine, "lostNodeDelay: 10"))
	c.AwaitReady(t, clusters, "pg")
	l := startLedger(t, c)
	tr, name := l.newTrial(t, true), machineOf(t, c, "pg-1")
	moveOperatorsOff(t, c, name)

	revive := freeze(t, findProcesses(func(p process) bool {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p))
		zone := "zone=zone-" + strings.TrimPrefix(name, "node-")
		return strings.HasPrefix(string(command), "kubelet\x00") && strings.Contains(string(command), zone)
	})...)
	tr.awaitFailover()
	awaitDetached(t, c, "pg-1")
	revive()
	l.awaitEqual(t, 2)
	l.requireWhole(t)
}

// awaitDetached also waits for the Cluster to be Ready without the instance.
func awaitDetached(t *testing.T, c *kube.Client, instance string) {
	t.Helper()
	c.Kubectl(t, "wait", "pvc/"+instance, `--for=jsonpath={.metadata.annotations.cnpg\.io/pvcStatus}=detached`,
		"--timeout", kube.Patience.String())
	c.AwaitReady(t, clusters, "pg")
}

func TestMachinesKeepEveryCommitWhenThePrimarysZoneIsLost(t *testing.T) {
	l := startOnMachines(t, "zones", shortLease)
	c := l.c
	const label = "e2e.statehook.dev/room"
	patchSpec(t, c,
		"postgresql: {syncReplicaElectionConstraint: {enabled: true, nodeLabelsAntiAffinity: ["+label+"]}}")
	c.AwaitReason(t, clusters, "pg", "ZoneUnknown")

	apart := machineOf(t, c, "pg-3")
	together := slices.DeleteFunc(slices.Clone(machines), func(name string) bool { return name == apart })
	t.Cleanup(func() {
		_, err := c.Try(context.WithoutCancel(t.Context()), "", "label", "nodes", "--all", label+"-")
		require.NoError(t, err)
	})
	c.Kubectl(t, "label", "nodes", together[0], together[1], label+"=a")
	c.Kubectl(t, "label", "nodes", apart, label+"=b")
	awaitAnswer(t, c, "pg-1", "postgres", "SHOW synchronous_standby_names", `ANY 1 ("pg-3")`)
	c.AwaitReady(t, clusters, "pg")
	// The primary first makes sure that pg-3 has all earlier commits too.
	time.Sleep(5 * time.Second)

	restore := cutPower(t, together...)
	awaitAnswer(t, c, "pg-3", "postgres", "SELECT pg_is_in_recovery()", "f")
	restore()
	l.awaitEqual(t, 3)
	l.requireWhole(t)
}
