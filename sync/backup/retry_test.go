package backup_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cluster"
)

var running = corev1.ContainerStatus{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}

// startedWorld has a Backup whose Job exists, and does nothing by itself.
func startedWorld(t *testing.T, clusterFields string) *world {
	t.Helper()
	w := newWorld(t, archive+clusterFields)
	w.jobRuns = false
	w.take(v1alpha1.MethodObjectStore)
	return w
}

func (w *world) editCluster(change func(*v1alpha1.Cluster)) {
	hooktest.Edit(w.Harness, cluster.Type, namespace, "pg", change)
}

func (w *world) switchOverToSecond() {
	request := map[string]string{v1alpha1.SwitchoverAnnotation: "pg-2"}
	w.editCluster(func(c *v1alpha1.Cluster) { c.Annotations = request })
}

func (w *world) job() *batchv1.Job { return hooktest.Get(w.Harness, mc.Jobs, namespace, child) }

func TestAPassingFaultIsRetriedAfterAPause(t *testing.T) {
	w := startedWorld(t, "")
	w.setContainer(corev1.PodFailed, ended(1, "connecting to pg-1: too many clients already"))
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "Retrying"),
		"Attempt 1 of 8 failed: connecting to pg-1: too many clients")
	assert.Nil(t, w.job())

	w.wait(10 * time.Second)
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "Running"), "too many clients")
	w.jobRuns = true
	w.MustSettle()
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	assert.Len(t, w.List(mc.ConfigMaps.Resource), 2, "the Cluster's own, and the record")
}

func TestTheAttemptsAreBoundedAndCountedWithoutTheStatus(t *testing.T) {
	w := startedWorld(t, "")
	for attempt := 1; attempt <= backup.MaxAttempts; attempt++ {
		w.setContainer(corev1.PodFailed, ended(1, fmt.Sprint("fault ", attempt)))
		w.MustSettle()
		w.SetStatus(theBackup, nil)
		w.wait(5 * time.Minute)
	}
	assert.Contains(t, w.require(v1alpha1.BackupFailed, "JobFailed"), "failed: fault 8.")

	w.jobRuns = true
	w.remove(theJob)
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
}

func TestAnEarlierStatehooksFailedBackupStaysFailed(t *testing.T) {
	w := startedWorld(t, "")
	hooktest.Edit(w.Harness, mc.Jobs, namespace, child, func(job *batchv1.Job) {
		delete(job.Annotations, "statehook.dev/attempt")
	})
	w.setContainer(corev1.PodFailed, ended(1, `{"level":"ERROR","msg":"connection refused"}`))
	w.wait(time.Hour)
	assert.Contains(t, w.require(v1alpha1.BackupFailed, "JobFailed"), "failed: connection refused.")
}

func TestAnotherPrimaryGetsAnotherPlan(t *testing.T) {
	w := startedWorld(t, ", instances: 2")
	w.setContainer(corev1.PodRunning, running)
	w.switchOverToSecond()
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "Retrying"), "the primary is now pg-2")
	w.wait(10 * time.Second)
	assert.Equal(t, "pg-1", w.plan().Instance)
	assert.Equal(t, w.address("pg-2"), w.plan().PrimaryAddress)
}

func TestAJobThatCannotStartIsNamed(t *testing.T) {
	w := startedWorld(t, "")
	w.wait(time.Minute)
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "PodRefused"), "describe job/"+child)

	hooktest.Edit(w.Harness, mc.Pods, namespace, w.JobPod(w.Get(theJob)).GetName(), func(pod *corev1.Pod) {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
			Reason: corev1.PodReasonUnschedulable, Message: "Insufficient memory",
		}}
	})
	w.wait(time.Minute)
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "PodUnschedulable"), "Insufficient memory")
}

func TestABackupRunsTheClustersImageAlsoWhileItsSpecIsInvalid(t *testing.T) {
	w := newWorld(t, archive)
	w.editCluster(func(c *v1alpha1.Cluster) { c.Spec.ImageName, c.Spec.Instances = "", new(int32(0)) })
	w.jobRuns = false
	w.take(v1alpha1.MethodObjectStore)
	assert.Equal(t, "postgres:17", w.job().Spec.Template.Spec.Containers[0].Image)
}

func TestAnEndedBackupIsNotSyncedAtItsClustersEvents(t *testing.T) {
	for phase, end := range map[string]corev1.ContainerStatus{
		v1alpha1.BackupCompleted: ended(0, `{"stoppedAt": "2030-01-01T01:00:00Z"}`),
		v1alpha1.BackupFailed:    ended(3, "wrong key"),
	} {
		w := startedWorld(t, ", instances: 2")
		w.setContainer(corev1.PodRunning, end)
		w.MustSettle()
		require.Equal(t, phase, w.status().Phase)

		calls := map[string]int{}
		w.OnCall = func(call simulator.Call) { calls[call.Parent.String()]++ }
		w.switchOverToSecond()
		w.ApplyYAML(`
apiVersion: statehook.dev/v1alpha1
kind: Backup
metadata: {name: next}
spec: {cluster: {name: pg}}`)
		for range 15 {
			_, err := w.SyncNews(t.Context())
			require.NoError(t, err)
			for _, act := range w.Actors {
				act(w.World)
			}
		}
		assert.Equal(t, "pg-2", hooktest.Get(w.Harness, cluster.Type, namespace, "pg").Status.CurrentPrimary)
		assert.Positive(t, calls["Backup/next"])
		assert.Zero(t, calls["Backup/b"], phase)
	}
}

func TestTheClusterNeitherAdoptsARequestNorRetainsItsAnswer(t *testing.T) {
	w := newWorld(t, "")
	w.take(v1alpha1.MethodObjectStore)
	w.require(v1alpha1.BackupPending, "NoObjectStore")
	answer := simulator.KeyFor(mc.ConfigMaps.Resource, namespace, "pg-backup-source")
	require.NotNil(t, w.Get(answer))
	w.remove(simulator.KeyFor(cluster.Type.Resource, namespace, "pg"))
	assert.Nil(t, w.Get(answer))

	w = newWorld(t, "")
	w.take(v1alpha1.MethodObjectStore)
	w.Delete(theBackup, metav1.DeletePropagationOrphan)
	events := slices.DeleteFunc(w.MustSettle(), func(event string) bool { return event == "finalize Backup/b" })
	assert.Equal(t, []string{"delete ConfigMap/pg-backup-source"}, events)
}

func TestARunningBackupNamesTheArchiveThatItWaitsFor(t *testing.T) {
	w := startedWorld(t, "")
	w.setContainer(corev1.PodRunning, running)
	reportArchive := func(archive contract.ArchiveReport) {
		hooktest.Edit(w.Harness, mc.Pods, namespace, "pg-1", func(pod *corev1.Pod) {
			report := contract.ReadReport(pod.Annotations)
			report.Archive = &archive
			pod.Annotations[contract.ReportAnnotation] = report.String()
		})
		w.MustSettle()
	}
	reportArchive(contract.ArchiveReport{Checked: true, Failure: "the store has not answered"})
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "WaitingForArchive"), "the store has not answered")

	hole := &contract.ArchiveHole{First: "03", Last: "03", BackupBefore: true}
	reportArchive(contract.ArchiveReport{Checked: true, Hole: hole})
	w.require(v1alpha1.BackupRunning, "Running")
}

func TestAnAttemptEndsWhenItsPodsNodeIsLost(t *testing.T) {
	w := startedWorld(t, "")
	w.setContainer(corev1.PodRunning, running)
	w.Actors = nil
	hooktest.Edit(w.Harness, mc.Pods, namespace, w.JobPod(w.Get(theJob)).GetName(), func(pod *corev1.Pod) {
		pod.Finalizers = []string{batchv1.JobTrackingFinalizer}
		pod.DeletionTimestamp = &metav1.Time{Time: w.Now}
	})
	w.MustSettle()
	w.require(v1alpha1.BackupRunning, "Running")
	w.wait(time.Minute)
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "Retrying"), "its node")
}

func TestTheLastAttemptIsLeftToEndByItself(t *testing.T) {
	w := startedWorld(t, ", instances: 2")
	for range backup.MaxAttempts - 1 {
		w.setContainer(corev1.PodFailed, ended(1, "fault"))
		w.MustSettle()
		w.wait(5 * time.Minute)
	}
	w.setContainer(corev1.PodRunning, running)
	w.switchOverToSecond()
	w.MustSettle()
	w.require(v1alpha1.BackupRunning, "Running")
	w.setContainer(corev1.PodFailed, ended(1, "the connection to the server broke"))
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupFailed, "JobFailed"), "the connection to the server broke")
}
