package schedule_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/schedule"
)

const drilled = nightly + ", drill: {}"

// drillJob returns the Job of the one drill that exists, or nil.
func (w *world) drillJob() *batchv1.Job {
	w.t.Helper()
	names := slices.DeleteFunc(w.names(mc.Jobs.Resource), func(name string) bool {
		return !strings.HasPrefix(name, "s-drill-")
	})
	if len(names) == 0 {
		return nil
	}
	require.Len(w.t, names, 1)
	return hooktest.Get(w.Harness, mc.Jobs, namespace, names[0])
}

// beginDrill passes a night whose drill gets its Job, and does not end.
func (w *world) beginDrill(dayOfMonth int) *batchv1.Job {
	w.t.Helper()
	w.drillsRun = false
	w.passNights(dayOfMonth)
	job := w.drillJob()
	require.NotNil(w.t, job)
	return job
}

func (w *world) failDrill(dayOfMonth int, message string) {
	w.t.Helper()
	w.setContainer(w.beginDrill(dayOfMonth).Name, cluster.DrillContainer, exited(1, message))
	w.drillsRun = true
}

func decodeEnv[T any](t *testing.T, job *batchv1.Job, name string) (value T) {
	t.Helper()
	for _, variable := range job.Spec.Template.Spec.Containers[0].Env {
		if variable.Name == name {
			require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(variable.Value, "$$", "$")), &value))
		}
	}
	return value
}

// scratchVolumes gives the size, the class and the snapshot of each. The Pod must have no other claim.
func scratchVolumes(t *testing.T, job *batchv1.Job) map[string]string {
	t.Helper()
	volumes := map[string]string{}
	for _, volume := range job.Spec.Template.Spec.Volumes {
		require.Nil(t, volume.PersistentVolumeClaim)
		if volume.Ephemeral == nil {
			continue
		}
		claim := volume.Ephemeral.VolumeClaimTemplate
		require.Empty(t, claim.Labels)
		volumes[volume.Name] = strings.Join([]string{
			claim.Spec.Resources.Requests.Storage().String(),
			ptr.Deref(claim.Spec.StorageClassName, ""),
			ptr.Deref(claim.Spec.DataSource, corev1.TypedLocalObjectReference{}).Name,
		}, "/")
	}
	return volumes
}

func TestADrillFollowsEveryBackupAndItsProofOutlastsTheStatus(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(drilled)
	job := w.beginDrill(1)
	w.require("WaitingForDrill")
	w.setContainer(job.Name, cluster.DrillContainer, exited(0, `{"restoreSeconds": 90, "checkedWith": "pg_amcheck"}`))
	w.require(mc.ReasonAllReady)
	assert.Nil(t, w.drillJob(), "the scratch volumes go with the Job")

	proof := w.status().LastProof
	id := hooktest.Get(w.Harness, backup.Type, namespace, night(1)).Status.BackupID
	assert.Equal(t, []string{night(1), id, "1m30s", "pg_amcheck"},
		[]string{proof.Backup, proof.BackupID, proof.RestoreDuration.Duration.String(), proof.CheckedWith})
	w.SetStatus(theSchedule, nil)
	assert.Empty(t, w.wait(time.Hour))
	assert.Equal(t, proof, w.status().LastProof)

	w.drillsRun = true
	w.passNights(2)
	assert.Equal(t, night(2), w.status().LastProof.Backup)
}

func TestNoDrillRestoresABackupFromBeforeAMajorUpgrade(t *testing.T) {
	t.Parallel()
	w := newWorld(t, archive)
	w.Pending["Job/pg-101-major-upgrade"] = true
	w.apply(nightly)
	w.passNights(1)
	hooktest.Edit(w.Harness, cluster.Type, namespace, "pg", func(c *v1alpha1.Cluster) {
		c.Spec.ImageName = "postgres:18"
	})
	w.wait(time.Minute)
	w.apply(drilled)
	assert.Nil(t, w.status().LastProof)

	job := w.beginDrill(2)
	assert.Equal(t, "postgres:18", job.Spec.Template.Spec.Containers[0].Image)
	assert.Equal(t, "pg.v18", decodeEnv[contract.Recovery](t, job, contract.EnvRecovery).Store.ServerName)
}

func TestDrillsCanHaveAScheduleOfTheirOwn(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly + `, drill: {schedule: "30 3 * * thu"}`)
	w.passNights(1, 2)
	w.require(mc.ReasonAllReady)
	assert.Nil(t, w.status().LastProof)
	assert.Equal(t, "2030-01-03T03:30:00Z", w.status().NextDrillTime.UTC().Format(time.RFC3339))

	w.Now = time.Date(2030, time.January, 3, 3, 30, 0, 0, time.UTC)
	w.MustSettle()
	proof := w.status().LastProof
	assert.Equal(t, night(3), proof.Backup, "a drill that is due waits a little for a run that is under way")
	w.passNights(4)
	assert.Equal(t, proof, w.status().LastProof)
}

func TestADrillsPodHasVolumesOfItsOwnAndIsNobodysInstance(t *testing.T) {
	w := newWorld(t, archive+moreVolumes+`, inheritedMetadata: {labels: {team: a}}`)
	w.apply(nightly + `, drill: {walStorage: {size: 512Mi, storageClass: cheap}, timeout: 1h,
		resources: {requests: {cpu: 100m}}, checks: [{name: a, sql: "DO $$ BEGIN END $$ -- $(POD_NAME)"}]}`)
	job := w.beginDrill(1)
	assert.Equal(t, map[string]string{"pgdata": "1Gi//", "pg-wal": "512Mi/cheap/", "tbs-cold": "3Gi/standard/"},
		scratchVolumes(t, job))

	template := job.Spec.Template
	assert.Equal(t, map[string]string{"team": "a", schedule.Type.ParentLabel(): "s"}, template.Labels)
	for _, name := range w.names(mc.Services.Resource) {
		selector := hooktest.Get(w.Harness, mc.Services, namespace, name).Spec.Selector
		assert.False(t, labels.SelectorFromSet(selector).Matches(labels.Set(template.Labels)), name)
	}
	assert.False(t, *template.Spec.AutomountServiceAccountToken)
	assert.Equal(t, "100m", template.Spec.Containers[0].Resources.Requests.Cpu().String())

	status := hooktest.Get(w.Harness, backup.Type, namespace, night(1)).Status
	toTheEnd := &v1alpha1.RecoveryTarget{}
	assert.Equal(t, contract.Recovery{Store: status.BarmanObjectStore, BackupID: status.BackupID, Target: toTheEnd},
		decodeEnv[contract.Recovery](t, job, contract.EnvRecovery))
	checks := []v1alpha1.DrillCheck{{Name: "a", SQL: "DO $$ BEGIN END $$ -- $(POD_NAME)"}}
	assert.Equal(t, contract.DrillPlan{Amcheck: true, TimeoutSeconds: 3600, Checks: checks},
		decodeEnv[contract.DrillPlan](t, job, contract.EnvDrill))
}

func TestADrillOfSnapshotsMakesItsVolumesFromThem(t *testing.T) {
	w := newWorld(t, archive+moreVolumes)
	w.apply(snapshots)
	w.passNights(1)
	hooktest.Edit(w.Harness, foreign.Snapshots, namespace, night(1), func(snapshot *foreign.VolumeSnapshot) {
		snapshot.Status.RestoreSize = "5Gi"
	})
	w.drillsRun = false
	w.apply(snapshots + ", drill: {}")
	assert.Equal(t, map[string]string{
		"pgdata":   "5Gi//" + night(1),
		"pg-wal":   "2Gi//" + night(1) + "-wal",
		"tbs-cold": "3Gi/standard/" + night(1) + "-tbs-cold",
	}, scratchVolumes(t, w.drillJob()))
	plan := decodeEnv[contract.DrillPlan](t, w.drillJob(), contract.EnvDrill)
	assert.True(t, plan.FromSnapshots)
	assert.Contains(t, string(plan.Label), "LABEL: "+night(1))
}

func TestAFailedDrillNamesItsCauseUntilAnotherPasses(t *testing.T) {
	for name, retry := range map[string]func(*world){
		"the Job is deleted": func(w *world) {
			w.remove(simulator.KeyFor(mc.Jobs.Resource, namespace, w.drillJob().Name))
		},
		"the drill is changed": func(w *world) { w.apply(nightly + ", historyLimit: 1, drill: {timeout: 2h}") },
		"another run ends":     func(w *world) { w.passNights(3) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, archive)
			w.apply(drilled + ", historyLimit: 1")
			w.passNights(1)
			w.failDrill(2, `DataCorrupt: pg_amcheck reports: btree index "app.public.i"`)
			assert.Empty(t, w.wait(2*time.Hour))
			assert.Contains(t, w.require("DataCorrupt"),
				"The Backup "+night(2)+` has failed its drill: pg_amcheck reports: btree index "app.public.i"`)
			assert.Equal(t, "DataCorrupt", w.Condition(theSchedule, api.ConditionStalled).Reason)
			assert.Equal(t, night(1), w.status().LastProof.Backup)
			assert.Equal(t, []string{night(1), night(2)}, w.backups(), "the proven one may be the last good one")

			retry(w)
			w.require(mc.ReasonAllReady)
			assert.Equal(t, []string{w.status().LastProof.Backup}, w.backups())
		})
	}
}

func TestATroubleOutsideTheDataIsNotCalledCorruptionAndIsTriedAgain(t *testing.T) {
	for message, reason := range map[string]string{
		"StoreUnavailable: s3://backups/pg has not answered within 1m0s": "StoreUnavailable",
		"panic: something else": "DrillInterrupted",
	} {
		w := newWorld(t, archive)
		w.apply(drilled)
		w.failDrill(1, message)
		assert.Contains(t, w.require(reason), "says nothing about its data")
		assert.Empty(t, w.wait(50*time.Minute))
		w.wait(10 * time.Minute)
		w.require(mc.ReasonAllReady)
	}
}

func TestADrillWhosePodCannotStartHasALimit(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(drilled)
	w.passNights(1)
	job := w.beginDrill(2)
	pod := w.JobPod(w.Get(simulator.KeyFor(mc.Jobs.Resource, namespace, job.Name)))
	hooktest.Edit(w.Harness, mc.Pods, namespace, pod.GetName(), func(pod *corev1.Pod) {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
			Reason: corev1.PodReasonUnschedulable, Message: "no storage",
		}}
	})
	w.wait(2 * time.Minute)
	w.require("PodUnschedulable")
	w.wait(30 * time.Minute)
	assert.Contains(t, w.require("DrillCannotStart"), "has not started within 30m0s: it fits no node (no storage)")
	assert.Nil(t, w.drillJob())

	w.drillsRun = true
	w.wait(time.Hour)
	w.require(mc.ReasonAllReady)
}

func TestADrillThatHangsHoldsUpNoRunAndKeepsItsBackup(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(drilled + ", historyLimit: 1")
	job := w.beginDrill(1)
	assert.EqualValues(t, 12*3600+35*60, *job.Spec.ActiveDeadlineSeconds)
	w.setContainer(job.Name, cluster.DrillContainer, running)
	w.passNights(2, 3)
	assert.Equal(t, []string{night(1), night(3)}, w.backups())
	assert.Equal(t, job.UID, w.drillJob().UID)

	hooktest.Edit(w.Harness, mc.Jobs, namespace, job.Name, func(job *batchv1.Job) {
		job.Status.Conditions = []batchv1.JobCondition{
			{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: batchv1.JobReasonDeadlineExceeded},
		}
	})
	w.MustSettle()
	w.require("DrillTimedOut")
	assert.Equal(t, night(3), w.drillJob().Annotations[schedule.DrillAnnotation])

	w.apply(nightly)
	w.require(mc.ReasonAllReady)
	assert.Nil(t, w.drillJob())
}

func TestADrillWaitsAMinuteForThePodOfAJobThatHasEnded(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(drilled)
	completeJob := func(dayOfMonth int) {
		hooktest.Edit(w.Harness, mc.Jobs, namespace, w.beginDrill(dayOfMonth).Name, func(job *batchv1.Job) {
			job.Status.Succeeded = 1
			job.Status.Conditions = []batchv1.JobCondition{
				{Type: batchv1.JobComplete, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(w.Now)},
			}
		})
		w.MustSettle()
	}
	completeJob(1)
	w.drillsRun = true
	w.MustSettle()
	w.require(mc.ReasonAllReady)

	completeJob(2)
	w.wait(time.Minute)
	assert.Contains(t, w.require("DrillInterrupted"), "its Pod is gone")
}

func TestAScratchVolumeThatTheClusterLacksIsRefusedByName(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly + ", immediate: true, drill: {tablespaceStorage: {warm: {size: 1Gi}}}")
	assert.Contains(t, w.require("DrillCannotStart"), `spec.drill.tablespaceStorage names "warm"`)
	w.apply(drilled)
	w.require(mc.ReasonAllReady)
}

func TestADrillEndsWhenItsPodsNodeIsLost(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(drilled)
	w.passNights(1)
	job := w.beginDrill(2)
	w.setContainer(job.Name, cluster.DrillContainer, running)
	w.Actors = nil
	pod := w.JobPod(w.Get(simulator.KeyFor(mc.Jobs.Resource, namespace, job.Name)))
	hooktest.Edit(w.Harness, mc.Pods, namespace, pod.GetName(), func(pod *corev1.Pod) {
		pod.Finalizers = []string{batchv1.JobTrackingFinalizer}
		pod.DeletionTimestamp = &metav1.Time{Time: w.Now}
	})
	w.wait(time.Minute)
	assert.Contains(t, w.require("DrillInterrupted"), "its node")
}

func TestNoBackupBuildsOnOneThatCannotBeRestored(t *testing.T) {
	w := newWorld(t, archive+`, postgresql: {parameters: {summarize_wal: "on"}}`)
	w.apply(drilled + ", incremental: true")
	w.failDrill(1, "RestoreFailed: the object base/a/data.tar is damaged")
	w.passNights(2, 3)
	assert.False(t, hooktest.Get(w.Harness, backup.Type, namespace, night(2)).Spec.Incremental)
	assert.True(t, hooktest.Get(w.Harness, backup.Type, namespace, night(3)).Spec.Incremental)
}

func TestADrillGetsTheSizeThatAVolumeHasGrownTo(t *testing.T) {
	w := newWorld(t, archive)
	hooktest.Edit(w.Harness, cluster.Type, namespace, "pg", func(c *v1alpha1.Cluster) {
		c.Spec.Storage.AutoGrow = &v1alpha1.AutoGrow{MaxSize: resource.MustParse("20Gi")}
	})
	hooktest.Edit(w.Harness, mc.Claims, namespace, "pg-1", func(claim *corev1.PersistentVolumeClaim) {
		claim.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("7Gi")
	})
	w.apply(drilled)
	assert.Equal(t, map[string]string{"pgdata": "7Gi//"}, scratchVolumes(t, w.beginDrill(1)))
}
