package cluster_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	oldImage   = "postgres:16"
	newImage   = "postgres:18"
	upgradeJob = "pg-101-major-upgrade"
)

// oldWorld has two instances of the old version, and an archive.
func oldWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	w := newWorld(t)
	w.MayReleaseAll = true
	w.editYAML(t, twoWithArchive)
	w.editYAML(t, "postgresql: {parameters: {work_mem: 8MB}}")
	w.setImage(oldImage)
	// The pretended managers complete these.
	for generation := 1; generation <= 5; generation++ {
		w.Pending[fmt.Sprintf("Job/pg-%d01-major-upgrade", generation)] = true
	}
	w.MustSettle()
	w.RequireReady(pg)
	return w
}

func upgradedWorld(t *testing.T) world {
	t.Helper()
	w := oldWorld(t)
	w.setImage(newImage)
	w.MustSettle()
	w.RequireReady(pg)
	return w
}

// checkedWorld has a Job whose checks have passed, and that waits for the user.
func checkedWorld(t *testing.T) world {
	t.Helper()
	w := oldWorld(t)
	w.editYAML(t, "primaryUpdateStrategy: supervised")
	w.setImage(newImage)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionUpgraded, "AwaitingCutOver", "statehook.dev/cut-over=pg-101", false)
	return w
}

// cuttingOverWorld has a primary that has shut down, and an upgraded instance that has yet to start.
func cuttingOverWorld(t *testing.T) world {
	t.Helper()
	w := oldWorld(t)
	w.Pending["Pod/pg-101"] = true
	w.Actors = append(w.Actors[:1:1], func(simulated *simulator.World) {
		key := simulator.KeyFor(mc.Pods.Resource, "demo", "pg-101")
		if simulated.Peek(key) != nil && w.Pending[key.String()] {
			simulated.SetStatus(key, map[string]any{"phase": "Pending"})
		}
	}, hooks.PretendManagers)
	w.setImage(newImage)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionUpgraded, "CuttingOver", "Pod pg-101 to start", false)
	require.Equal(t, "pg-1", w.managersPlan(t).Upgrade.Primary)
	return w
}

func (w world) setImage(image string) { w.edit(func(c *v1alpha1.Cluster) { c.Spec.ImageName = image }) }

func (w world) annotateCluster(key, value string) {
	w.edit(func(c *v1alpha1.Cluster) { metav1.SetMetaDataAnnotation(&c.ObjectMeta, key, value) })
}

func (w world) specIn(t *testing.T, file string) (spec v1alpha1.ClusterSpec) {
	t.Helper()
	text := hooktest.Get(w.Harness, mc.ConfigMaps, "demo", "pg-config").Data[file]
	require.NoError(t, json.Unmarshal([]byte(text), &spec))
	return spec
}

// requireServing checks the image of every Pod, and that clients write to the first.
func (w world) requireServing(t *testing.T, image string, pods ...string) {
	t.Helper()
	instances := slices.DeleteFunc(w.names(mc.Pods.Resource), func(name string) bool {
		return w.pod(name).Labels["cnpg.io/podRole"] != "instance"
	})
	require.Equal(t, pods, instances)
	for _, name := range pods {
		require.Equal(t, image, w.pod(name).Spec.Containers[0].Image, name)
	}
	require.Equal(t, pods[:1], w.endpoints("pg-rw"))
	require.False(t, w.managersPlan(t).Upgrade.IsOn())
	require.Equal(t, image, w.status().Image)
}

// failUpgradeJob ends a Job as its manager's exit does.
func (w world) failUpgradeJob(name string, exitCode int64, message string) {
	key := simulator.KeyFor(mc.Jobs.Resource, "demo", name)
	ended := map[string]any{"terminated": map[string]any{"exitCode": exitCode, "message": message}}
	w.SetStatus(simulator.KeyOf(w.JobPod(w.Peek(key))), map[string]any{
		"phase":             "Failed",
		"containerStatuses": []any{map[string]any{"name": "major-upgrade", "state": ended}},
	})
	w.SetStatus(key, map[string]any{"conditions": []any{map[string]any{"type": "Failed", "status": "True"}}})
}

func TestAMajorUpgradeKeepsOneOldInstanceAndIsUndoneOnlyOnTheUsersWord(t *testing.T) {
	w := oldWorld(t)
	assert.Equal(t, "pg", w.status().ArchiveServerName)
	w.setImage(newImage)
	assert.Equal(t, []string{"pg-1", "pg-101"}, w.stepWatchingClients(t))
	w.requireServing(t, newImage, "pg-101", "pg-102")
	w.requireFinding(t, cluster.ConditionUpgraded, "Upgraded", "from PostgreSQL 16 to 18", true)
	assert.Equal(t, []string{"pg-1"}, w.status().KeptPVC)
	assert.Equal(t, "pg.v18", w.status().ArchiveServerName)
	assert.Equal(t, "pg.v18", w.specIn(t, contract.SpecFile).Backup.BarmanObjectStore.ServerName)
	assert.Empty(t, w.names(mc.Jobs.Resource))

	t.Log("The PVCs remember all that")
	w.remove(mc.ConfigMaps.Resource, "pg-config")
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, "pg.v18", w.specIn(t, contract.SpecFile).Backup.BarmanObjectStore.ServerName)

	t.Log("A revert of the tag loses nothing, and neither does the word for another upgrade")
	w.annotateCluster(v1alpha1.DiscardWritesAnnotation, "2029-01-01T00:00:00Z")
	w.setImage(oldImage)
	assert.Empty(t, w.settleWorkloads())
	upgradedAt := w.managersPlan(t).Generation.ServesSince.Format(time.RFC3339)
	w.requireFinding(t, cluster.ConditionUpgraded, "UndoNotConfirmed", "discard-writes-since="+upgradedAt, false)
	w.remove(mc.Pods.Resource, "pg-102")
	w.MustSettle()
	w.requireServing(t, newImage, "pg-101", "pg-102")

	w.annotateCluster(v1alpha1.DiscardWritesAnnotation, upgradedAt)
	assert.Equal(t, []string{"pg-101", "pg-1"}, w.stepWatchingClients(t))
	w.requireServing(t, oldImage, "pg-1", "pg-2")
	w.requireFinding(t, cluster.ConditionUpgraded, "Undone", "PostgreSQL 16 serves again", true)
	assert.Equal(t, "pg", w.status().ArchiveServerName)
	assert.Equal(t, []string{"pg-101", "pg-102"}, w.status().KeptPVC)

	t.Log("Another upgrade starts from the present data")
	w.Now = w.Now.Add(time.Hour)
	w.setImage(newImage)
	w.MustSettle()
	w.requireServing(t, newImage, "pg-201", "pg-202")
	w.setImage(oldImage)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionUpgraded, "UndoNotConfirmed", "loses all", false)
}

func TestAnUpgradeCannotBeUndoneWithoutItsVolumesOrToAnotherVersion(t *testing.T) {
	w := upgradedWorld(t)
	w.setImage("postgres:17")
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.ready().Message, "spec.imageName: Forbidden: the data is of PostgreSQL 18, and cannot go back")

	w.remove(mc.Claims.Resource, "pg-1")
	w.setImage(oldImage)
	w.annotateCluster(v1alpha1.DiscardWritesAnnotation, w.managersPlan(t).Generation.ServesSince.Format(time.RFC3339))
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionUpgraded, "VolumesGone", "pg-1", false)
}

func TestTheServingInstancesKeepTheirImageAndParametersUntilTheCutOver(t *testing.T) {
	w := checkedWorld(t)
	w.editYAML(t, "{instances: 3, postgresql: {parameters: {io_method: sync}, pg_hba: [host all all all reject]}}")
	w.remove(mc.Pods.Resource, "pg-2")
	w.MustSettle()
	w.requireServing(t, oldImage, "pg-1", "pg-2", "pg-3")
	serving, staged := w.specIn(t, contract.SpecFile), w.specIn(t, contract.StagedSpecFile)
	assert.NotContains(t, serving.PostgreSQL.Parameters, "io_method")
	assert.Len(t, serving.PostgreSQL.PgHBA, 1, "who may log in is never held back")
	assert.Equal(t, "sync", staged.PostgreSQL.Parameters["io_method"])

	t.Log("The new parameters have had checks of their own")
	require.Equal(t, []string{"pg-201-major-upgrade"}, w.names(mc.Jobs.Resource))
	assert.Equal(t, newImage, w.job("pg-201-major-upgrade").Spec.Template.Spec.Containers[0].Image)
	w.annotateCluster(v1alpha1.CutOverAnnotation, "pg-201")
	w.MustSettle()
	w.requireServing(t, newImage, "pg-201", "pg-202", "pg-203")
	assert.Equal(t, "sync", w.specIn(t, contract.SpecFile).PostgreSQL.Parameters["io_method"])
}

func TestARefusedUpgradeCostsNoDowntimeAndIsTriedAgainOnRequest(t *testing.T) {
	w := checkedWorld(t)
	w.failUpgradeJob(upgradeJob, contract.ExitHopeless, "the table public.t has a column of the type regproc")
	w.editYAML(t, "primaryUpdateStrategy: unsupervised")
	assert.Equal(t, []string{"pg-1"}, w.stepWatchingClients(t))
	w.Now = w.Now.Add(time.Hour)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionUpgraded, "UpgradeRefused", "public.t has a column", false)
	assert.Equal(t, []string{"pg-1", "pg-2"}, w.names(mc.Claims.Resource))
	w.requireServing(t, oldImage, "pg-1", "pg-2")

	w.annotateCluster(v1alpha1.UpgradeAnnotation, "again")
	w.MustSettle()
	w.requireServing(t, newImage, "pg-201", "pg-202")
}

func TestACutOverHasTimeToRebuildIndexes(t *testing.T) {
	w := checkedWorld(t)
	w.withoutManagers()
	hooktest.Edit(w.Harness, mc.Jobs, "demo", upgradeJob, func(job *batchv1.Job) {
		report := contract.UpgradeJobReport{Checked: true, RebuildBytes: 50 << 30}
		job.Annotations[contract.UpgradeAnnotation] = report.String()
	})
	w.annotateCluster(v1alpha1.CutOverAnnotation, "pg-101")
	w.MustSettle()
	w.Now = w.Now.Add(2 * time.Hour)
	w.MustSettle()
	assert.True(t, w.managersPlan(t).Upgrade.IsOn())
	w.Now = w.Now.Add(2 * time.Hour)
	w.MustSettle()
	assert.False(t, w.managersPlan(t).Upgrade.IsOn())
}

func TestAStagedPrimaryIsReadyForThePoolers(t *testing.T) {
	w := checkedWorld(t)
	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Pooler, metadata: {name: pool, namespace: demo}}`)
	pooler := w.Get(simulator.KeyFor(mc.Resource{APIVersion: v1alpha1.APIVersion, Kind: "Pooler"}, "demo", "pool"))
	var parent v1alpha1.Pooler
	parent.Spec.Cluster.Name = "pg"
	labels, err := json.Marshal(cluster.PoolerRequestLabels(&parent))
	require.NoError(t, err)
	w.ApplyYAML(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: request, namespace: demo, labels: %s,
ownerReferences: [{apiVersion: %s, kind: Pooler, name: pool, uid: %q, controller: true}]}}`,
		labels, v1alpha1.APIVersion, pooler.GetUID()))
	w.MustSettle()
	assert.True(t, w.managersPlan(t).Staged.Poolers.Exist)
}

func TestAnUpgradeHasThreeAttempts(t *testing.T) {
	w := checkedWorld(t)
	for attempt := 1; attempt <= 3; attempt++ {
		w.failUpgradeJob(fmt.Sprintf("pg-%d01-major-upgrade", attempt), 1, "the disk is full")
		w.MustSettle()
		assert.Empty(t, w.names(mc.Jobs.Resource), "the next one waits")
		w.Now = w.Now.Add(time.Minute)
		w.MustSettle()
	}
	w.requireFinding(t, cluster.ConditionUpgraded, "UpgradeFailed", "3 times, last because the disk is full", false)
	assert.Empty(t, w.names(mc.Jobs.Resource))

	w.setImage(oldImage)
	w.MustSettle()
	w.RequireReady(pg)
}

func TestTheOldVersionServesAgainWhateverEndsACutOver(t *testing.T) {
	for name, test := range map[string]struct {
		fault func(world)
		cause string
	}{
		"the image is changed back": {fault: func(w world) { w.setImage(oldImage) }},
		"the spec becomes invalid": {
			fault: func(w world) { w.edit(func(c *v1alpha1.Cluster) { c.Spec.Instances = new(int32(0)) }) },
		},
		"its time runs out": {
			func(w world) { w.Now = w.Now.Add(10 * time.Minute) }, "ran out while it waited for Pod pg-101 to start",
		},
		"the Job is deleted": {func(w world) { w.remove(mc.Jobs.Resource, upgradeJob) }, "its Job was deleted"},
		"the PVC is deleted": {func(w world) { w.remove(mc.Claims.Resource, "pg-101") }, "a PVC of pg-101"},
		"the primary has written since": {func(w world) {
			w.report("pg-1", func(report *contract.Report) { report.Upgrade.Final.LSN++ })
		}, "pg-1 has run again"},
		"the primary has crashed": {func(w world) {
			w.withoutManagers()
			w.report("pg-1", func(report *contract.Report) {
				report.Upgrade.Final, report.Upgrade.Crashed = contract.FinalCheckpoint{}, true
			})
		}, "not shut down in good order"},
		"a replica has taken over": {func(w world) {
			w.withoutManagers()
			w.report("pg-2", func(report *contract.Report) { report.Upgrade.WasPrimary = true })
		}, "pg-2 has taken over from pg-1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := cuttingOverWorld(t)
			test.fault(w)
			w.MustSettle()
			assert.False(t, w.managersPlan(t).Upgrade.IsOn())
			assert.Zero(t, w.managersPlan(t).Generation.Number)
			if test.cause != "" {
				w.requireFinding(t, cluster.ConditionUpgraded, "UpgradeRetrying", test.cause, false)
				assert.Equal(t, []string{"pg-1", "pg-2"}, w.names(mc.Claims.Resource))
			}
		})
	}
}

func TestACutOverWaitsForAReplicaThatCouldStillTakeOver(t *testing.T) {
	w := cuttingOverWorld(t)
	isDeaf := true
	w.Actors = append(w.Actors, func(*simulator.World) {
		if isDeaf {
			w.report("pg-2", func(report *contract.Report) { report.Upgrade = contract.UpgradeReport{} })
		}
	})
	delete(w.Pending, "Pod/pg-101")
	for range 5 {
		w.MustStep()
	}
	w.requireFinding(t, cluster.ConditionUpgraded, "CuttingOver", "Pod pg-2 to confirm", false)
	isDeaf = false
	w.MustSettle()
	w.requireServing(t, newImage, "pg-101", "pg-102")
}

func TestAnUpgradeWaitsOrIsRefusedByName(t *testing.T) {
	for name, test := range map[string]struct {
		obstacle        func(*testing.T, world)
		reason, message string
	}{
		"a fence": {func(_ *testing.T, w world) {
			w.annotateCluster(v1alpha1.FencedInstancesAnnotation, `["pg-2"]`)
		}, "UpgradePending", "pg-2 is no longer fenced"},
		"a store that is down": {func(_ *testing.T, w world) {
			w.report("pg-1", func(report *contract.Report) { report.Archive.Failure = "it is down" })
		}, "UpgradePending", "WAL reaches the archive"},
		"old managers": {func(_ *testing.T, w world) {
			w.runReleasedManagers()
		}, "ManagerTooOld", api.RestartAnnotation},
		"a restore": {func(t *testing.T, w world) {
			t.Helper()
			w.Pending["Job/pg-101-full-recovery"] = true
			w.editYAML(t, restoreToNoon)
		}, "UpgradePending", "spec.restore"},
		"another site": {func(t *testing.T, w world) {
			t.Helper()
			w.editYAML(t, `{replica: {source: far, primary: pg},
externalClusters: [{name: far, connectionParameters: {host: far}}, {name: pg, connectionParameters: {host: pg-rw}}]}`)
		}, "ReplicaCluster", "spec.replica"},
	} {
		t.Run(name, func(t *testing.T) {
			w := oldWorld(t)
			test.obstacle(t, w)
			w.setImage(newImage)
			w.MustSettle()
			w.requireFinding(t, cluster.ConditionUpgraded, test.reason, test.message, false)
			for _, job := range w.names(mc.Jobs.Resource) {
				assert.Equal(t, oldImage, w.job(job).Spec.Template.Spec.Containers[0].Image)
			}
		})
	}
}

func TestACutOverWaitsForABackup(t *testing.T) {
	w := oldWorld(t)
	w.Pending["Job/nightly"] = true
	w.ApplyYAML(fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: nightly, namespace: demo,
labels: {%s: pg, %s: Cluster}}}`, contract.ClusterLabel, mc.AddresseeLabel))
	w.setImage(newImage)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionUpgraded, "UpgradePending", "Job nightly", false)
	delete(w.Pending, "Job/nightly")
	w.MustSettle()
	w.RequireReady(pg)
}

func TestAHibernatedClusterIsUpgradedOnceItWakes(t *testing.T) {
	w := oldWorld(t)
	w.annotateCluster(v1alpha1.HibernationAnnotation, "on")
	w.MustSettle()
	w.setImage(newImage)
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, oldImage, w.specIn(t, contract.SpecFile).ImageName)
	w.annotateCluster(v1alpha1.HibernationAnnotation, "off")
	w.MustSettle()
	w.requireServing(t, newImage, "pg-101", "pg-102")
}

func TestARestoreAfterAnUpgradeStaysInTheNewArchive(t *testing.T) {
	w := upgradedWorld(t)
	w.editYAML(t, restoreToNoon)
	w.MustSettle()
	w.requireServing(t, newImage, "pg-201", "pg-202")
	assert.Equal(t, "pg.v18", w.status().ArchiveServerName)

	t.Log("The user may write that name, or choose one of their own")
	for _, name := range []string{"pg.v18", "other"} {
		w.edit(func(c *v1alpha1.Cluster) { c.Spec.Backup.BarmanObjectStore.ServerName = name })
		w.MustSettle()
		assert.Equal(t, name, w.status().ArchiveServerName)
	}
}

func TestACatalogsMajorVersionUpgradesAndThePluginsArchiveGoesOn(t *testing.T) {
	w := oldWorld(t)
	w.ApplyYAML(`
apiVersion: statehook.dev/v1alpha1
kind: ImageCatalog
metadata: {name: images, namespace: demo}
spec:
  images:
    - {major: 16, image: "postgres:16"}
    - {major: 18, image: "postgres:18", extensions: [{name: vector, image: {reference: "vector:1"}}]}
---
apiVersion: statehook.dev/v1alpha1
kind: ObjectStore
metadata: {name: store, namespace: demo}
spec: {configuration: {destinationPath: "s3://backups/", s3Credentials: {inheritFromIAMRole: true}}}`)
	w.editYAML(t, `
imageName: ""
imageCatalogRef: {kind: ImageCatalog, name: images, major: 18}
postgresql: {extensions: [{name: vector}]}
backup: {barmanObjectStore: null}
plugins: [{name: barman-cloud.cloudnative-pg.io, parameters: {barmanObjectName: store, serverName: shop}}]`)
	assert.NotContains(t, w.settleWorkloads(), "create Pod/pg-1", "the old version never gets the extension")
	w.requireServing(t, newImage, "pg-101", "pg-102")
	assert.Equal(t, "shop.v18", w.status().ArchiveServerName)
	assert.Equal(t, "vector:1", w.specIn(t, contract.SpecFile).PostgreSQL.Extensions[0].Image.Reference)
}

// releasedWorld has the ConfigMap and the PVC that release 0.1.0 has stored.
func releasedWorld(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	w.Pending["Job/"+upgradeJob] = true
	w.edit(func(c *v1alpha1.Cluster) { c.Spec = v1alpha1.ClusterSpec{ImageName: oldImage} })
	w.editYAML(t, "storage: {size: 1Gi}")
	w.MustSettle()
	stored, err := os.ReadFile("testdata/stored-by-0.1.0.yaml")
	require.NoError(t, err)
	for text := range strings.SplitSeq(string(stored), "\n---\n") {
		var released simulator.Object
		require.NoError(t, yaml.Unmarshal([]byte(text), &released))
		present := w.Get(simulator.KeyOf(&released))
		present.SetAnnotations(released.GetAnnotations())
		if data := released.Object["data"]; data != nil {
			present.Object["data"] = data
		}
		require.True(t, w.Update(present))
	}
	return w
}

func TestAVersionThatAnEarlierStatehookRefusedStartsNoUpgrade(t *testing.T) {
	t.Parallel()
	const advice = "annotate the Cluster with statehook.dev/upgrade=18"
	for name, goAhead := range map[string]func(world){
		"the annotation": func(w world) { w.annotateCluster(v1alpha1.UpgradeAnnotation, "18") },
		"the tag, changed back and forth": func(w world) {
			w.setImage(oldImage)
			w.MustSettle()
			w.setImage(newImage)
		},
		"the annotation, after the ConfigMap was lost": func(w world) {
			w.remove(mc.ConfigMaps.Resource, "pg-config")
			assert.Empty(t, w.settleWorkloads())
			assert.Contains(t, w.ready().Message, advice)
			w.annotateCluster(v1alpha1.UpgradeAnnotation, "18")
		},
	} {
		w := releasedWorld(t)
		w.MayReleaseAll = true
		w.editYAML(t, `{instances: 2, imageName: "postgres:18"}`)
		assert.Empty(t, w.settleWorkloads(), name)
		assert.Contains(t, w.ready().Message, advice, name)

		goAhead(w)
		w.MustSettle()
		w.requireServing(t, newImage, "pg-101", "pg-102")
	}
}

func TestANewClusterGoesOnInTheArchiveThatItsJobHasFound(t *testing.T) {
	w := newWorld(t)
	w.editYAML(t, twoWithArchive)
	w.editYAML(t, "bootstrap: {fromOwnArchive: true}")
	w.Pending["Job/pg-1-initdb"] = true
	w.MustSettle()
	assert.Contains(t, fmt.Sprint(hooktest.Get(w.Harness, mc.Roles, "demo", "pg").Rules), "pg-1-initdb")
	hooktest.Edit(w.Harness, mc.Jobs, "demo", "pg-1-initdb", func(job *batchv1.Job) {
		job.Annotations[contract.ArchiveAnnotation] = "pg.v17"
	})
	delete(w.Pending, "Job/pg-1-initdb")
	w.MustSettle()
	w.RequireReady(pg)
	assert.Empty(t, w.names(mc.Jobs.Resource))
	assert.Equal(t, "pg.v17", w.specIn(t, contract.SpecFile).Backup.BarmanObjectStore.ServerName)
}
