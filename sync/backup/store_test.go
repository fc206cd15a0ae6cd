package backup_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	segmentSize wal.SegmentSize = 16 << 20
	// snapshotStart is the number of the segment in which the snapshots of [snapshotWorld] begin and end.
	snapshotStart = 5
)

var (
	theCluster    = simulator.KeyFor(cluster.Type.Resource, namespace, "pg")
	firstTimeline = wal.History{SegmentSize: segmentSize, Timeline: 1}
)

func segment(number uint64) string { return firstTimeline.Segment(number) }

// at is that many seconds after the world began.
func at(seconds float64) time.Time {
	return hooktest.Start.Add(time.Duration(seconds * float64(time.Second)))
}

// storeHas makes pg-1 report a check of the store that has begun just now.
func (w *world) storeHas(stored contract.Recoverable, firstWAL uint64, ids ...string) {
	stored.Archive = "s3://backups/pg"
	stored.Catalog = contract.NewCatalog(ids, segment(firstWAL), w.Now)
	w.report("pg-1", func(r *contract.Report) { r.Archive.Recoverable = &stored })
}

// recoverableRange has the first point, the last point and the last backup, as seconds for [at]. 0 means none.
func (w *world) recoverableRange() (points [3]float64) {
	status := hooktest.Get(w.Harness, cluster.Type, namespace, "pg").Status
	for i, point := range []*metav1.Time{
		status.FirstRecoverabilityPoint, status.LastRecoverabilityPoint, status.LastSuccessfulBackup,
	} {
		if point != nil {
			points[i] = point.Sub(hooktest.Start).Seconds()
		}
	}
	return points
}

// finishSnapshots ends the Job of a Backup whose snapshots have been asked for.
func (w *world) finishSnapshots() {
	uids := map[string]string{}
	for _, name := range w.snapshotNames() {
		uids[name] = string(w.snapshot(name).UID)
	}
	result, err := json.Marshal(contract.BackupResult{
		StoppedAt: at(100),
		Cut:       contract.SnapshotDigest(uids),
		Label:     fmt.Appendf(nil, "START WAL LOCATION: 0/5000028 (file %s)\n", segment(snapshotStart)),
		EndLSN:    segmentSize.Start(snapshotStart) + 0x100,
	})
	require.NoError(w.t, err)
	w.setContainer(corev1.PodSucceeded, ended(0, string(result)))
	w.MustSettle()
}

func (w *world) beginSnapshots() {
	w.start(", method: volumeSnapshot")
	w.setContainer(corev1.PodRunning, corev1.ContainerStatus{Ready: true})
	w.MustSettle()
}

func snapshotWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, moreVolumes+archive)
	w.beginSnapshots()
	w.finishSnapshots()
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	return w
}

// keptWAL is what another Backup that starts now is told to spare.
func (w *world) keptWAL(method string) string {
	w.jobRuns = false
	w.Pending["Job/other-backup"] = true
	key := w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Backup, metadata: {name: other},
		spec: {cluster: {name: pg}, method: ` + method + `}}`)[0]
	w.MustSettle()
	defer w.remove(key)
	return w.planOf("other-backup").KeepWALFrom
}

func TestTheRangeIsRoundedInwardsAndShownOnlyWhileItIsChecked(t *testing.T) {
	w := newWorld(t, archive)
	w.Actors = nil
	assert.Zero(t, w.recoverableRange())

	stored := contract.Recoverable{FirstBackup: at(10.2), LastBackup: at(20.2), Until: at(10)}
	w.storeHas(stored, 1)
	assert.Equal(t, [3]float64{11, 0, 21}, w.recoverableRange(), "nothing after the backup is archived")
	stored.LastCommit, stored.Until = at(25.9), at(30.9)
	w.storeHas(stored, 1)
	assert.Equal(t, [3]float64{11, 30, 21}, w.recoverableRange())
	assert.Empty(t, w.MustSettle())

	healthy := hooktest.Get(w.Harness, mc.Pods, namespace, "pg-1").Annotations
	for name, spoil := range map[string]func(*contract.Report){
		"an outage":      func(r *contract.Report) { r.Archive.Failure = "403" },
		"another folder": func(r *contract.Report) { r.Archive.Recoverable.Archive = "s3://backups/old" },
		"an old manager": func(r *contract.Report) { r.Capabilities = nil },
	} {
		w.report("pg-1", func(r *contract.Report) {
			*r = contract.ReadReport(healthy)
			spoil(r)
		})
		assert.Zero(t, w.recoverableRange(), name)
	}
}

func TestSnapshotsCountWhileTheyAndTheirWALAreThere(t *testing.T) {
	w := snapshotWorld(t)
	forkedAt := func(lsn uint64) wal.History {
		return wal.History{SegmentSize: segmentSize, Timeline: 2, Ancestors: []wal.Ancestor{{Timeline: 1, End: lsn}}}
	}
	counts := [3]float64{100, 200, 100}
	for _, test := range []struct {
		name       string
		history    wal.History
		first, end uint64
		want       [3]float64
	}{
		{name: "its end is not archived", history: firstTimeline, first: 1, end: 5},
		{name: "a hole follows", history: firstTimeline, first: 7, end: 9},
		{name: "its timeline was left before its end", history: forkedAt(0x5000080), first: 1, end: 9},
		{name: "its timeline was left later", history: forkedAt(0x6000080), first: 1, end: 9, want: counts},
		{name: "all is archived", history: firstTimeline, first: 5, end: 6, want: counts},
	} {
		unbroken := contract.NewUnbrokenWAL(test.history, test.first, test.end)
		w.storeHas(contract.Recoverable{WAL: unbroken, LastCommit: at(200), Until: at(300)}, 1)
		assert.Equal(t, test.want, w.recoverableRange(), test.name)
		w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	}
	w.remove(simulator.KeyFor(foreign.Snapshots.Resource, namespace, "b-wal"))
	assert.Zero(t, w.recoverableRange())
}

func TestRetentionSparesTheWALOfSnapshotsFromTheirFirstMomentOn(t *testing.T) {
	w := newWorld(t, archive)
	w.editCluster(func(c *v1alpha1.Cluster) { c.Spec.Backup.RetentionPolicy = "1d" })
	requireKept := func(want string) {
		t.Helper()
		for _, method := range methods {
			require.Equal(t, want, w.keptWAL(method), method)
		}
	}
	requireKept("")

	w.storageUp = false
	w.beginSnapshots()
	requireKept(segment(0))
	w.finishSnapshots()
	w.require(v1alpha1.BackupRunning, "WaitingForSnapshots")
	requireKept(segment(0))

	w.storageUp = true
	w.wait(30 * 24 * time.Hour)
	requireKept(segment(snapshotStart))
	w.remove(simulator.KeyFor(foreign.Snapshots.Resource, namespace, "b"))
	requireKept("")
}

func TestABackupIsPrunedOnlyByALaterCheckOfItsOwnFolder(t *testing.T) {
	w := newWorld(t, archive)
	w.take(v1alpha1.MethodObjectStore)
	id := w.status().BackupID
	w.storeHas(contract.Recoverable{}, 1, "20290101T000000")
	w.wait(time.Hour)
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)

	w.storeHas(contract.Recoverable{}, 1, id)
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	w.storeHas(contract.Recoverable{}, 1)
	assert.Contains(t, w.require(v1alpha1.BackupPruned, "DataPruned"), "s3://backups/pg no longer has")
	t.Log("Someone puts the objects back")
	w.storeHas(contract.Recoverable{}, 1, id)
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)

	w.editCluster(func(c *v1alpha1.Cluster) { c.Spec.Backup.BarmanObjectStore.ServerName = "new" })
	w.report("pg-1", func(r *contract.Report) {
		r.Archive.Recoverable.Archive = "s3://backups/new"
		r.Archive.Recoverable.Catalog.IDs = nil
	})
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
}

func TestAPrunedBackupStaysSoWithoutItsCluster(t *testing.T) {
	w := newWorld(t, archive)
	w.take(v1alpha1.MethodObjectStore)
	w.wait(time.Hour)
	w.storeHas(contract.Recoverable{}, 1)
	w.remove(theCluster)
	w.SetStatus(theBackup, nil)
	w.MustSettle()
	w.require(v1alpha1.BackupPruned, "DataPruned")
}

func TestARecoveryFromAPrunedBackupIsRefused(t *testing.T) {
	w := newWorld(t, archive)
	w.take(v1alpha1.MethodObjectStore)
	w.wait(time.Hour)
	w.storeHas(contract.Recoverable{}, 1)
	key := w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Cluster, metadata: {name: copy},
		spec: {imageName: "postgres:17", storage: {size: 1Gi}, bootstrap: {recovery: {backup: {name: b}}}}}`)[0]
	w.MustSettle()
	stalled := w.Condition(key, api.ConditionStalled)
	assert.Equal(t, "BackupPruned", stalled.Reason)
	assert.Contains(t, stalled.Message, "s3://backups/pg no longer has the whole backup")
}

func TestASnapshotSaysThatItHasLostItsWAL(t *testing.T) {
	w := snapshotWorld(t)
	w.storeHas(contract.Recoverable{}, snapshotStart+1)
	w.require(v1alpha1.BackupPruned, "WALLost")
	w.storeHas(contract.Recoverable{}, snapshotStart)
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)

	holeFrom := func(first uint64) {
		w.report("pg-1", func(r *contract.Report) {
			r.Archive.Hole = &contract.ArchiveHole{First: segment(first), Last: segment(9)}
		})
	}
	holeFrom(snapshotStart + 1)
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	holeFrom(snapshotStart)
	w.require(v1alpha1.BackupPruned, "WALLost")
}

func TestTheCatalogChangesOnlyWithWhatTheStoreHolds(t *testing.T) {
	w := newWorld(t, archive)
	w.storeHas(contract.Recoverable{}, 1, "20290101T000000")
	catalog := func() *corev1.ConfigMap {
		return hooktest.Get(w.Harness, mc.ConfigMaps, namespace, cluster.BackupCatalogName("pg"))
	}
	before := catalog()
	require.NotNil(t, before)
	w.report("pg-1", func(r *contract.Report) { r.Archive = &contract.ArchiveReport{Failure: "403"} })
	w.wait(time.Hour)
	w.report("pg-1", func(r *contract.Report) { r.Archive = &contract.ArchiveReport{Checked: true} })
	w.storeHas(contract.Recoverable{Until: w.Now}, 1, "20290101T000000")
	assert.Equal(t, before, catalog())
}

func TestRetentionSparesTheWALOfSnapshotsWhenTheStoreGetsAnotherAddress(t *testing.T) {
	w := snapshotWorld(t)
	w.editCluster(func(c *v1alpha1.Cluster) { c.Spec.Backup.BarmanObjectStore.EndpointURL = "https://s3.example.com" })
	assert.Equal(t, segment(snapshotStart), w.keptWAL(v1alpha1.MethodObjectStore))
}
