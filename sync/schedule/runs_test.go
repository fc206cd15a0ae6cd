package schedule_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/schedule"
)

func TestARunBeginsWhenItIsDueAndThenAllIsQuiet(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly + `, timeZone: Asia/Tokyo, target: primary`)
	w.require(mc.ReasonAllReady)
	assert.Empty(t, w.backups())
	due := hooktest.Start.Add(18 * time.Hour)
	assert.Equal(t, due, w.status().NextScheduleTime.UTC())
	var reply mc.Reply
	require.NoError(t, json.Unmarshal(w.Last(theSchedule).Response, &reply))
	assert.InDelta(t, due.Sub(w.Now).Seconds(), reply.ResyncAfterSeconds, 0)

	w.Now = due.Add(-time.Second)
	assert.Equal(t, []string{"update ConfigMap/s-schedule"}, w.MustStep())
	assert.Equal(t, []string{"create Backup/s-20300101180000"}, w.MustStep())
	w.require("WaitingForBackup")
	w.MustSettle()
	w.require(mc.ReasonAllReady)

	status, made := w.status(), hooktest.Get(w.Harness, backup.Type, namespace, "s-20300101180000")
	assert.Equal(t, v1alpha1.TargetPrimary, made.Spec.Target)
	assert.Equal(t, []string{made.Name, made.Name}, []string{status.LastBackup, status.LastSuccessfulBackup})
	assert.Equal(t, due, status.LastScheduleTime.UTC())
	assert.Equal(t, made.Status.StoppedAt, status.LastSuccessfulTime)
	assert.Equal(t, due.Add(day), status.NextScheduleTime.UTC())

	writes := w.Writes()
	w.wait(23 * time.Hour)
	assert.Equal(t, writes, w.Writes(), "neither the schedule nor its Backup, which is a parent too, may write")
}

func TestMissedRunsAreMadeUpOnce(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly)
	w.passNights(5)
	assert.Equal(t, []string{night(5)}, w.backups())

	w.apply(nightly + ", suspend: true")
	w.passNights(6, 7)
	w.require(mc.ReasonAllReady)
	assert.Nil(t, w.status().NextScheduleTime)
	assert.Equal(t, []string{night(5)}, w.backups())

	w.apply(nightly)
	assert.Equal(t, []string{night(5), night(7)}, w.backups())
}

func TestRunsNeverOverlapAndALateOneIsOverdue(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly)
	w.passNights(1)
	w.backupsRun = false
	w.passNights(2)
	w.setContainer(night(2)+"-backup", backup.Container, running)
	w.wait(20 * time.Hour)
	w.require(mc.ReasonAllReady)

	w.passNights(3, 4)
	assert.Contains(t, w.require("RunOverdue"), "due at 2030-01-03T03:00:00Z waits for the Backup "+night(2))
	assert.Equal(t, []string{night(1), night(2)}, w.backups())

	w.backupsRun = true
	w.MustSettle()
	w.require(mc.ReasonAllReady)
	assert.Equal(t, []string{night(1), night(2), night(4)}, w.backups())
}

func TestACacheThatLagsNeitherRepeatsNorSkipsARun(t *testing.T) {
	for _, lagging := range []mc.Resource{backup.Type.Resource, mc.ConfigMaps.Resource, schedule.Type.Resource} {
		w := newWorld(t, archive)
		w.apply(nightly)
		w.Lag(lagging)
		w.backupsRun = false
		for range 3 * 8 {
			w.Now = w.Now.Add(3*time.Hour - time.Second)
			// A step would also sync the parents that the cache has yet to show.
			_, err := w.SyncNews(t.Context())
			require.NoError(t, err)
		}
		assert.LessOrEqual(t, len(w.backups()), 1, lagging.Kind)

		w.CatchUp(lagging)
		w.backupsRun = true
		w.MustSettle()
		w.require(mc.ReasonAllReady)
		assert.Equal(t, []string{night(1), night(3)}, w.backups(), lagging.Kind)
	}
}

func TestWhatIsLostRepeatsNoRun(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly + ", immediate: true")
	w.passNights(1)
	made, before := w.backups(), w.status()
	require.Len(t, made, 2)

	w.SetStatus(theSchedule, nil)
	w.SetStatus(backupKey(night(1)), nil)
	assert.Empty(t, w.MustSettle())
	assert.Equal(t, []string{"create ConfigMap/s-schedule"}, w.remove(theMemory))
	hooktest.Edit(w.Harness, mc.ConfigMaps, namespace, theMemory.Name, func(memory *corev1.ConfigMap) {
		memory.Data["memory.json"] = "{"
	})
	assert.Equal(t, []string{"update ConfigMap/s-schedule"}, w.MustSettle())
	for _, name := range made {
		w.remove(backupKey(name))
	}
	assert.Empty(t, w.backups())

	after := w.status()
	before.Conditions, after.Conditions = nil, nil
	assert.Equal(t, before, after)
}

func TestAFailedRunIsNotReadyUntilALaterOneCompletes(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly)
	w.passNights(1)
	w.failNight(2)
	assert.Contains(t, w.require("BackupFailed"), night(2)+"-backup failed: access denied")
	assert.Equal(t, []string{night(2), night(1)}, []string{w.status().LastBackup, w.status().LastSuccessfulBackup})

	w.remove(simulator.KeyFor(mc.Jobs.Resource, namespace, night(2)+"-backup"))
	w.require(mc.ReasonAllReady)

	w.failNight(3)
	w.remove(backupKey(night(3)))
	w.backupsRun = false
	w.passNights(4)
	assert.Contains(t, w.require("BackupFailed"), night(3))
	w.backupsRun = true
	w.MustSettle()
	w.require(mc.ReasonAllReady)
}

func TestAnImmediateRunWaitsForItsCluster(t *testing.T) {
	w := newWorld(t, archive+", deletionPolicy: Delete")
	w.remove(theCluster)
	w.apply(nightly + ", immediate: true")
	w.require("ClusterMissing")

	w.Pending["Job/pg-1-initdb"] = true
	w.applyCluster("pg", archive)
	w.MustSettle()
	w.require("WaitingForBackup")
	w.wait(time.Hour)
	assert.Contains(t, w.require("RunOverdue"), "is held up: Waiting for the Cluster pg")

	clear(w.Pending)
	w.MustSettle()
	w.require(mc.ReasonAllReady)
	assert.Len(t, w.backups(), 1)
}

func TestARunWhoseBackupCannotBeMadeIsOverdue(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly)
	w.passNights(1)
	w.Refuse = func(_ simulator.Verb, key simulator.Key) bool { return key.Name == night(2) }
	w.passNights(2)
	w.wait(time.Hour)
	assert.Contains(t, w.require("RunOverdue"), night(2)+" does not exist yet")
}

func TestAClockThatWentBackIsReported(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly)
	w.passNights(20, 2)
	assert.Contains(t, w.require("ClockWentBack"), "2030-01-20T03:00:00Z")
}

func TestOneOfSoManyIncrementalBackupsIsFull(t *testing.T) {
	w := newWorld(t, archive+`, postgresql: {parameters: {summarize_wal: "on"}}`)
	w.apply(nightly + ", incremental: true, fullEvery: 3, historyLimit: 1")
	var kinds []bool
	for dayOfMonth := 1; dayOfMonth <= 6; dayOfMonth++ {
		if dayOfMonth == 4 {
			w.failNight(dayOfMonth)
		}
		w.passNights(dayOfMonth)
		kinds = append(kinds, hooktest.Get(w.Harness, backup.Type, namespace, night(dayOfMonth)).Spec.Incremental)
	}
	assert.Equal(t, []bool{false, true, true, false, false, true}, kinds, "a full one that failed is taken again")
}

func TestLongNamesStayApartAndFitABackup(t *testing.T) {
	w := newWorld(t, archive)
	stem := strings.Repeat("a", 31) + "." + strings.Repeat("b", 60)
	var keys []simulator.Key
	for _, name := range []string{stem + "1", stem + "2", strings.Repeat("c", 41)} {
		keys = append(keys, w.applyNamed(name, nightly+", immediate: true, drill: {}"))
	}
	w.MustSettle()
	assert.Len(t, w.backups(), 3)
	for _, key := range keys {
		w.RequireReady(key)
		assert.Equal(t, metav1.ConditionTrue, w.Condition(key, schedule.ConditionProven).Status)
	}
}

func TestWhatCannotWorkIsRefusedByName(t *testing.T) {
	w := newWorld(t, "", "volumesnapshots")
	for fields, cause := range map[string]string{
		`schedule: "0 0 30 2 *"`:                      "spec.schedule: Invalid value: \"0 0 30 2 *\": never fires",
		`schedule: ""`:                                "spec.schedule",
		nightly + `, timeZone: Berlin`:                "spec.timeZone",
		nightly + `, historyLimit: 0`:                 "spec.historyLimit",
		nightly + `, backupOwnerReference: me`:        "spec.backupOwnerReference",
		nightly + `, fullEvery: 2`:                    "spec.fullEvery: Invalid value: needs incremental",
		nightly + `, deletionPolicy: Delete`:          "spec.deletionPolicy",
		nightly + `, method: plugin`:                  "spec.pluginConfiguration.name",
		snapshots + `, incremental: true`:             "spec.incremental",
		nightly + `, drill: {schedule: "* *"}`:        "spec.drill.schedule",
		nightly + `, drill: {timeout: 1d}`:            "spec.drill.timeout",
		nightly + `, drill: {storage: {size: "0"}}`:   "spec.drill.storage.size",
		nightly + `, drill: {checks: [{name: a}]}`:    "spec.drill.checks[0].sql",
		nightly + `, drill: {checks: [{sql: TABLE}]}`: "spec.drill.checks[0].name",

		nightly + `, drill: {checks: [{name: a, sql: ` + strings.Repeat("x", 17_000) + `}]}`: "at most 16 KiB",
	} {
		w.apply(fields + ", immediate: true")
		assert.Contains(t, w.require(mc.ReasonInvalidSpec), cause)
	}
	assert.Empty(t, w.backups())

	w.apply(nightly)
	w.require("NoObjectStore")
	w.apply(snapshots)
	w.require("SnapshotsOff")
}

func TestAScheduleIsNotReadyOnceTheStoreHasLostItsLastBackup(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly)
	w.passNights(1)
	w.wait(2 * day / 3)
	hooktest.Edit(w.Harness, mc.Pods, namespace, "pg-1", func(pod *corev1.Pod) {
		report := contract.ReadReport(pod.Annotations)
		empty := contract.NewCatalog(nil, "000000010000000000000001", w.Now)
		report.Archive.Recoverable = &contract.Recoverable{Archive: "s3://backups/pg", Catalog: empty}
		pod.Annotations[contract.ReportAnnotation] = report.String()
	})
	w.MustSettle()
	assert.Contains(t, w.require("BackupLost"), "no longer has the whole backup")

	t.Log("Retention deletes a backup that has left its window, if there is a later one")
	w.Now = w.Now.Add(7 * day)
	w.apply(`schedule: "@yearly"`)
	w.require("BackupLost")
	hooktest.Edit(w.Harness, cluster.Type, namespace, "pg", func(c *v1alpha1.Cluster) {
		c.Spec.Backup.RetentionPolicy = "3d"
	})
	w.MustSettle()
	w.require(mc.ReasonAllReady)
}
