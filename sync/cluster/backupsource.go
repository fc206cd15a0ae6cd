package cluster

import (
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/build"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// Metacontroller syncs a parent at every event of a related object, and keeps the rules that say what is
// related for 20 minutes. A Backup that related its Cluster would be synced at each of its events, long
// after it has finished. So an unfinished Backup has a request among its children, and the Cluster answers
// in a ConfigMap that has a label for each Backup that asks. A Backup relates only what has its own label.
// A parent of another kind can ask in the same way.

const (
	// backupRequestLabel is on a request, and holds the Cluster's name.
	backupRequestLabel = api.KeyPrefix + "backup-request"
	// TakesSnapshotsLabel is on the request of a Backup whose snapshots do not say yet which WAL they need.
	TakesSnapshotsLabel = api.KeyPrefix + "takes-snapshots"
	// maxBackupReaders keeps the answer's labels within what the API server stores. The others wait their turn.
	maxBackupReaders = 500
	keyBackupSource  = "source.json"
)

// BackupSource is what a Cluster tells its unfinished Backups.
type BackupSource struct {
	// UID is the Cluster's.
	UID types.UID `json:"uid,omitempty"`
	// Spec is the last valid one, with the image that the Cluster runs. It is nil if there is none.
	Spec *v1alpha1.ClusterSpec `json:"spec,omitempty"`
	// Annotations are those of the Cluster that reach its Pods.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Primary is nil while none is ready and accepts writes.
	Primary *BackupInstance `json:"primary,omitempty"`
	// Replicas are the other instances whose Pod has an address, ready or not.
	Replicas []BackupInstance `json:"replicas,omitempty"`
	// SnapshotsFrom is the first segment that the Cluster's finished snapshots need, or empty.
	SnapshotsFrom string `json:"snapshotsFrom,omitempty"`
	// TakingSnapshots names Backups whose snapshots do not say that yet. Of more than two, it names two.
	TakingSnapshots []string `json:"takingSnapshots,omitempty"`
	// CanSpareInstance is set while one may be stopped for cold snapshots.
	CanSpareInstance bool `json:"canSpareInstance,omitempty"`
	// Stopped is the report of the instance that is stopped for them, or nil.
	Stopped *contract.StopReport `json:"stopped,omitempty"`
	// ArchiveProblem says why WAL does not reach the archive.
	ArchiveProblem string `json:"archiveProblem,omitempty"`
}

// BackupInstance is one that a Backup may be taken from.
type BackupInstance struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	// System is its [contract.Report.System].
	System string `json:"system,omitempty"`
	// Claims are those that it mounts.
	Claims []string `json:"claims"`
	// Current is set once it runs with the Cluster's present spec, and so archives where that says.
	Current bool `json:"current,omitempty"`
	// CanStandIn is set for a replica that can take a backup off the primary.
	CanStandIn bool `json:"canStandIn,omitempty"`
	// CanStop is set if its manager has [contract.ColdSnapshot].
	CanStop bool `json:"canStop,omitempty"`
	// IsNeededForCommits is set for a replica without which synchronous commits wait.
	IsNeededForCommits bool `json:"isNeededForCommits,omitempty"`
}

// Cluster returns the Cluster as it has described itself, with its defaults. An error says what is wrong with its spec.
func (s *BackupSource) Cluster(namespace, name string) (*v1alpha1.Cluster, error) {
	if s.Spec == nil {
		return nil, errors.New("its own conditions name the fault")
	}
	cluster := &v1alpha1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: namespace, UID: s.UID, Annotations: s.Annotations},
		Spec:       *s.Spec.DeepCopy(),
	}
	cluster.Default()
	// The answer is a ConfigMap, which users can edit.
	if err := api.JoinFaults(cluster.ValidateRunnable()); err != nil {
		return nil, err
	}
	return cluster, nil
}

// BackupSourceName is the name of the ConfigMap with a Cluster's [BackupSource].
func BackupSourceName(cluster string) string { return names.BackupSource(cluster) }

// BackupRequestLabels make a parent's ConfigMap a request to the named Cluster. Every Cluster relates
// what carries its name, also under the cached rules of an earlier statehook.
func BackupRequestLabels(cluster string) map[string]string {
	name := mc.LabelValue(cluster)
	return map[string]string{backupRequestLabel: name, Type.ParentLabel(): name, mc.AddresseeLabel: Type.Kind}
}

// backupReaderLabel is on the answer while a parent of that kind and name asks, as in backup.statehook.dev/nightly.
func backupReaderLabel(kind, name string) string {
	return strings.ToLower(kind) + "." + api.KeyPrefix + mc.LabelValue(name)
}

// BackupSourceRule relates the answer to a parent's request, for as long as it asks.
func BackupSourceRule(kind mc.Resource, parent metav1.Object) mc.Rule {
	label := backupReaderLabel(kind.Kind, parent.GetName())
	return mc.ConfigMaps.Labelled(parent.GetNamespace(), map[string]string{label: "true"})
}

// ReadBackupSource returns nil until the named Cluster has answered.
func ReadBackupSource(observed *mc.Observed, namespace, cluster string) *BackupSource {
	answer := mc.ConfigMaps.Related(observed, namespace, BackupSourceName(cluster))
	if answer == nil || answer.DeletionTimestamp != nil || controllerName(answer, Type.Resource) != cluster {
		return nil
	}
	source := &BackupSource{}
	if err := bounded.Unmarshal([]byte(answer.Data[keyBackupSource]), source); err != nil {
		return nil
	}
	return source
}

// controllerName is "" unless the object is the child of a parent of that kind.
func controllerName(object metav1.Object, kind mc.Resource) string {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil || owner.APIVersion != kind.APIVersion || owner.Kind != kind.Kind {
		return ""
	}
	return owner.Name
}

// answerBackups comes last in a sync, because it takes the state of the archive from the conditions.
func answerBackups(state *observe.State, res *mc.Response) {
	publishBackupCatalog(state, res)
	name := BackupSourceName(state.Name)
	readers := backupReaders(state.Objects, state.Namespace, state.Name)
	if len(readers) == 0 {
		res.Release(mc.ConfigMaps.Child(state.Objects, name))
		return
	}
	metadata := build.Metadata(&state.Cluster, name)
	maps.Copy(metadata.Labels, readers)
	source := backupSource(state, res.Reported(ConditionContinuousArchiving))
	res.Want(backupAnswer(metadata, source))
}

// answerBackupsWithoutSpec tells the Backups of a Cluster that has never had a valid spec.
func answerBackupsWithoutSpec(req *Request, res *mc.Response) {
	name := BackupSourceName(req.Parent.Name)
	readers := backupReaders(req.Observed, req.Parent.Namespace, req.Parent.Name)
	if len(readers) == 0 {
		res.Release(mc.ConfigMaps.Child(req.Observed, name))
		return
	}
	res.Want(backupAnswer(metav1.ObjectMeta{Name: name, Labels: readers}, BackupSource{}))
}

// backupReaders returns a label for each parent that asks the Cluster.
func backupReaders(observed *mc.Observed, namespace, cluster string) map[string]string {
	readers := map[string]string{}
	for _, request := range mc.ConfigMaps.AllRelated(observed, namespace, BackupRequestLabels(cluster)) {
		owner := metav1.GetControllerOfNoCopy(request)
		if owner == nil || owner.APIVersion != v1alpha1.APIVersion || len(readers) == maxBackupReaders {
			continue
		}
		// Whoever makes a ConfigMap can write any kind there.
		if label := backupReaderLabel(owner.Kind, owner.Name); len(validation.IsQualifiedName(label)) == 0 {
			readers[label] = "true"
		}
	}
	return readers
}

func backupAnswer(metadata metav1.ObjectMeta, source BackupSource) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metadata, Data: map[string]string{keyBackupSource: record.Encode(source)}}
}

// backupSource takes the condition ContinuousArchiving, or nil.
func backupSource(state *observe.State, archiving *metav1.Condition) BackupSource {
	source := BackupSource{UID: state.UID, Spec: state.Spec, Annotations: map[string]string{}}
	if state.Staged != nil {
		// Retention goes by the serving data, and could delete the backup that leads to the staged data.
		source.Spec = new(*state.Spec)
		source.Spec.Backup.RetentionPolicy = ""
	}
	for key, value := range state.Annotations {
		if strings.HasPrefix(key, names.AppArmorPrefix) {
			source.Annotations[key] = value
		}
	}
	source.CanSpareInstance = state.CanSpareInstance()
	stop := state.Memory.Plan.Stopped
	if one := state.Instances.Named(stop.Instance); one != nil && stop.IsInForce(state.Objects.Now) {
		source.Stopped = one.Report.Stopped
	}
	primary := state.Primary
	if primary == nil || primary.Pod.Status.PodIP == "" || state.IsReplicaSite() {
		return source
	}
	source.Primary = new(backupInstance(state, primary))
	for _, one := range state.Instances.Except(primary) {
		if one.Pod != nil && one.Pod.DeletionTimestamp == nil && one.Pod.Status.PodIP != "" {
			source.Replicas = append(source.Replicas, backupInstance(state, one))
		}
	}
	source.SnapshotsFrom = snapshotsFrom(state)
	source.TakingSnapshots = takingSnapshots(state)
	if archiving != nil && archiving.Reason == condition.ReasonArchivingFailed {
		source.ArchiveProblem = archiving.Message
	}
	return source
}

// backupInstance needs a primary.
func backupInstance(state *observe.State, one *observe.Instance) BackupInstance {
	isCurrent := one.HasAppliedInput && state.Memory.Data[contract.SpecFile] == state.SpecFile
	isInStep := one.Phase == observe.Replica && one.HasCaughtUp && isCurrent
	willStay := !one.NeedsRestart() && !slices.Contains(state.Memory.Plan.Retiring, one.Name)
	return BackupInstance{
		Name:       one.Name,
		Address:    one.Pod.Status.PodIP,
		System:     one.Report.System,
		Claims:     MountedClaims(&one.Pod.Spec),
		Current:    isCurrent,
		CanStandIn: isInStep && willStay && !one.Report.Refused && state.Primary.Report.Can(contract.ReplicaBackup),
		CanStop:    one.Report.Can(contract.ColdSnapshot),

		IsNeededForCommits: state.CommitsWaitWithout(one),
	}
}

// firstSegment precedes all WAL.
const firstSegment = "000000010000000000000000"

// KeepWALFrom is the [contract.BackupPlan.KeepWALFrom] of the named Backup, whose Job spares its own snapshots' WAL.
func (s *BackupSource) KeepWALFrom(backup string) string {
	if slices.ContainsFunc(s.TakingSnapshots, func(name string) bool { return name != backup }) {
		return firstSegment
	}
	return s.SnapshotsFrom
}

func takingSnapshots(state *observe.State) []string {
	labels := BackupRequestLabels(state.Name)
	labels[TakesSnapshotsLabel] = "true"
	var backups []string
	for _, request := range mc.ConfigMaps.AllRelated(state.Objects, state.Namespace, labels) {
		if name := controllerName(request, Backups.Resource); name != "" && len(backups) < 2 {
			backups = append(backups, name)
		}
	}
	return backups
}

// snapshotsFrom needs a primary. It does not compare the archives' addresses, because a store may get a new endpoint,
// or be copied to another bucket, and still have the snapshots' WAL.
func snapshotsFrom(state *observe.State) string {
	var first string
	for _, snapshot := range state.OwnSnapshots() {
		needed, isKnown := contract.ReadSnapshotWAL(snapshot.Annotations)
		isOfDatabase := snapshot.Annotations[contract.SnapshotSystemAnnotation] == state.Primary.Report.System
		wasArchived := snapshot.Annotations[contract.SnapshotArchiveAnnotation] != ""
		if !isKnown || !isOfDatabase || !wasArchived || snapshot.DeletionTimestamp != nil {
			continue
		}
		if first == "" || wal.Precedes(needed.FirstWAL, first) {
			first = needed.FirstWAL
		}
	}
	return first
}
