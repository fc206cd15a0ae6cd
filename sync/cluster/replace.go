package cluster

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	mc "github.com/statehook/statehook/metacontroller"
)

// A replacement is one instance too many. Once it has caught up, the scale-down takes the one that it replaces.

// replacements is one for each instance whose data is spent, as a quorum may need them all. A move has one at a time.
func (p *planner) replacements() int {
	count := len(slices.DeleteFunc(p.usable(), func(one *instance) bool { return !one.isSpent() }))
	if count == 0 && p.mayMove() {
		count = 1
	}
	if count == 0 || p.primary() == nil || slices.ContainsFunc(p.instances, func(one *instance) bool { return one.departing }) ||
		!p.managersCan(p.res.Warn, ConditionInstancesScaled, "replace an instance") {
		return 0
	}
	return count
}

func (p *planner) mayMove() bool {
	usable := p.usable()
	i := slices.IndexFunc(usable, func(one *instance) bool { return one.filled && p.misfit(one) != "" })
	if i < 0 {
		return false
	}
	p.res.Wait(ConditionVolumesSized, "Replacing", "The instances are replaced one at a time, because %s.", p.misfit(usable[i]))
	// The primary's verdict must be about these very sizes.
	primary := p.primary()
	if primary == nil || !primary.hasOldManager() && !p.knowsSpec(primary) {
		return false
	}
	if primary.report.TooSmall != "" {
		p.res.Stall(ConditionVolumesSized, "SizeTooSmall", "No instance is replaced: %s. Raise the size.", primary.report.TooSmall)
	}
	return primary.report.TooSmall == ""
}

// misfit says why an instance needs new volumes. It is "" unless the spec asks for that.
func (p *planner) misfit(of *instance) string {
	for _, volume := range of.volumes {
		if claim := mc.Claims.Child(p.Observed, volume.claim); claim != nil {
			if why := p.claimMisfit(claim, volume); why != "" {
				return why
			}
		}
	}
	return ""
}

func (p *planner) claimMisfit(claim *corev1.PersistentVolumeClaim, volume volume) string {
	storage := &p.cluster.Spec.Storage
	if !storage.Replace {
		return ""
	}
	wanted := volume.Storage.ClaimSpec()
	size, wantedSize := claim.Spec.Resources.Requests.Storage(), wanted.Resources.Requests.Storage()
	fixed := !ptr.Deref(storage.ResizeInUseVolumes, true) || mc.StorageClasses.Known(p.Observed) && !p.canExpand(claim)
	switch {
	case wanted.StorageClassName != nil && *wanted.StorageClassName != ptr.Deref(claim.Spec.StorageClassName, ""):
		return fmt.Sprintf("PVC %s is not of the class %q", claim.Name, *wanted.StorageClassName)
	case wantedSize.Cmp(*size) < 0:
		return fmt.Sprintf("PVC %s cannot shrink to %s", claim.Name, wantedSize)
	case wantedSize.Cmp(*size) > 0 && fixed:
		return fmt.Sprintf("PVC %s cannot grow to %s", claim.Name, wantedSize)
	}
	return ""
}
