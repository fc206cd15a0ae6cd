package backup_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	namespace = "default"
	child     = "b-backup"
	request   = "b-backup-request"

	moreVolumes = `, walStorage: {size: 1Gi}, tablespaces: [{name: cold, storage: {size: 1Gi}}]`
	archive     = `, backup: {barmanObjectStore: {destinationPath: "s3://backups/",
		s3Credentials: {inheritFromIAMRole: true}},
		volumeSnapshot: {className: any, walClassName: quick}}`
	followsEast = `, replica: {source: east}, bootstrap: {pg_basebackup: {source: east}},
		externalClusters: [{name: east, connectionParameters: {host: east}}]`
)

var (
	theBackup = simulator.KeyFor(backup.Type.Resource, namespace, "b")
	theJob    = simulator.KeyFor(mc.Jobs.Resource, namespace, child)
	snapshots = []string{"b", "b-tbs-cold", "b-wal"}
	methods   = []string{v1alpha1.MethodObjectStore, v1alpha1.MethodSnapshot}
)

// world has a running Cluster. Its Job Pods and its storage act only while their switches are on.
type world struct {
	*hooktest.Harness
	t                  *testing.T
	jobRuns, storageUp bool
}

func newWorld(t *testing.T, clusterFields string, off ...string) *world {
	t.Helper()
	w := &world{Harness: hooktest.New(t, hooks.All(hooks.Offline())...), t: t, jobRuns: true, storageUp: true}
	w.Off, w.Pending[theJob.String()] = off, true
	w.Actors = append(w.Actors, hooks.PretendManagers, func(world *simulator.World) {
		if w.jobRuns {
			hooks.PretendBackups(world)
		}
		if w.storageUp {
			hooks.PretendSnapshotter(world)
		}
	})
	key := w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Cluster, metadata: {name: pg},
		spec: {imageName: "postgres:17", storage: {size: 1Gi}` + clusterFields + `}}`)[0]
	w.MustSettle()
	w.RequireReady(key)
	return w
}

func (w *world) apply(method string, policy api.DeletionPolicy) {
	w.ApplyYAML(fmt.Sprintf(`
apiVersion: statehook.dev/v1alpha1
kind: Backup
metadata: {name: b}
spec: {cluster: {name: pg}, method: %s, deletionPolicy: %s}`, method, policy))
}

func (w *world) take(method string) {
	w.apply(method, api.Retain)
	w.MustSettle()
}

func (w *world) status() v1alpha1.BackupStatus {
	return hooktest.Get(w.Harness, backup.Type, namespace, "b").Status
}

func (w *world) require(phase, reason string) (message string) {
	w.t.Helper()
	ready := w.Condition(theBackup, api.ConditionReady)
	require.Equal(w.t, []string{phase, reason}, []string{w.status().Phase, ready.Reason}, ready.Message)
	return ready.Message
}

func (w *world) snapshot(name string) *foreign.VolumeSnapshot {
	return hooktest.Get(w.Harness, foreign.Snapshots, namespace, name)
}

func (w *world) snapshotNames() (names []string) {
	for _, snapshot := range w.List(foreign.Snapshots.Resource) {
		names = append(names, snapshot.GetName())
	}
	return names
}

func (w *world) setContainer(phase corev1.PodPhase, status corev1.ContainerStatus) {
	status.Name = backup.Container
	hooktest.Edit(w.Harness, mc.Pods, namespace, w.JobPod(w.Get(theJob)).GetName(), func(pod *corev1.Pod) {
		pod.Status = corev1.PodStatus{
			Phase:             phase,
			ContainerStatuses: []corev1.ContainerStatus{{Name: "proxy", Ready: true}, status},
		}
	})
}

func ended(code int32, message string) corev1.ContainerStatus {
	return corev1.ContainerStatus{State: corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Message: message},
	}}
}

func (w *world) remove(key simulator.Key) []string {
	w.Delete(key, metav1.DeletePropagationBackground)
	return w.MustSettle()
}

func (w *world) wait(duration time.Duration) {
	w.Now = w.Now.Add(duration)
	w.MustSettle()
}

func TestTheJobGoesOnlyAfterItsRecordHasComeBackWhateverASidecarDoes(t *testing.T) {
	w := newWorld(t, archive)
	w.jobRuns = false
	w.take(v1alpha1.MethodObjectStore)
	w.setContainer(corev1.PodRunning,
		ended(0, `{"id": "the-id", "stoppedAt": "2030-01-01T01:00:00Z", "retentionProblem": "access denied"}`))
	assert.Equal(t, []string{"create ConfigMap/" + child}, w.MustStep())
	assert.Equal(t, []string{
		"delete ConfigMap/" + request, "delete Role/" + child, "delete RoleBinding/" + child, "delete Job/" + child,
	}, w.MustStep())
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	assert.Equal(t, "the-id", w.status().BackupID)
	assert.Equal(t, "pg", w.status().BarmanObjectStore.ServerName)
	assert.Contains(t, w.Condition(theBackup, backup.ConditionRetentionApplied).Message, "access denied")
}

func TestAFinishedBackupNeverRunsAgain(t *testing.T) {
	for _, method := range methods {
		w := newWorld(t, moreVolumes+archive)
		w.take(method)
		w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
		before := w.status()
		hooktest.Edit(w.Harness, backup.Type, namespace, "b", func(b *v1alpha1.Backup) {
			b.Status = v1alpha1.BackupStatus{}
		})
		assert.Empty(t, w.MustSettle())
		w.remove(simulator.KeyFor(cluster.Type.Resource, namespace, "pg"))
		after := w.status()
		before.Conditions, after.Conditions = nil, nil
		assert.Equal(t, before, after, "the status needs neither itself nor the Cluster")
	}
}

func TestAJobWithALastingFaultStaysAndRetriesWhenDeleted(t *testing.T) {
	for name, fail := range map[string]func(*world){
		"beside a sidecar": func(w *world) {
			w.setContainer(corev1.PodRunning, ended(contract.ExitHopeless, `{"stoppedAt": "2030-01-01T01:00:00Z"}`))
		},
		"without a result": func(w *world) { w.setContainer(corev1.PodSucceeded, ended(0, "")) },
		"without a Pod": func(w *world) {
			hooktest.Edit(w.Harness, mc.Jobs, namespace, child, func(job *batchv1.Job) {
				job.Status.Conditions = []batchv1.JobCondition{
					{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: batchv1.JobReasonPodFailurePolicy},
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, archive)
			w.jobRuns = false
			w.take(v1alpha1.MethodObjectStore)
			fail(w)
			assert.Equal(t, []string{"delete ConfigMap/" + request, "delete ConfigMap/pg-backup-source"},
				w.MustSettle())
			assert.Contains(t, w.require(v1alpha1.BackupFailed, "JobFailed"), "logs job/"+child)
			w.jobRuns = true
			w.remove(theJob)
			w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
		})
	}
}

func TestWhatCannotWorkIsRefusedByName(t *testing.T) {
	for _, test := range []struct {
		method, cluster, reason, names string
		off                            []string
	}{
		{v1alpha1.MethodObjectStore, "", "NoObjectStore", "spec.backup.barmanObjectStore", nil},
		{v1alpha1.MethodObjectStore, archive + followsEast, "ReplicaCluster", "waits for its promotion", nil},
		{v1alpha1.MethodSnapshot, ", walStorage: {size: 1Gi}", "NoWALArchive", "spec.backup.barmanObjectStore", nil},
		{
			v1alpha1.MethodSnapshot, ", tablespaces: [{name: cold, storage: {size: 1Gi}}]",
			"NoWALArchive", "spec.backup.barmanObjectStore", nil,
		},
		{
			v1alpha1.MethodSnapshot, archive, "SnapshotsOff", "optionalKinds.volumesnapshots",
			[]string{"volumesnapshots"},
		},
	} {
		w := newWorld(t, test.cluster, test.off...)
		w.take(test.method)
		assert.Nil(t, w.Get(theJob))
		assert.Contains(t, w.require(v1alpha1.BackupPending, test.reason), test.names)
	}

	w := newWorld(t, archive)
	long := w.ApplyYAML(`
apiVersion: statehook.dev/v1alpha1
kind: Backup
metadata: {name: ` + strings.Repeat("b", 57) + `}
spec: {cluster: {name: pg}}`)[0]
	assert.Empty(t, w.MustSettle())
	assert.Contains(t, w.Condition(long, mc.ConditionSpecValid).Message, "at most 56 characters")
}

func TestAnObjectStoreNeedsNoSnapshotsAndOneVolumeNeedsNoArchive(t *testing.T) {
	worlds := map[string]*world{
		v1alpha1.MethodObjectStore: newWorld(t, archive, "volumesnapshots"),
		v1alpha1.MethodSnapshot:    newWorld(t, ""),
	}
	for method, w := range worlds {
		w.take(method)
		w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	}
}

func TestABackupWaitsForItsClusterAndAReadyPrimary(t *testing.T) {
	w := newWorld(t, archive)
	w.Pending["Pod/pg-1"] = true
	hooktest.Edit(w.Harness, mc.Pods, namespace, "pg-1", func(pod *corev1.Pod) { pod.Status.Conditions = nil })
	w.take(v1alpha1.MethodObjectStore)
	w.require(v1alpha1.BackupPending, "WaitingForPrimary")
	w.remove(simulator.KeyFor(cluster.Type.Resource, namespace, "pg"))
	w.wait(time.Minute)
	w.require(v1alpha1.BackupPending, "ClusterMissing")
	assert.Nil(t, w.Get(theJob))
}

func TestSnapshotsAreAskedForOnlyOnceTheBackupHasBegun(t *testing.T) {
	w := newWorld(t, moreVolumes+archive)
	w.jobRuns = false
	w.take(v1alpha1.MethodSnapshot)
	w.setContainer(corev1.PodRunning, corev1.ContainerStatus{})
	assert.Empty(t, w.MustSettle())
	assert.Empty(t, w.snapshotNames())
	rules := hooktest.Get(w.Harness, mc.Roles, namespace, child).Rules
	require.Len(t, rules, 1)
	assert.Equal(t, []string{"get"}, rules[0].Verbs)
	assert.ElementsMatch(t, snapshots, rules[0].ResourceNames)

	w.setContainer(corev1.PodRunning, corev1.ContainerStatus{Ready: true})
	w.MustSettle()
	assert.Equal(t, snapshots, w.snapshotNames())
	w.require(v1alpha1.BackupRunning, "TakingSnapshots")
}

func TestSnapshotsCarryTheResultOnlyOnceAllAreUsable(t *testing.T) {
	w := newWorld(t, moreVolumes+archive)
	w.storageUp = false
	w.take(v1alpha1.MethodSnapshot)
	for _, name := range snapshots {
		hooktest.Edit(w.Harness, foreign.Snapshots, namespace, name, func(snapshot *foreign.VolumeSnapshot) {
			snapshot.Status.CreationTime, snapshot.Status.ReadyToUse = &metav1.Time{Time: w.Now}, name != "b-wal"
			snapshot.Status.Error.Message = "quota exceeded"
		})
	}
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupRunning, "SnapshotError"), "b-wal reports: quota exceeded")
	assert.Nil(t, w.Get(theJob), "the backup is not held open for the upload")
	assert.NotContains(t, w.snapshot("b").Annotations, contract.SnapshotFinishedAnnotation)

	hooktest.Edit(w.Harness, foreign.Snapshots, namespace, "b-wal", func(snapshot *foreign.VolumeSnapshot) {
		snapshot.Status.ReadyToUse = true
	})
	w.MustSettle()
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	sources := w.status().Snapshots
	named := []string{sources.Storage.Name, sources.TablespaceStorage["cold"].Name, sources.WalStorage.Name}
	assert.Equal(t, snapshots, named)
	for name, want := range map[string][]string{
		"b":          {"pg-1", "any", contract.DataVolume, ""},
		"b-wal":      {"pg-1-wal", "quick", contract.WALVolume, ""},
		"b-tbs-cold": {"pg-1-tbs-cold", "any", contract.TablespaceVolume, "cold"},
	} {
		snapshot := w.snapshot(name)
		assert.Equal(t, want, []string{
			snapshot.Spec.Source.Claim, snapshot.Spec.Class,
			snapshot.Labels[contract.VolumeRoleLabel], snapshot.Labels[contract.TablespaceLabel],
		})
		assert.Subset(t, snapshot.Labels, map[string]string{
			contract.SnapshotOfLabel: "pg", backup.Type.ParentLabel(): "b",
		})
		assert.Subset(t, snapshot.Annotations, map[string]string{
			contract.SnapshotSystemAnnotation: "1",
			contract.BackupLabelAnnotation:    base64.StdEncoding.EncodeToString([]byte("LABEL: b\n")),
		})
		assert.NotEmpty(t, snapshot.Annotations[contract.SnapshotFinishedAnnotation])
	}
	assert.Nil(t, hooktest.Get(w.Harness, mc.Roles, namespace, child))
}

func (w *world) mayReleaseSnapshots() {
	for _, name := range snapshots {
		w.MayRelease = append(w.MayRelease, "VolumeSnapshot/"+name)
	}
}

func TestARetryUsesNoSnapshotOfABrokenBackup(t *testing.T) {
	w := newWorld(t, moreVolumes+archive)
	w.storageUp = false
	w.take(v1alpha1.MethodSnapshot)
	w.setContainer(corev1.PodFailed, ended(1, "the connection broke"))
	w.storageUp = true
	w.MustSettle()
	w.require(v1alpha1.BackupRunning, "Retrying")
	broken := w.snapshot("b")
	assert.NotContains(t, broken.Annotations, contract.SnapshotFinishedAnnotation)

	w.mayReleaseSnapshots()
	w.wait(time.Minute)
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	assert.NotEqual(t, broken.UID, w.snapshot("b").UID)
}

func TestASnapshotThatIsReplacedAfterTheJobSawItFailsTheBackup(t *testing.T) {
	w := newWorld(t, "")
	w.storageUp = false
	w.take(v1alpha1.MethodSnapshot)
	seen := contract.SnapshotDigest(map[string]string{"b": string(w.snapshot("b").UID)})
	w.remove(simulator.KeyFor(foreign.Snapshots.Resource, namespace, "b"))
	w.setContainer(corev1.PodSucceeded, ended(0, `{"stoppedAt": "2030-01-01T01:00:00Z", "cut": "`+seen+`"}`))
	w.MustSettle()
	assert.Contains(t, w.require(v1alpha1.BackupFailed, "JobFailed"), "has since been deleted")
}

func TestFinishedSnapshotsAreNeverTakenAgain(t *testing.T) {
	w := newWorld(t, moreVolumes+archive)
	w.take(v1alpha1.MethodSnapshot)
	key := simulator.KeyFor(mc.ConfigMaps.Resource, namespace, child)
	assert.Equal(t, []string{"create ConfigMap/" + child}, w.remove(key))
	w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
	assert.Empty(t, w.remove(simulator.KeyFor(foreign.Snapshots.Resource, namespace, "b-wal")))
	assert.Contains(t, w.require(v1alpha1.BackupFailed, "SnapshotLost"), "b-wal")
}

func TestSnapshotsOutliveTheirBackupUnlessItsPolicyIsDelete(t *testing.T) {
	const (
		background = metav1.DeletePropagationBackground
		foreground = metav1.DeletePropagationForeground
		orphan     = metav1.DeletePropagationOrphan
	)
	for _, test := range []struct {
		synced, last api.DeletionPolicy
		how          metav1.DeletionPropagation
		kept         bool
	}{
		{api.Retain, api.Retain, background, true},
		{api.Retain, api.Retain, foreground, true},
		{api.Retain, api.Retain, orphan, true},
		{api.Delete, api.Delete, background, false},
		{api.Delete, api.Delete, foreground, false},
		{api.Delete, api.Delete, orphan, true},
		{api.Delete, api.Retain, background, true}, {api.Retain, api.Delete, background, false},
	} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			w := newWorld(t, moreVolumes+archive)
			w.apply(v1alpha1.MethodSnapshot, test.synced)
			w.MustSettle()
			w.require(v1alpha1.BackupCompleted, mc.ReasonAllReady)
			w.apply(v1alpha1.MethodSnapshot, test.last)
			w.Delete(theBackup, test.how)
			w.MustSettle()
			assert.Nil(t, w.Get(theBackup))
			assert.Equal(t, test.kept, slices.Equal(snapshots, w.snapshotNames()))
			assert.Equal(t, !test.kept, len(w.snapshotNames()) == 0)
		})
	}
}
