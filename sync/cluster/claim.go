package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
)

// The values of annotationClaimStatus. A Pod starts only on a ready data volume.
const (
	claimInitializing = "initializing"
	claimReady        = "ready"
)

func isReady(claim *corev1.PersistentVolumeClaim) bool {
	return claim != nil && claim.Annotations[annotationClaimStatus] == claimReady
}

func (p *planner) wantClaims(of instance) {
	for _, volume := range of.volumes {
		observed := mc.Claims.Child(p.Observed, volume.claim)
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: p.retained(p.instanceMetadata(volume.claim, of))}
		p.describeClaim(claim, volume, of)
		if observed == nil {
			claim.Spec = newClaimSpec(volume)
		} else {
			claim.Spec = p.resizedClaimSpec(observed, volume)
		}
		p.res.Want(claim)
		p.reportClaim(observed, volume)
	}
}

func (p *planner) describeClaim(claim *corev1.PersistentVolumeClaim, volume volume, of instance) {
	claim.Labels[labelClaimRole] = string(volume.role)
	if volume.tablespace != "" {
		claim.Labels[labelTablespace] = mc.LabelValue(volume.tablespace)
	}
	if role := p.observedRole(of); role != "" {
		claim.Labels[pgpod.RoleLabel], claim.Labels[pgpod.ShortRoleLabel] = role, role
	}
	claim.Annotations[annotationClaimStatus] = claimReady
	if volume.role == roleData && !p.hasData(of) {
		claim.Annotations[annotationClaimStatus] = claimInitializing
	}
}

// observedRole is the role that the instance's manager last claimed.
func (p *planner) observedRole(of instance) string {
	if pod := mc.Pods.Child(p.Observed, of.name); pod != nil && pod.Labels[pgpod.RoleLabel] != "" {
		return pod.Labels[pgpod.RoleLabel]
	}
	if claim := mc.Claims.Child(p.Observed, of.name); claim != nil {
		return claim.Labels[pgpod.RoleLabel]
	}
	return ""
}

func newClaimSpec(volume volume) corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: volume.storage.StorageClass,
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *volume.storage.Size}},
	}
}

// resizedClaimSpec changes the size alone, and only when Kubernetes allows it. The API server refuses
// a whole update for one bad field, and the hook would never hear of it.
func (p *planner) resizedClaimSpec(observed *corev1.PersistentVolumeClaim, volume volume) corev1.PersistentVolumeClaimSpec {
	size, wanted := observed.Spec.Resources.Requests[corev1.ResourceStorage], *volume.storage.Size
	switch comparison := wanted.Cmp(size); {
	case comparison < 0:
		p.res.Warn(ConditionVolumesSized, "ShrinkSkipped", "%s.size is %s, but PVC %s already has %s, and volumes cannot shrink.", volume.field, &wanted, volume.claim, &size)
	case comparison > 0 && observed.Status.Phase != corev1.ClaimBound:
		p.res.Warn(ConditionVolumesSized, "NotBound", "PVC %s will grow to %s once it is bound.", volume.claim, &wanted)
	case comparison > 0 && !p.canExpand(observed):
		p.res.Warn(ConditionVolumesSized, "ExpansionNotAllowed", "PVC %s cannot grow to %s until its StorageClass has allowVolumeExpansion: true.", volume.claim, &wanted)
	case comparison > 0:
		size = wanted
	}
	spec := mc.Claims.Applied(p.Observed, volume.claim).Spec
	spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: size}
	return spec
}

func (p *planner) canExpand(claim *corev1.PersistentVolumeClaim) bool {
	if claim.Spec.StorageClassName == nil {
		return false
	}
	class := mc.StorageClasses.Related(p.Observed, "", *claim.Spec.StorageClassName)
	return class != nil && class.AllowVolumeExpansion != nil && *class.AllowVolumeExpansion
}

func (p *planner) reportClaim(observed *corev1.PersistentVolumeClaim, volume volume) {
	switch {
	case observed == nil:
		p.res.Wait(ConditionVolumesReady, "WaitingForVolume", "Waiting for PVC %s to be created. If that takes long, see the Cluster's Events.", volume.claim)
	case observed.DeletionTimestamp != nil:
		p.res.Stall(ConditionVolumesReady, "VolumeDeleted", "PVC %s was deleted, and goes when its Pod stops. To keep the data, take a dump now, "+
			"or set its PersistentVolume's reclaim policy to Retain.", volume.claim)
	case observed.Status.Phase != corev1.ClaimBound:
		p.res.Wait(ConditionVolumesReady, "WaitingForVolume", "Waiting for PVC %s to be bound. If that takes long, see its Events.", volume.claim)
	default:
		p.res.Pass(ConditionVolumesReady, "VolumesBound", "Every volume is bound.")
	}
}
