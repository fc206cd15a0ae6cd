package backup

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cluster"
)

// wantsPrimary follows the target of the Backup, or else that of the Cluster.
func wantsPrimary(backup *v1alpha1.Backup, source *v1alpha1.Cluster) bool {
	return cmp.Or(backup.Spec.Target, source.Spec.Backup.Target) == v1alpha1.TargetPrimary
}

// chooseInstance returns the running one that an attempt is to back up. The answer must have a primary.
func chooseInstance(seen *observation, source *v1alpha1.Cluster) cluster.BackupInstance {
	// A fault of the replica alone must not use up all attempts.
	hasFailedOften := seen.failures.Count >= MaxAttempts/2
	if wantsPrimary(seen.backup, source) || hasFailedOften || seen.backup.Spec.Method == v1alpha1.MethodSnapshot {
		return *seen.source.Primary
	}
	for _, replica := range seen.source.Replicas {
		if replica.CanStandIn {
			return replica
		}
	}
	return *seen.source.Primary
}

// newPlan says what one attempt is to back up, and where to.
func newPlan(seen *observation, source *v1alpha1.Cluster, from cluster.BackupInstance) *contract.BackupPlan {
	backup, primary := seen.backup, seen.source.Primary
	settings := &source.Spec.Backup
	plan := &contract.BackupPlan{
		Name:        backup.Name,
		Instance:    from.Name,
		Address:     from.Address,
		Incremental: backup.Spec.Incremental,
		KeepWALFrom: seen.source.KeepWALFrom(backup.Name),
		System:      primary.System,
		Store:       settings.BarmanObjectStore.Named(source.Name),
		Retention:   settings.RetentionPolicy,
	}
	if from.Name != primary.Name {
		plan.PrimaryAddress = primary.Address
	}
	if backup.Spec.Method != v1alpha1.MethodSnapshot {
		return plan
	}
	plan.SnapshotOptions = snapshotOptions(backup, source)
	for _, volume := range contract.Volumes(&source.Spec) {
		// A snapshot is named like its PVC, with the Backup in place of the instance.
		plan.Snapshots = append(plan.Snapshots, contract.PlannedSnapshot{
			Name:       backup.Name + volume.Suffix,
			Claim:      from.Name + volume.Suffix,
			Class:      snapshotClass(&settings.VolumeSnapshot, volume),
			Role:       volume.Role,
			Tablespace: volume.Tablespace,
		})
	}
	return plan
}

// snapshotOptions takes each setting from the Backup, or else from the Cluster.
func snapshotOptions(backup *v1alpha1.Backup, source *v1alpha1.Cluster) contract.SnapshotOptions {
	settings := &source.Spec.Backup.VolumeSnapshot
	own := ptr.Deref(backup.Spec.OnlineConfiguration, v1alpha1.OnlineConfiguration{})
	usual := ptr.Deref(settings.OnlineConfiguration, v1alpha1.OnlineConfiguration{})
	options := contract.SnapshotOptions{
		Cold:             isCold(backup, source),
		SpreadCheckpoint: !ptr.Deref(cmp.Or(own.ImmediateCheckpoint, usual.ImmediateCheckpoint), true),
		SkipArchiveWait:  !ptr.Deref(cmp.Or(own.WaitForArchive, usual.WaitForArchive), true),
		Labels:           settings.Labels,
		Annotations:      settings.Annotations,
		Owner:            settings.SnapshotOwnerReference,
	}
	if options.Owner == v1alpha1.SnapshotOwnerCluster {
		options.ClusterUID = string(source.UID)
	}
	return options
}

// isCold reports whether the Backup takes snapshots of a stopped instance.
func isCold(backup *v1alpha1.Backup, source *v1alpha1.Cluster) bool {
	isOnline := ptr.Deref(cmp.Or(backup.Spec.Online, source.Spec.Backup.VolumeSnapshot.Online), true)
	return backup.Spec.Method == v1alpha1.MethodSnapshot && !isOnline
}

// snapshotClass is the class that is set for this volume, or else the one for all.
func snapshotClass(classes *v1alpha1.SnapshotSettings, volume contract.Volume) string {
	if volume.Role == contract.WALVolume {
		return cmp.Or(classes.WalClassName, classes.ClassName)
	}
	return cmp.Or(classes.TablespaceClassName[volume.Tablespace], classes.ClassName)
}

// readPlan returns the plan that a Job was made with. An error completes a sentence about the Job.
func readPlan(backup *v1alpha1.Backup, job *batchv1.Job) (*contract.BackupPlan, error) {
	var plan contract.BackupPlan
	if err := json.Unmarshal([]byte(job.Annotations[PlanAnnotation]), &plan); err != nil {
		return nil, errors.New("has lost its annotation " + PlanAnnotation)
	}
	// An upload's manager may patch the Job, and a recovery gets the Secrets that the recorded store names.
	if !runsPlan(job) {
		return nil, errors.New("has a changed annotation " + PlanAnnotation)
	}
	// Users can edit the annotation, and the Role is made from it.
	for _, snapshot := range plan.Snapshots {
		if !isOwnSnapshot(backup, snapshot.Name) {
			return nil, errors.New("names a snapshot that is not this Backup's in its annotation " + PlanAnnotation)
		}
	}
	return &plan, nil
}

// runsPlan compares a Job's annotation with the plan in its Pod's template, which nobody can change.
func runsPlan(job *batchv1.Job) bool {
	planned := corev1.EnvVar{Name: contract.EnvBackup, Value: podspec.Literal(job.Annotations[PlanAnnotation])}
	return slices.ContainsFunc(job.Spec.Template.Spec.Containers, func(container corev1.Container) bool {
		return slices.Contains(container.Env, planned)
	})
}

// isOwnSnapshot reports whether [newPlan] can give a snapshot that name.
func isOwnSnapshot(backup *v1alpha1.Backup, name string) bool {
	suffix, hasPrefix := strings.CutPrefix(name, backup.Name)
	if !hasPrefix {
		return false
	}
	return suffix == "" || suffix == contract.WALSuffix || strings.HasPrefix(suffix, "-tbs-")
}
