package backup_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/backup"
)

const cold = ", method: volumeSnapshot, online: false"

func (w *world) clusterPlan() (plan contract.Plan) {
	config := hooktest.Get(w.Harness, mc.ConfigMaps, namespace, "pg-config")
	require.NoError(w.t, json.Unmarshal([]byte(config.Data[contract.PlanFile]), &plan))
	return plan
}

// stoppedWorld has an instance stopped, and storage that does not take its snapshots.
func stoppedWorld(t *testing.T, clusterFields, fields string) *world {
	t.Helper()
	w := newWorld(t, clusterFields)
	w.storageUp = false
	w.start(cold + fields)
	require.Zero(t, w.clusterPlan().Stopped, "nothing is stopped before the Job runs")
	w.jobRuns = true
	w.MustSettle()
	w.require(v1alpha1.BackupRunning, "TakingSnapshots")
	return w
}

func TestAnInstanceIsStoppedOnlyUntilItsSnapshotsAreCut(t *testing.T) {
	w := stoppedWorld(t, moreVolumes+", instances: 2", "")
	assert.Equal(t, "pg-2", w.clusterPlan().Stopped.Instance)
	assert.Equal(t, "pg-2-wal", w.snapshot("b-wal").Spec.Source.Claim)
	ready := w.Condition(theCluster, api.ConditionReady)
	assert.Equal(t, "StoppedForSnapshots", ready.Reason)
	assert.NotContains(t, ready.Message, "Commits wait")

	w.switchOverToSecond()
	w.MustSettle()
	assert.Zero(t, w.clusterPlan().Switchover)

	editSnapshots := func(change func(*foreign.VolumeSnapshot)) {
		for _, name := range snapshots {
			hooktest.Edit(w.Harness, foreign.Snapshots, namespace, name, change)
		}
		w.MustSettle()
	}
	editSnapshots(func(s *foreign.VolumeSnapshot) { s.Status.CreationTime = &metav1.Time{Time: w.Now} })
	w.require(v1alpha1.BackupRunning, "WaitingForSnapshots")
	assert.Zero(t, w.clusterPlan().Stopped)
	w.RequireReady(theCluster)

	editSnapshots(func(s *foreign.VolumeSnapshot) { s.Status.ReadyToUse = true })
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	assert.NotContains(t, w.snapshot("b").Annotations, contract.BackupLabelAnnotation)
	_, namesItsWAL := contract.ReadSnapshotWAL(w.snapshot("b").Annotations)
	assert.True(t, namesItsWAL)
}

func TestThePrimaryIsStoppedOnlyIfAskedForOrAlone(t *testing.T) {
	assert.Equal(t, "pg-1", stoppedWorld(t, "", "").clusterPlan().Stopped.Instance)
	assert.Equal(t, "pg-1", stoppedWorld(t, ", instances: 2", ", target: primary").clusterPlan().Stopped.Instance)

	w := newWorld(t, ", instances: 2")
	w.Actors = nil
	w.report("pg-1", func(r *contract.Report) { r.Roster = nil })
	w.start(cold)
	w.require(v1alpha1.BackupPending, "WaitingForInstances")
	w.report("pg-1", func(r *contract.Report) { r.Capabilities = nil })
	w.require(v1alpha1.BackupPending, "ManagerTooOld")
}

func TestCommitsThatWaitForAStoppedReplicaAreNamed(t *testing.T) {
	w := stoppedWorld(t, ", instances: 2, postgresql: {synchronous: {number: 1}}", "")
	assert.Contains(t, w.Condition(theCluster, api.ConditionReady).Message, "Commits wait")
	assert.Contains(t, w.Condition(theBackup, api.ConditionReady).Message, "synchronous commits wait")
}

func TestAStopEndsWhateverBecomesOfItsBackup(t *testing.T) {
	for name, test := range map[string]struct {
		happen func(*world)
		cause  string
	}{
		"it is deleted": {happen: func(w *world) { w.remove(theBackup) }},
		"it is deleted under an invalid spec": {happen: func(w *world) {
			w.editCluster(func(c *v1alpha1.Cluster) { c.Spec.Instances = new(int32(0)) })
			w.MustSettle()
			require.NotZero(w.t, w.clusterPlan().Stopped)
			w.MayRelease = []string{"ConfigMap/pg-backup-source"}
			w.remove(theBackup)
		}},
		"its Pod is killed": {
			happen: func(w *world) { w.setContainer(corev1.PodFailed, ended(137, "killed")) },
			cause:  "killed",
		},
		"the time runs out": {
			happen: func(w *world) { w.Now = w.Now.Add(contract.StopLimit + time.Second) },
			cause:  "may not have stayed stopped",
		},
		"the instance has run meanwhile": {
			happen: func(w *world) {
				w.Actors = nil
				w.report("pg-2", func(r *contract.Report) { r.Stopped.WAL.End++ })
			},
			cause: "may not have stayed stopped",
		},
		"the primary is lost": {
			happen: func(w *world) {
				w.Actors = nil
				hooktest.Edit(w.Harness, mc.Pods, namespace, "pg-1", func(pod *corev1.Pod) {
					pod.Status.Conditions = nil
				})
			},
			cause: "has no primary, and may need pg-2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := stoppedWorld(t, ", instances: 2", "")
			w.jobRuns = false
			test.happen(w)
			w.MustSettle()
			assert.Zero(t, w.clusterPlan().Stopped)
			if test.cause != "" {
				assert.Contains(t, w.Condition(theBackup, api.ConditionReady).Message, test.cause)
			}
		})
	}
}

func TestTheLastAttemptAtAStopFailsOnceAndForAll(t *testing.T) {
	w := newWorld(t, ", instances: 2")
	w.storageUp = false
	w.start(cold)
	for range backup.MaxAttempts - 1 {
		w.setContainer(corev1.PodFailed, ended(1, "fault"))
		w.MustSettle()
		w.wait(5 * time.Minute)
	}
	w.Actors = nil
	w.setContainer(corev1.PodRunning, corev1.ContainerStatus{State: corev1.ContainerState{
		Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(w.Now)},
	}})
	w.MustSettle()
	require.NotZero(t, w.clusterPlan().Stopped)
	hooktest.Edit(w.Harness, mc.Pods, namespace, "pg-1", func(pod *corev1.Pod) { pod.Status.Conditions = nil })
	w.MustSettle()
	assert.Zero(t, w.clusterPlan().Stopped)
}
