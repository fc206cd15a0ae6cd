package build

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

func claim(cluster *observe.Cluster, wanted plan.Claim) *corev1.PersistentVolumeClaim {
	volume := wanted.Volume
	metadata := instanceMetadata(cluster, wanted.Instance, volume.ClaimName)
	metadata.OwnerReferences = cluster.SecondOwners

	labels := metadata.Labels
	labels[contract.VolumeRoleLabel] = volume.Role
	if volume.Tablespace != "" {
		labels[contract.TablespaceLabel] = mc.LabelValue(volume.Tablespace)
	}
	if wanted.Role != "" {
		labels[contract.RoleLabel] = wanted.Role
		labels[contract.ShortRoleLabel] = wanted.Role
	}

	annotations := metadata.Annotations
	annotations[names.ClaimStatusAnnotation] = names.ClaimReady
	if wanted.Initializing {
		annotations[names.ClaimStatusAnnotation] = names.ClaimInitializing
	}
	if wanted.Detached {
		annotations[names.ClaimStatusAnnotation] = names.ClaimDetached
	}
	if volume.Role == contract.DataVolume {
		annotations[names.ImageAnnotation] = record.Encode(record.ImageOf(cluster.Spec))
		annotations[names.UpgradesAnnotation] = "true"
		annotations[names.ProvenanceAnnotation] = record.Encode(wanted.Provenance)
	}
	if cluster.Settings.AssignedUsers {
		annotations[names.UserAnnotation] = observe.UserOf(cluster.Spec).String()
	}
	if len(wanted.Partners) > 0 {
		annotations[names.PartnersAnnotation] = strings.Join(wanted.Partners, " ")
	}
	if wanted.Unused {
		annotations[names.UnusedAnnotation] = string(cluster.UID)
	}
	if wanted.Withdrawal != "" {
		annotations[names.WithdrawalAnnotation] = wanted.Withdrawal
	}
	if !wanted.Resize.At.IsZero() {
		annotations[names.ResizeAnnotation] = record.Encode(wanted.Resize)
	}
	maps.Copy(annotations, wanted.BackupFiles)
	recordRestores(cluster, &metadata)

	return &corev1.PersistentVolumeClaim{ObjectMeta: metadata, Spec: wanted.Spec}
}

// keptClaim follows spec.deletionPolicy, but no other change of the spec.
func keptClaim(cluster *observe.Cluster, applied *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	kept := withPresentRecord(cluster, applied)
	kept.OwnerReferences = cluster.SecondOwners
	metav1.SetMetaDataLabel(&kept.ObjectMeta, names.KeptLabel, cluster.Name)
	delete(kept.Labels, contract.RoleLabel)
	delete(kept.Labels, contract.ShortRoleLabel)
	return kept
}

func withPresentRecord(cluster *observe.Cluster, applied *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	updated := applied.DeepCopy()
	recordRestores(cluster, &updated.ObjectMeta)
	return updated
}

func recordRestores(cluster *observe.Cluster, claim *metav1.ObjectMeta) {
	if cluster.Restores.Version > 0 {
		metav1.SetMetaDataAnnotation(claim, names.RestoresAnnotation, record.Encode(cluster.Restores))
	}
}
