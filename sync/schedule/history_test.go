package schedule_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cluster"
)

func TestFailedBackupsLeaveTheHistoryFirstAndTheLastGoodOneNever(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly + ", historyLimit: 3")
	w.passNights(1, 2, 3, 4)
	assert.Equal(t, []string{night(2), night(3), night(4)}, w.backups())

	w.failNight(5)
	w.failNight(6)
	assert.Equal(t, []string{night(3), night(4), night(6)}, w.backups())
	w.apply(nightly + ", historyLimit: 1")
	assert.Equal(t, []string{night(4), night(6)}, w.backups())
	w.passNights(7)
	assert.Equal(t, []string{night(7)}, w.backups())
}

func TestSnapshotsGoOnlyIfTheScheduleAndTheirBackupSayDelete(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(snapshots + ", historyLimit: 1")
	w.passNights(1)
	w.apply(snapshots + ", historyLimit: 1, deletionPolicy: Delete")
	w.passNights(2, 3)
	assert.Equal(t, []string{night(1), night(3)}, w.snapshots())

	hooktest.Edit(w.Harness, backup.Type, namespace, night(3), func(b *v1alpha1.Backup) {
		b.Spec.DeletionPolicy = api.Retain
	})
	w.passNights(4)
	w.apply(snapshots + ", historyLimit: 1")
	w.passNights(5)
	assert.Equal(t, []string{night(1), night(3), night(4), night(5)}, w.snapshots())
	assert.Equal(t, []string{night(5)}, w.backups())
}

func TestABackupThatAClusterNamesStays(t *testing.T) {
	for name, fields := range map[string]string{
		"pg":   archive + `, restore: {backup: {name: ` + night(1) + `}}`,
		"copy": `, bootstrap: {recovery: {backup: {name: ` + night(1) + `}}}`,
		"fork": `, bootstrap: {recovery: {volumeSnapshots: {storage: {name: ` + night(1) + `,
			kind: VolumeSnapshot, apiGroup: snapshot.storage.k8s.io}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, archive)
			w.apply(snapshots + ", historyLimit: 2, deletionPolicy: Delete")
			w.passNights(1)
			w.MayReleaseAll = true
			w.applyCluster(name, fields)
			w.MustSettle()
			w.passNights(2, 3, 4)
			assert.Equal(t, []string{night(1), night(3), night(4)}, w.snapshots())

			w.remove(simulator.KeyFor(cluster.Type.Resource, namespace, name))
			assert.Equal(t, []string{night(3), night(4)}, w.snapshots())
		})
	}
}

func TestAPrunedBackupIsNoFailedRun(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly + ", historyLimit: 2")
	w.passNights(1, 2)
	hooktest.Edit(w.Harness, backup.Type, namespace, night(2), func(b *v1alpha1.Backup) {
		b.Status.Phase = v1alpha1.BackupPruned
	})
	require.NoError(t, w.Sync(t.Context(), theSchedule))
	w.require("BackupLost")

	w.applyNamed("s", nightly+", historyLimit: 1")
	require.NoError(t, w.Sync(t.Context(), theSchedule))
	assert.Nil(t, w.Get(backupKey(night(1))).GetDeletionTimestamp(), "it is the last one that can be restored")
}

func TestDeletingTheScheduleDestroysNoBackup(t *testing.T) {
	cascades := []metav1.DeletionPropagation{
		metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan,
	}
	for _, owner := range []string{"none", "self", "cluster"} {
		for _, cascade := range cascades {
			t.Run(fmt.Sprint(owner, "/", cascade), func(t *testing.T) {
				w := newWorld(t, archive)
				w.apply(nightly + ", backupOwnerReference: " + owner)
				w.passNights(1)
				w.apply(snapshots + ", deletionPolicy: Delete, backupOwnerReference: " + owner)
				w.passNights(2)
				w.Delete(theSchedule, cascade)
				w.remove(theCluster)

				assert.Nil(t, w.Get(theSchedule))
				assert.Equal(t, []string{night(2)}, w.snapshots())
				kept := []string{night(1), night(2)}
				if owner == "self" && cascade != metav1.DeletePropagationOrphan {
					kept = kept[1:]
				}
				assert.Equal(t, kept, w.backups())
			})
		}
	}
}

func TestADeletionFollowsTheLastBackupOwnerReference(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly + ", backupOwnerReference: self")
	w.passNights(1)
	w.applyNamed("s", nightly)
	w.remove(theSchedule)
	assert.Equal(t, []string{night(1)}, w.backups())
}

func TestANewScheduleOfTheSameNameGoesOnBesideTheOldBackups(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly)
	w.backupsRun = false
	w.passNights(1)
	w.remove(theSchedule)
	w.apply(nightly + ", historyLimit: 1")
	w.passNights(2)
	assert.Equal(t, []string{night(1)}, w.backups(), "the earlier schedule's run has not finished")

	w.backupsRun = true
	w.passNights(2, 3)
	w.require(mc.ReasonAllReady)
	assert.Equal(t, []string{night(1), night(3)}, w.backups())
	assert.Contains(t, w.Condition(theSchedule, mc.ConditionChildrenOwned).Message,
		"label backup.statehook.dev/"+night(1)+" controller-uid=")

	w.Delete(theSchedule, metav1.DeletePropagationOrphan)
	w.MustSettle()
	w.apply(nightly)
	assert.Contains(t, w.require(mc.ReasonUnclaimedChildren), "configmap/s-schedule")
}

func TestANamespaceWithAScheduleCanBeDeletedAndAppliedAgain(t *testing.T) {
	w := newWorld(t, archive)
	w.apply(nightly + ", immediate: true, drill: {}")
	w.remove(simulator.KeyFor(mc.Namespaces.Resource, "", namespace))
	require.Empty(t, w.Parents())

	w.applyCluster("pg", archive)
	w.apply(nightly + ", immediate: true, drill: {}")
	w.require(mc.ReasonAllReady)
	assert.Equal(t, []string{w.status().LastProof.Backup}, w.backups())
}
