package schedule

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	"github.com/statehook/statehook/internal/service/foreign"
	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	// DrillAnnotation is on the Job of a drill, and names the Backup that it restores.
	DrillAnnotation = api.KeyPrefix + "drill-of"
	// backupIDAnnotation has that Backup's ID in the store.
	backupIDAnnotation = api.KeyPrefix + "backup-id"

	// stopLimit lets a manager that has run out of time say so, before Kubernetes ends its Job.
	stopLimit = 5 * time.Minute
)

// buildDrillJob returns the Job that restores a Backup. An error says why there can be none.
func (s Syncer) buildDrillJob(seen *observation, wanted drill, backup *v1alpha1.Backup) (*batchv1.Job, error) {
	settings := seen.schedule.Spec.Drill
	switch {
	case !seen.canRestore(backup):
		return nil, errors.New("that Backup is gone, no longer says that it is completed, or is of another version")
	case seen.cluster == nil || len(seen.cluster.ValidateRunnable()) > 0:
		return nil, errors.New("the Cluster is gone, or has no valid spec")
	}
	if err := checkScratchStorage(settings, &seen.cluster.Spec); err != nil {
		return nil, err
	}
	snapshots, err := snapshotsOf(seen, backup)
	if err != nil {
		return nil, err
	}

	source := seen.cluster.DeepCopy()
	source.Spec.JobResources = cmp.Or(settings.Resources, source.Spec.JobResources)
	store := backup.Status.BarmanObjectStore
	claimFor := func(volume contract.Volume) corev1.PersistentVolumeClaimSpec {
		return scratchClaim(settings, volume, snapshots[volume.Name])
	}
	template := s.Clusters.DrillPod(source, store.SecretRefs(), claimFor)
	maps.Copy(template.Labels, parentLabel(seen.schedule))

	// The empty target asks for all of the archive, whatever the Cluster itself was recovered to.
	recovery := contract.Recovery{Store: store, BackupID: backup.Status.BackupID, Target: &v1alpha1.RecoveryTarget{}}
	container := &template.Spec.Containers[0]
	container.Env = append(container.Env,
		corev1.EnvVar{Name: contract.EnvRecovery, Value: podspec.Literal(toJSON(recovery))},
		corev1.EnvVar{Name: contract.EnvDrill, Value: podspec.Literal(toJSON(drillPlan(settings, snapshots)))})

	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Name:        drillName(seen.schedule, wanted.Began),
			Annotations: map[string]string{DrillAnnotation: backup.Name},
		},
		Spec: batchv1.JobSpec{
			BackoffLimit:          new(int32(0)),
			ActiveDeadlineSeconds: new(int64((startLimit + settings.TimeLimit() + stopLimit).Seconds())),
			Template:              template,
		},
	}
	if id := backup.Status.BackupID; id != "" {
		job.Annotations[backupIDAnnotation] = id
	}
	return job, nil
}

func drillPlan(settings *v1alpha1.Drill, snapshots map[string]*foreign.VolumeSnapshot) contract.DrillPlan {
	plan := contract.DrillPlan{
		Amcheck:        *settings.Amcheck,
		Checks:         settings.Checks,
		TimeoutSeconds: int64(settings.TimeLimit().Seconds()),
	}
	for _, snapshot := range snapshots {
		if snapshot.Labels[contract.VolumeRoleLabel] == contract.DataVolume {
			plan.FromSnapshots = true
			// If these are damaged, the restore says so.
			plan.Label, _ = base64.StdEncoding.DecodeString(snapshot.Annotations[contract.BackupLabelAnnotation])
			plan.TablespaceMap, _ = base64.StdEncoding.DecodeString(
				snapshot.Annotations[contract.TablespaceMapAnnotation])
		}
	}
	return plan
}

// snapshotsOf returns a Backup's snapshots, by the name of their volume in a Pod. An upload has none.
func snapshotsOf(seen *observation, backup *v1alpha1.Backup) (map[string]*foreign.VolumeSnapshot, error) {
	snapshots := map[string]*foreign.VolumeSnapshot{}
	if backup.Status.Snapshots == nil {
		return snapshots, nil
	}
	for _, volume := range contract.Volumes(&seen.cluster.Spec) {
		name := cluster.SnapshotName(backup.Status.Snapshots, volume)
		if name == "" {
			// The volume is younger than the Backup.
			continue
		}
		snapshot := foreign.Snapshots.Related(seen.Observed, backup.Namespace, name)
		if snapshot == nil || snapshot.Annotations[contract.SnapshotFinishedAnnotation] == "" {
			return nil, fmt.Errorf("the VolumeSnapshot %s is gone, or is not that of a finished Backup", name)
		}
		snapshots[volume.Name] = snapshot
	}
	return snapshots, nil
}

// checkScratchStorage refuses settings for a volume that the Cluster lacks, which would otherwise do nothing.
func checkScratchStorage(settings *v1alpha1.Drill, source *v1alpha1.ClusterSpec) error {
	if settings.WalStorage != (v1alpha1.ScratchStorage{}) && source.WalStorage == nil {
		return errors.New("spec.drill.walStorage is set, and the Cluster has no walStorage")
	}
	for _, name := range slices.Sorted(maps.Keys(settings.TablespaceStorage)) {
		if !slices.ContainsFunc(source.Tablespaces, func(t v1alpha1.Tablespace) bool { return t.Name == name }) {
			return fmt.Errorf("spec.drill.tablespaceStorage names %.63q, which is no tablespace of the Cluster", name)
		}
	}
	return nil
}

// scratchClaim is what an instance's volume asks for, with the drill's changes. The snapshot may be nil.
func scratchClaim(
	settings *v1alpha1.Drill, volume contract.Volume, snapshot *foreign.VolumeSnapshot,
) corev1.PersistentVolumeClaimSpec {
	changes := settings.Storage
	switch volume.Role {
	case contract.WALVolume:
		changes = settings.WalStorage
	case contract.TablespaceVolume:
		changes = settings.TablespaceStorage[volume.Tablespace]
	}
	claim := volume.Storage.ClaimSpec()
	if changes.StorageClass != nil {
		// The rest of the Cluster's template may not fit another class.
		claim = corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:        claim.Resources,
			StorageClassName: changes.StorageClass,
		}
	}
	size := *cmp.Or(changes.Size, claim.Resources.Requests.Storage())
	if snapshot != nil {
		claim.DataSource = &corev1.TypedLocalObjectReference{
			APIGroup: new(v1alpha1.SnapshotGroup),
			Kind:     foreign.Snapshots.Kind,
			Name:     snapshot.Name,
		}
		size = atLeast(size, snapshot.Status.RestoreSize)
	}
	claim.Resources = corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}}
	return claim
}

// atLeast raises a size to what a snapshot needs, as far as that says.
func atLeast(size resource.Quantity, restoreSize string) resource.Quantity {
	var needed resource.Quantity
	if bounded.Unmarshal([]byte(toJSON(restoreSize)), &needed) == nil && needed.Cmp(size) > 0 {
		return needed
	}
	return size
}
