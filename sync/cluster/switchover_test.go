package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

func (w world) askForSwitchover(value string) {
	w.edit(func(c *v1alpha1.Cluster) { c.Annotations = map[string]string{v1alpha1.SwitchoverAnnotation: value} })
}

func (w world) settledPrimary() string {
	w.MustSettle()
	return w.status().CurrentPrimary
}

func TestEachRequestForASwitchoverIsCarriedOutOnce(t *testing.T) {
	w := threeInstances(t)
	w.askForSwitchover("pg-3")
	assert.Equal(t, "pg-3", w.settledPrimary())
	w.failOver("pg-2")
	assert.Equal(t, "pg-2", w.settledPrimary(), "the old request does not undo a failover")
	w.askForSwitchover("pg-3@again")
	assert.Equal(t, "pg-3", w.settledPrimary())

	w.askForSwitchover("pg-9")
	assert.Equal(t, "pg-3", w.settledPrimary())
	assert.Equal(t, "UnknownInstance", w.Condition(pg, cluster.ConditionSwitchedOver).Reason)
	w.RequireReady(pg)

	w.report("pg-1", func(report *contract.Report) { report.Streaming = false })
	w.withoutManagers()
	w.askForSwitchover("pg-1")
	w.MustSettle()
	assert.Equal(t, "WaitingForReplica", w.ready().Reason)
	assert.NotContains(t, w.plan(), "switchover")
}

func TestACutOverDoesNotForgetTheLastSwitchover(t *testing.T) {
	w := restorableWorld(t)
	w.askForSwitchover("pg-2")
	w.MustSettle()
	w.editYAML(t, restoreToNoon)
	assert.Equal(t, "pg-101", w.settledPrimary())
	w.requireFinding(t, cluster.ConditionSwitchedOver, "Done", "pg-2", true)
}

func TestStrategyAndMethodDecideHowAChangeReachesThePrimary(t *testing.T) {
	replicas := []string{"delete Pod/pg-3", "create Pod/pg-3", "delete Pod/pg-2", "create Pod/pg-2"}
	for spec, want := range map[string]struct{ primary, reason string }{
		`{}`:                                  {"pg-1", mc.ReasonAllReady},
		`{primaryUpdateMethod: switchover}`:   {"pg-2", mc.ReasonAllReady},
		`{primaryUpdateStrategy: supervised}`: {"pg-1", "AwaitingRestart"},
		`{primaryUpdateStrategy: supervised, primaryUpdateMethod: switchover}`: {"pg-1", "AwaitingSwitchover"},
	} {
		t.Run(spec, func(t *testing.T) {
			t.Parallel()
			w := threeInstances(t)
			w.editYAML(t, spec)
			w.editYAML(t, `{imageName: "postgres:17.99"}`)
			events := w.settleWorkloads()
			assert.Equal(t, replicas, events[:4])
			assert.Equal(t, want.reason == mc.ReasonAllReady, len(events) == 6, events)
			assert.Equal(t, []string{want.primary, want.reason}, []string{w.status().CurrentPrimary, w.ready().Reason})
		})
	}
}

func TestALoweredLimitRestartsThePrimaryInPlace(t *testing.T) {
	w := threeInstances(t)
	w.editYAML(t, `{primaryUpdateMethod: switchover}`)
	w.MustSettle()
	w.withoutManagers()
	w.report("pg-1", func(report *contract.Report) { report.NeedsRestart = true })
	w.MustSettle()
	assert.Contains(t, w.plan(), `"switchover":{"from":"pg-1","to":"pg-2"}`)
	w.report("pg-1", func(report *contract.Report) { report.LowersLimit = true })
	w.MustSettle()
	assert.Contains(t, w.plan(), `"restart":"pg-1"`)
}

func TestAPrimaryIsToldToStayUntilItsPodHasGone(t *testing.T) {
	w := threeInstances(t)
	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-1", func(pod *corev1.Pod) { pod.Finalizers = []string{"test/slow"} })
	w.editYAML(t, `{imageName: "postgres:17.99"}`)
	w.MustSettle()
	assert.NotNil(t, w.pod("pg-1").DeletionTimestamp)
	assert.Contains(t, w.plan(), `"stay":"pg-1"`)
}

func TestThePrimaryWaitsForAReplicaThatHasNotReadTheSpec(t *testing.T) {
	w := threeInstances(t)
	w.withoutManagers()
	w.report("pg-1", func(report *contract.Report) { report.NeedsRestart = true })
	w.report("pg-3", func(report *contract.Report) { report.Spec = "earlier" })
	w.MustSettle()
	assert.NotContains(t, w.plan(), "restart")
}

func TestAnInstanceKeepsItsTurnUntilItHasRestarted(t *testing.T) {
	w := threeInstances(t)
	w.withoutManagers()
	for _, name := range []string{"pg-2", "pg-3"} {
		w.report(name, func(report *contract.Report) { report.NeedsRestart = true })
		w.MustSettle()
		assert.Contains(t, w.plan(), `"restart":"pg-2"`)
	}
}

func TestTheSuggestedRequestIsNeverOneThatIsAlreadyDone(t *testing.T) {
	w := threeInstances(t)
	w.askForSwitchover("pg-2")
	w.MustSettle()
	w.failOver("pg-1")
	w.editYAML(t, `{primaryUpdateStrategy: supervised, primaryUpdateMethod: switchover, imageName: "postgres:17.99"}`)
	w.MustSettle()
	assert.Contains(t, w.ready().Message, "switchover=pg-2@again")
}
