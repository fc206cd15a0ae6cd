package backup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

func snapshotSettings(fields string) string { return ", backup: {volumeSnapshot: {" + fields + "}}" }

func TestSnapshotsGoWithTheirOwnerAndNoEarlier(t *testing.T) {
	type step func(*world)
	deleting := func(key simulator.Key, how metav1.DeletionPropagation) step {
		return func(w *world) { w.Delete(key, how) }
	}
	policy := func(policy api.DeletionPolicy) step {
		return func(w *world) { w.apply(v1alpha1.MethodSnapshot, policy) }
	}
	const background, foreground = metav1.DeletePropagationBackground, metav1.DeletePropagationForeground
	noBackup, noCluster := deleting(theBackup, background), deleting(theCluster, background)
	orphan := deleting(theCluster, metav1.DeletePropagationOrphan)
	catalog := simulator.KeyFor(mc.ConfigMaps.Resource, namespace, cluster.BackupCatalogName("pg"))
	noCatalog, noBackupFirst := deleting(catalog, background), deleting(theBackup, foreground)

	for name, test := range map[string]struct {
		owner string
		// The snapshot outlives each of the steps, and goes with last.
		steps []step
		last  step
	}{
		"none":                       {owner: "none", steps: []step{noCluster, noBackup}},
		"backup":                     {owner: "backup", steps: []step{noCluster}, last: noBackup},
		"cluster, before its Backup": {owner: "cluster", steps: []step{noCatalog}, last: noCluster},
		"cluster, in the foreground": {owner: "cluster", last: deleting(theCluster, foreground)},
		"cluster, after its Backup":  {owner: "cluster", steps: []step{noBackupFirst}, last: noCluster},
		"cluster, orphaned":          {owner: "cluster", steps: []step{orphan, noCatalog, noBackup}},
		"cluster, with Delete":       {owner: "cluster", steps: []step{policy(api.Delete), noCatalog}, last: noBackup},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, snapshotSettings("snapshotOwnerReference: "+test.owner))
			w.take(v1alpha1.MethodSnapshot)
			w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
			for i, step := range test.steps {
				step(w)
				w.MustSettle()
				require.Equal(t, []string{"b"}, w.snapshotNames(), "after step %d", i)
			}
			if test.last != nil {
				w.mayReleaseSnapshots()
				test.last(w)
				w.MustSettle()
				assert.Empty(t, w.snapshotNames())
			}
		})
	}
}

func TestTheBackupsSettingsOverrideTheClusters(t *testing.T) {
	w := newWorld(t, snapshotSettings(`labels: {team: a}, annotations: {note: b},
		onlineConfiguration: {waitForArchive: false, immediateCheckpoint: false}`))
	w.start(", method: volumeSnapshot, onlineConfiguration: {immediateCheckpoint: true}")
	assert.True(t, w.plan().SnapshotOptions.SkipArchiveWait)
	assert.False(t, w.plan().SnapshotOptions.SpreadCheckpoint)

	w.jobRuns = true
	w.MustSettle()
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	assert.Equal(t, "a", w.snapshot("b").Labels["team"])
	assert.Equal(t, "b", w.snapshot("b").Annotations["note"])
}

func TestOnlineSnapshotsOfAReplicaAreRefusedByName(t *testing.T) {
	w := newWorld(t, ", instances: 2")
	w.start(", method: volumeSnapshot, target: prefer-standby")
	assert.Contains(t, w.require(v1alpha1.BackupPending, "TargetUnavailable"), "spec.target")
}
