package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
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
	"github.com/statehook/statehook/sync/schedule"
)

const (
	namespace = "default"
	day       = 24 * time.Hour

	nightly   = `schedule: "0 3 * * *"`
	snapshots = nightly + `, method: volumeSnapshot`
	archive   = `, backup: {barmanObjectStore: {destinationPath: "s3://backups/",
		s3Credentials: {inheritFromIAMRole: true}}}`
	moreVolumes = `, walStorage: {size: 2Gi}, tablespaces: [{name: cold, storage: {size: 3Gi, storageClass: standard}}]`
)

var (
	theSchedule = simulator.KeyFor(schedule.Type.Resource, namespace, "s")
	theCluster  = simulator.KeyFor(cluster.Type.Resource, namespace, "pg")
	theMemory   = simulator.KeyFor(mc.ConfigMaps.Resource, namespace, "s-schedule")
)

// night names the Backup that is due at 03:00 on a day of January 2030.
func night(dayOfMonth int) string {
	return time.Date(2030, time.January, dayOfMonth, 3, 0, 0, 0, time.UTC).Format("s-20060102150405")
}

func backupKey(name string) simulator.Key {
	return simulator.KeyFor(backup.Type.Resource, namespace, name)
}

// world has a running Cluster. The Pods of Backups and of drills act only while their switches are on.
type world struct {
	*hooktest.Harness
	t                     *testing.T
	backupsRun, drillsRun bool
}

func newWorld(t *testing.T, clusterFields string, off ...string) *world {
	t.Helper()
	w := &world{Harness: hooktest.New(t, hooks.All(hooks.Offline())...), t: t, backupsRun: true, drillsRun: true}
	w.Off = off
	hasOwnActor := func(key simulator.Key) bool {
		annotations := w.Peek(key).GetAnnotations()
		return w.Pending[key.String()] || annotations[backup.PlanAnnotation]+annotations[schedule.DrillAnnotation] != ""
	}
	w.Actors = []func(*simulator.World){
		simulator.Succeed(hasOwnActor), hooks.PretendManagers, hooks.PretendSnapshotter,
		func(world *simulator.World) {
			if w.backupsRun {
				hooks.PretendBackups(world)
			}
			if w.drillsRun {
				hooks.PretendDrills(world)
			}
		},
	}
	w.applyCluster("pg", clusterFields)
	w.MustSettle()
	w.RequireReady(theCluster)
	return w
}

func (w *world) applyCluster(name, fields string) {
	w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: Cluster, metadata: {name: ` + name + `},
		spec: {imageName: "postgres:17", storage: {size: 1Gi}` + fields + `}}`)
}

func (w *world) applyNamed(name, fields string) simulator.Key {
	return w.ApplyYAML(`{apiVersion: statehook.dev/v1alpha1, kind: ScheduledBackup, metadata: {name: ` + name + `},
		spec: {cluster: {name: pg}, ` + fields + `}}`)[0]
}

func (w *world) apply(fields string) {
	w.applyNamed("s", fields)
	w.MustSettle()
}

func (w *world) wait(duration time.Duration) []string {
	w.Now = w.Now.Add(duration)
	return w.MustSettle()
}

// passNights goes to 04:00 on each of those days of January.
func (w *world) passNights(days ...int) {
	for _, dayOfMonth := range days {
		w.Now = time.Date(2030, time.January, dayOfMonth, 4, 0, 0, 0, time.UTC)
		w.MustSettle()
	}
}

func (w *world) remove(key simulator.Key) []string {
	w.Delete(key, metav1.DeletePropagationBackground)
	return w.MustSettle()
}

func (w *world) status() v1alpha1.ScheduledBackupStatus {
	return hooktest.Get(w.Harness, schedule.Type, namespace, "s").Status
}

// require returns the message of Ready, which must have that reason.
func (w *world) require(reason string) string {
	w.t.Helper()
	ready := w.Condition(theSchedule, api.ConditionReady)
	require.Equal(w.t, reason, ready.Reason, ready.Message)
	return ready.Message
}

func (w *world) names(resource mc.Resource) (names []string) {
	for _, object := range w.List(resource) {
		names = append(names, object.GetName())
	}
	return names
}

func (w *world) backups() []string   { return w.names(backup.Type.Resource) }
func (w *world) snapshots() []string { return w.names(foreign.Snapshots.Resource) }

// setContainer gives the Pod of a Job a sidecar that runs, and that state of the main container.
func (w *world) setContainer(job, name string, state corev1.ContainerState) {
	pod := w.JobPod(w.Get(simulator.KeyFor(mc.Jobs.Resource, namespace, job)))
	hooktest.Edit(w.Harness, mc.Pods, namespace, pod.GetName(), func(pod *corev1.Pod) {
		pod.Status.Phase = corev1.PodRunning
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "proxy"}, {Name: name, State: state}}
		if state.Terminated != nil && state.Terminated.ExitCode != 0 {
			pod.Status.Phase = corev1.PodFailed
		}
	})
	w.MustSettle()
}

var running = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}

func exited(code int32, message string) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Message: message}}
}

func (w *world) failNight(dayOfMonth int) {
	w.backupsRun = false
	w.passNights(dayOfMonth)
	w.setContainer(night(dayOfMonth)+"-backup", backup.Container, exited(contract.ExitHopeless, "access denied"))
	w.backupsRun = true
}
