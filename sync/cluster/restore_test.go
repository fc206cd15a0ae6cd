package cluster_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	twoWithArchive = `
instances: 2
walStorage: null
tablespaces: null
backup:
  barmanObjectStore: {destinationPath: "s3://backups/", s3Credentials: {inheritFromIAMRole: true}}`
	restoreToNoon = `restore: {recoveryTarget: {targetTime: "2029-12-31T12:00:00Z"}}`
)

func restorableWorld(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	w.editYAML(t, twoWithArchive)
	w.MustSettle()
	w.RequireReady(pg)
	return w
}

func restoredWorld(t *testing.T) world {
	t.Helper()
	w := restorableWorld(t)
	w.editYAML(t, restoreToNoon)
	w.MustSettle()
	w.RequireReady(pg)
	return w
}

func (w world) names(resource mc.Resource) []string {
	var names []string
	for key := range w.All(resource) {
		names = append(names, key.Name)
	}
	slices.Sort(names)
	return names
}

// endpoints names the Pods that a Service selects, but for those that have stopped for a major upgrade.
func (w world) endpoints(service string) []string {
	selector := labels.SelectorFromSet(hooktest.Get(w.Harness, mc.Services, "demo", service).Spec.Selector)
	return slices.DeleteFunc(w.names(mc.Pods.Resource), func(name string) bool {
		pod := w.pod(name)
		isStoppedForUpgrade := contract.ReadReport(pod.Annotations).Upgrade.Obeys.IsOn()
		return isStoppedForUpgrade || !selector.Matches(labels.Set(pod.Labels))
	})
}

// stepWatchingClients settles, and returns each change of the Pod that clients write to.
func (w world) stepWatchingClients(t *testing.T) []string {
	t.Helper()
	var seen []string
	for quietSteps := 0; quietSteps < 3; quietSteps++ {
		if len(w.MustStep()) > 0 {
			quietSteps = 0
		}
		primaries := w.endpoints("pg-rw")
		require.LessOrEqual(t, len(primaries), 1)
		seen = append(seen, primaries...)
		generations := map[int]bool{}
		for _, name := range slices.Concat(primaries, w.endpoints("pg-ro"), w.endpoints("pg-r")) {
			generations[contract.GenerationOf(name)] = true
		}
		require.LessOrEqual(t, len(generations), 1, "clients reach one generation at a time")
	}
	w.MustSettle()
	return slices.Compact(seen)
}

func (w world) holdPod(name string, finalizers ...string) {
	hooktest.Edit(w.Harness, mc.Pods, "demo", name, func(pod *corev1.Pod) { pod.Finalizers = finalizers })
}

func (w world) setUndo(undo bool) { w.edit(func(c *v1alpha1.Cluster) { c.Spec.Restore.Undo = undo }) }

func (w world) managersPlan(t *testing.T) (plan contract.Plan) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(w.plan()), &plan))
	return plan
}

func TestARestoreInPlaceKeepsWhatClientsUseAndCanBeUndone(t *testing.T) {
	w := restorableWorld(t)
	secret := func(name string) map[string][]byte { return hooktest.Get(w.Harness, mc.Secrets, "demo", name).Data }
	login, authority := secret("pg-app"), secret("pg-ca")

	t.Log("The present instances serve for as long as a new one is not ready")
	w.Pending["Job/pg-102-join"] = true
	w.editYAML(t, restoreToNoon)
	assert.Equal(t, []string{"pg-1"}, w.stepWatchingClients(t))
	w.requireFinding(t, cluster.ConditionRestored, "WaitingForJob", "pg-102-join", false)
	assert.Equal(t, []string{"pg-101"}, w.endpoints("pg-staged"))
	assert.Contains(t, w.job("pg-102-join").Spec.Template.Spec.Containers[0].Command, "pg-staged")
	leases := hooktest.Get(w.Harness, mc.Roles, "demo", "pg").Rules[0].ResourceNames
	assert.Equal(t, []string{"pg", "pg.1"}, leases)

	clear(w.Pending)
	assert.Equal(t, []string{"pg-1", "pg-101"}, w.stepWatchingClients(t))
	w.requireFinding(t, cluster.ConditionRestored, "Restored", "serves since", true)
	w.requireFinding(t, cluster.ConditionVolumesKept, "SetAside", "pg-1, pg-2.", true)
	assert.Equal(t, []string{"pg-101", "pg-102"}, w.names(mc.Pods.Resource))
	assert.Equal(t, []string{"pg-1", "pg-2"}, w.status().KeptPVC)
	assert.Equal(t, "pg", w.claim("pg-1").Labels[api.KeyPrefix+"kept"])
	assert.Equal(t, login, secret("pg-app"))
	assert.Equal(t, authority, secret("pg-ca"))
	restoredOn := w.managersPlan(t).Generation.FirstTimeline

	w.setUndo(true)
	assert.Equal(t, []string{"pg-101", "pg-1"}, w.stepWatchingClients(t))
	w.requireFinding(t, cluster.ConditionRestored, "Undone", "serves since", true)
	assert.Equal(t, []string{"pg-101", "pg-102"}, w.status().KeptPVC)
	assert.NotContains(t, w.claim("pg-1").Labels, api.KeyPrefix+"kept")
	assert.Equal(t, restoredOn+contract.TimelineGap, w.managersPlan(t).Generation.FirstTimeline)

	t.Log("Taking undo back returns to the restored volumes, and restores nothing anew")
	w.setUndo(false)
	assert.Equal(t, []string{"pg-1", "pg-101"}, w.stepWatchingClients(t))
	assert.Equal(t, []string{"pg-1", "pg-101", "pg-102", "pg-2"}, w.names(mc.Claims.Resource))
}

func TestARequestThatStaysInTheManifestIsCarriedOutOnce(t *testing.T) {
	for name, change := range map[string]func(world){
		"the same time in another form": func(w world) {
			w.editYAML(t, `restore: {recoveryTarget: {targetTime: "2029-12-31 13:00:00+01"}}`)
		},
		"removed and written again": func(w world) {
			w.edit(func(c *v1alpha1.Cluster) { c.Spec.Restore = nil })
			w.MustSettle()
			w.editYAML(t, restoreToNoon)
		},
		"without the ConfigMap and the kept volumes": func(w world) {
			w.remove(mc.Claims.Resource, "pg-1")
			w.remove(mc.Claims.Resource, "pg-2")
			w.MustSettle()
			w.remove(mc.ConfigMaps.Resource, "pg-config")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := restoredWorld(t)
			change(w)
			assert.Empty(t, w.settleWorkloads())
			w.RequireReady(pg)
			assert.Equal(t, "pg-101", w.status().CurrentPrimary)
		})
	}
}

func TestAnEarlierRequestIsNotRepeatedUnlessItHasAnotherID(t *testing.T) {
	w := restoredWorld(t)
	w.editYAML(t, `restore: {recoveryTarget: {targetTime: "2029-12-31T13:00:00Z"}}`)
	w.MustSettle()
	require.Equal(t, "pg-201", w.status().CurrentPrimary)

	w.editYAML(t, restoreToNoon)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionRestored, "AlreadyDone", "another id", true)

	w.editYAML(t, `restore: {id: again}`)
	w.MustSettle()
	assert.Equal(t, "pg-301", w.status().CurrentPrimary)
}

func TestANewClusterLeavesTheRequestInItsManifestAlone(t *testing.T) {
	w := newWorld(t)
	w.editYAML(t, twoWithArchive+"\n"+restoreToNoon)
	w.MustSettle()
	w.remove(mc.ConfigMaps.Resource, "pg-config")
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionRestored, "AlreadyDone", "older than this Cluster's data", true)
	assert.Equal(t, []string{"pg-1", "pg-2"}, w.names(mc.Claims.Resource))
}

func TestACorrectedTargetStartsOnNewVolumes(t *testing.T) {
	w := restorableWorld(t)
	w.Pending["Job/pg-101-full-recovery"] = true
	w.editYAML(t, restoreToNoon)
	w.MustSettle()

	w.MayRelease = []string{"PersistentVolumeClaim/pg-101"}
	w.editYAML(t, `restore: {recoveryTarget: {targetTime: "2029-12-31T11:00:00Z"}}`)
	assert.Equal(t, []string{"pg-1", "pg-201"}, w.stepWatchingClients(t))
	assert.Equal(t, []string{"pg-1", "pg-2", "pg-201", "pg-202"}, w.names(mc.Claims.Resource))
}

func TestARestoreThatIsCalledOffInItsCutOverBringsThePresentDataBack(t *testing.T) {
	w := restorableWorld(t)
	w.holdPod("pg-2", "example.com/slow")
	w.editYAML(t, restoreToNoon)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionRestored, "CuttingOver", "2m0s: pg-2.", false)
	require.NotContains(t, w.endpoints("pg-rw"), "pg-101")

	w.MayRelease = []string{"PersistentVolumeClaim/pg-101", "PersistentVolumeClaim/pg-102"}
	w.setUndo(true)
	w.MustSettle()
	w.holdPod("pg-2")
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionRestored, "CalledOff", "undo", true)
	assert.Equal(t, []string{"pg-1", "pg-2"}, w.names(mc.Claims.Resource))
	assert.Len(t, w.endpoints("pg-rw"), 1)
}

func TestAClusterThatHasLostAllItsVolumesIsRestoredInPlace(t *testing.T) {
	w := restorableWorld(t)
	for _, name := range []string{"pg-1", "pg-2"} {
		w.remove(mc.Claims.Resource, name)
		w.remove(mc.Pods.Resource, name)
	}
	w.MustSettle()
	require.Equal(t, "DataLost", w.ready().Reason)

	w.editYAML(t, `restore: {recoveryTarget: {}}`)
	w.MustSettle()
	w.RequireReady(pg)
	assert.Equal(t, "pg-101", w.status().CurrentPrimary)

	w.setUndo(true)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionRestored, "VolumesGone", "goes on serving", false)
}

func TestNoCutOverFollowsOnceTheServingPrimaryHasReachedTheStagedTimeline(t *testing.T) {
	w := restorableWorld(t)
	w.Pending["Job/pg-102-join"] = true
	w.editYAML(t, restoreToNoon)
	w.MustSettle()
	w.Actors = nil
	taken := w.managersPlan(t).Staged.Generation.FirstTimeline
	w.primaryReports(func(report *contract.Report) { report.Timeline = taken })
	w.requireFinding(t, cluster.ConditionRestored, "TimelineTaken", "Call it off", false)
}

func TestKeptVolumesFollowTheDeletionPolicy(t *testing.T) {
	w := restoredWorld(t)
	isSecondOwner := func(owner metav1.OwnerReference) bool { return owner.Name == metav1.NamespaceSystem }
	require.True(t, slices.ContainsFunc(w.claim("pg-1").OwnerReferences, isSecondOwner))
	w.editYAML(t, "deletionPolicy: Delete")
	w.MustSettle()
	assert.False(t, slices.ContainsFunc(w.claim("pg-1").OwnerReferences, isSecondOwner))
}

func TestAClusterThatIsAppliedAgainAdoptsTheGenerationThatServed(t *testing.T) {
	w := restoredWorld(t)
	w.Delete(pg, metav1.DeletePropagationBackground)
	w.MustSettle()
	w.ApplyFile(example)
	w.editYAML(t, twoWithArchive+"\n"+restoreToNoon)
	w.MustSettle()
	w.RequireReady(pg)
	assert.Equal(t, []string{"pg-101", "pg-102"}, w.names(mc.Pods.Resource))
}

func TestAPodThatNeverStopsHoldsUpACutOverForALimitedTime(t *testing.T) {
	w := restorableWorld(t)
	w.holdPod("pg-2", "example.com/volume-hangs")
	w.editYAML(t, restoreToNoon)
	w.MustSettle()
	w.wait(2 * time.Minute)
	assert.Equal(t, []string{"pg-101"}, w.endpoints("pg-rw"))
}

func TestThePresentInstancesServeWhileThePVCsCannotRecordACutOver(t *testing.T) {
	w := restorableWorld(t)
	w.Refuse = func(verb simulator.Verb, key simulator.Key) bool {
		isCuttingOver := strings.Contains(
			hooktest.Get(w.Harness, mc.ConfigMaps, "demo", "pg-config").Data["restores"], `"cutOver":true`)
		return isCuttingOver && verb == simulator.Update && key.Kind == mc.Claims.Kind
	}
	w.editYAML(t, restoreToNoon)
	for range 40 {
		w.MustStep()
	}
	w.requireFinding(t, cluster.ConditionRestored, "CuttingOver", "serve until then", false)
	assert.Equal(t, []string{"pg-1"}, w.endpoints("pg-rw"))

	w.Refuse = nil
	w.MustSettle()
	assert.Equal(t, []string{"pg-101"}, w.endpoints("pg-rw"))
}

func TestTheServicesSelectAGenerationOnceItsPodsAreLabelledAndBeforeItsCutOver(t *testing.T) {
	w := restorableWorld(t)
	w.Pending["Job/pg-102-join"] = true
	w.Refuse = func(verb simulator.Verb, key simulator.Key) bool {
		return verb == simulator.Update && key.Kind == mc.Pods.Kind && key.Name == "pg-1"
	}
	w.editYAML(t, restoreToNoon)
	for range 20 {
		w.MustStep()
		require.Equal(t, []string{"pg-1"}, w.endpoints("pg-rw"))
	}

	w.Refuse = nil
	assert.Equal(t, []string{"pg-1"}, w.stepWatchingClients(t))
	for _, name := range []string{"pg-rw", "pg-ro", "pg-r"} {
		selector := hooktest.Get(w.Harness, mc.Services, "demo", name).Spec.Selector
		assert.Equal(t, "0", selector[api.KeyPrefix+"generation"], name)
	}
}

func TestAClusterIsNotReadyWhileItsServicesCannotFollowACutOver(t *testing.T) {
	w := restorableWorld(t)
	w.Pending["Job/pg-102-join"] = true
	w.editYAML(t, restoreToNoon)
	w.MustSettle()

	w.Refuse = func(verb simulator.Verb, key simulator.Key) bool {
		return verb == simulator.Update && key.Kind == mc.Services.Kind
	}
	clear(w.Pending)
	for range 40 {
		w.MustStep()
	}
	require.Empty(t, w.endpoints("pg-rw"))
	w.requireFinding(t, cluster.ConditionServicesReady, "Applying", "Service pg-rw", false)

	w.Refuse = nil
	assert.Equal(t, []string{"pg-101"}, w.stepWatchingClients(t))
	w.RequireReady(pg)
}

func TestKeptVolumesWithWALThatTheArchiveLacksAreNamed(t *testing.T) {
	w := restorableWorld(t)
	w.Pending["Job/pg-102-join"] = true
	w.editYAML(t, restoreToNoon)
	w.MustSettle()
	w.report("pg-1", func(report *contract.Report) { report.Archive = &contract.ArchiveReport{Failure: "503"} })
	clear(w.Pending)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionVolumesKept, "NotAllArchived", "the only copy", true)

	t.Log("They stay listed while the spec is invalid")
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.PostgresUID = new(int64(77)) })
	w.MustSettle()
	assert.Equal(t, []string{"pg-1", "pg-2"}, w.status().KeptPVC)
}

func TestAnUndoStartsAboveTheLastTimelineOfAPrimaryThatIsDown(t *testing.T) {
	w := restoredWorld(t)
	reached := w.managersPlan(t).Generation.FirstTimeline + 12
	w.Actors = nil
	w.report("pg-101", func(report *contract.Report) { report.Timeline = reached })
	w.MustSettle()
	w.report("pg-101", func(report *contract.Report) { *report = contract.Report{} })
	w.setUndo(true)
	w.MustSettle()
	assert.Greater(t, w.managersPlan(t).Staged.Generation.FirstTimeline, reached)
}

func TestRestoredDataToWhichNoBackupLeadsIsNamed(t *testing.T) {
	w := restoredWorld(t)
	w.report("pg-101", func(report *contract.Report) {
		report.Archive.Recoverable = &contract.Recoverable{Archive: "s3://backups/pg"}
	})
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionContinuousArchiving, "NoBackup", "Take a Backup", true)
}
