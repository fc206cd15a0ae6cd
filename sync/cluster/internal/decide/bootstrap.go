package decide

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// bootstrap gives a Cluster without data its first instance, and no other. runInstances fills it from
// [bootstrapOrigin]. Once any volume has held data, a Cluster is never bootstrapped again.
func bootstrap(state *observe.State, d *draft) {
	if !state.Initialized {
		addInstances(state, d, 1)
	}
}

// bootstrapOrigin follows spec.bootstrap. It returns nil, and says why, while the instance cannot be begun.
func bootstrapOrigin(one *observe.Instance, state *observe.State, d *draft) *plan.Origin {
	if refusesReplicaBootstrap(one, state, d) {
		return nil
	}
	origin := &plan.Origin{
		Role:       names.BootstrapRole(&state.Spec.Bootstrap),
		Secrets:    state.References.Secrets(v1alpha1.UsedByBootstrap),
		ConfigMaps: state.References.ConfigMaps(v1alpha1.UsedByBootstrap),
	}
	if !requireKeys(origin, state, d.conditions) {
		return nil
	}
	switch method := &state.Spec.Bootstrap; {
	case method.Recovery != nil:
		origin = recoveryOrigin(one, origin, state, d.conditions)
	case method.PgBaseBackup != nil:
		origin.Args = []string{"instance", "pgbasebackup"}
	default:
		appSecret := names.AppSecret(state.Name)
		if own := method.InitDB.Secret; own != nil {
			appSecret = own.Name
		}
		origin.Args = []string{"instance", "init"}
		origin.Env = []corev1.EnvVar{podspec.SecretEnv(contract.EnvAppUser, appSecret, corev1.BasicAuthUsernameKey)}
	}
	if origin == nil || origin.Role == names.JobSnapshotRecovery {
		return origin
	}

	// Any other Job would take a raw snapshot for its own finished work.
	for _, claim := range one.Claims {
		if claim.IsFromSnapshot() {
			d.conditions.Stall(condition.Initialized, "WrongDataSource",
				"PVC %s was made from a snapshot, which spec.bootstrap no longer names. "+
					"Delete the instance's PVCs to start again.", claim.Name)
			d.ReleaseJobs(one)
			return nil
		}
	}
	return origin
}

// requireKeys reports the first key that the Job would read and that is missing. It returns whether all exist.
func requireKeys(origin *plan.Origin, state *observe.State, conditions condition.Reporter) bool {
	for _, ref := range origin.ConfigMaps {
		configMap := mc.ConfigMaps.Related(state.Objects, state.Namespace, ref.Name)
		if configMap == nil || configMap.Data[ref.Key] == "" {
			conditions.Hold(condition.Initialized, "ConfigMapMissing",
				"The spec refers to the key %s of ConfigMap %s. Create it.", ref.Key, ref.Name)
			return false
		}
	}
	for _, ref := range origin.Secrets {
		if requireSecretKey(ref, state, conditions) == nil {
			return false
		}
	}
	return true
}

// recoveryOrigin completes an origin for spec.bootstrap.recovery, or returns nil.
func recoveryOrigin(
	one *observe.Instance, origin *plan.Origin, state *observe.State, conditions condition.Reporter,
) *plan.Origin {
	recovery := state.Spec.Bootstrap.Recovery
	snapshots := recovery.VolumeSnapshots
	var source contract.Recovery
	if external := state.Spec.ExternalCluster(recovery.Source); external != nil {
		source.Store = external.BarmanObjectStore.Named(external.Name)
	}
	if recovery.RecoveryTarget != nil {
		source.BackupID = recovery.RecoveryTarget.BackupID
	}
	if recovery.Backup != nil {
		backup := requireBackup(recovery.Backup.Name, state, conditions)
		if backup == nil {
			return nil
		}
		source = contract.Recovery{Store: backup.Status.BarmanObjectStore, BackupID: backup.Status.BackupID}
		snapshots = backup.Status.Snapshots
		origin.Secrets = source.Store.SecretRefs()
	}
	origin.Args = []string{"instance", "restore"}
	origin.Env = []corev1.EnvVar{{Name: contract.EnvRecovery, Value: podspec.Literal(record.Encode(source))}}
	return withSnapshots(origin, snapshots, one, state, conditions)
}

// requireBackup returns nil, and says why, unless the Backup can be restored.
func requireBackup(name string, state *observe.State, conditions condition.Reporter) *v1alpha1.Backup {
	backup := observe.Backups.Related(state.Objects, state.Namespace, name)
	if backup != nil && backup.Status.Phase == v1alpha1.BackupPruned {
		var cause string
		if ready := meta.FindStatusCondition(backup.Status.Conditions, api.ConditionReady); ready != nil {
			cause = " It reports: " + ready.Message
		}
		conditions.Stall(condition.Initialized, "BackupPruned", "Backup %s is pruned. Name another.%s", name, cause)
		return nil
	}
	if backup == nil || backup.Status.Phase != v1alpha1.BackupCompleted {
		conditions.Hold(condition.Initialized, "WaitingForBackup",
			"Waiting for Backup %s to exist and to be completed.", name)
		return nil
	}
	return backup
}

// withSnapshots has a recovery start from snapshots, if there are any. It returns nil if one cannot be used.
func withSnapshots(
	origin *plan.Origin, snapshots *v1alpha1.SnapshotSources,
	one *observe.Instance, state *observe.State, conditions condition.Reporter,
) *plan.Origin {
	if snapshots == nil {
		return origin
	}
	origin.Snapshots = requireSnapshots(one, snapshots, state, conditions)
	if origin.Snapshots == nil {
		return nil
	}
	return asSnapshotRecovery(origin, one.DataClaim)
}

// requireSnapshots returns the snapshots of the volumes that are not yet bound, by the PVC's name.
// It returns nil, and says why, if one cannot be used.
func requireSnapshots(
	one *observe.Instance, sources *v1alpha1.SnapshotSources, state *observe.State, conditions condition.Reporter,
) map[string]*foreign.VolumeSnapshot {
	snapshots := map[string]*foreign.VolumeSnapshot{}
	for _, volume := range one.Volumes {
		name := observe.SnapshotName(sources, volume.Volume)
		snapshot := state.Snapshot(name)
		switch claim := volume.Claim; {
		case name == "":
		case claim != nil && (!claim.IsFromSnapshot() || claim.Spec.DataSource.Name != name):
			conditions.Stall(condition.Initialized, "WrongDataSource",
				"PVC %s was not made from VolumeSnapshot %s. Delete the instance's PVCs to start again.",
				claim.Name, name)
			return nil
		case claim != nil && claim.IsBound():
			// The volume no longer needs its snapshot.
		case !state.Objects.Manages(foreign.Snapshots.Resource):
			conditions.Stall(condition.Initialized, "SnapshotsOff",
				"VolumeSnapshots are switched off. Install statehook with optionalKinds.volumesnapshots=true.")
			return nil
		case snapshot == nil || !snapshot.Status.ReadyToUse:
			conditions.Hold(condition.Initialized, "WaitingForSnapshot",
				"Waiting for VolumeSnapshot %s to exist and to be ready to use.", name)
			return nil
		case !volume.CanHold(snapshot):
			conditions.Stall(condition.Initialized, "VolumeTooSmall",
				"VolumeSnapshot %s needs %s. Raise %s.size.", name, snapshot.Status.RestoreSize, volume.Field)
			return nil
		default:
			snapshots[volume.ClaimName] = snapshot
		}
	}
	return snapshots
}

// asSnapshotRecovery turns an origin's Job into the one that works on volumes filled from snapshots.
func asSnapshotRecovery(origin *plan.Origin, dataClaim *observe.Claim, flags ...string) *plan.Origin {
	origin.Role = names.JobSnapshotRecovery
	origin.Args = append([]string{"instance", "restoresnapshot"}, flags...)
	if dataClaim == nil {
		return origin
	}
	origin.Env = append(origin.Env, corev1.EnvVar{Name: contract.EnvVolumeUID, Value: string(dataClaim.UID)})
	if label := dataClaim.Annotations[contract.BackupLabelAnnotation]; label != "" {
		origin.Args = append(origin.Args, "--backuplabel="+podspec.Literal(label))
	}
	if tablespaces := dataClaim.Annotations[contract.TablespaceMapAnnotation]; tablespaces != "" {
		origin.Args = append(origin.Args, "--tablespacemap="+podspec.Literal(tablespaces))
	}
	return origin
}
