package decide

import (
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// replace asks for extra instances in place of those that can never be the primary, are stranded, or must move.
// scaleUp adds them. Once they have caught up, the Cluster has too many, and scaleDown gives up the old ones.
func replace(state *observe.State, d *draft) {
	// All unfit instances are replaced at once, as a quorum may need them all.
	count := len(d.Lineup.Active().Where(isUnfit))
	if count == 0 {
		count = max(moveToNewVolumes(state, d), leaveCordonedNodes(d))
	}
	if count == 0 || state.Primary == nil || d.Lineup.All().Any(isAboutToGo) {
		return
	}
	if old := state.Instances.Lacking(contract.Retirement); old != nil {
		condition.ManagerTooOld(d.conditions.Warn, condition.InstancesScaled, old.Name, "cannot replace an instance")
		return
	}
	d.replacements = count
}

func isUnfit(one *observe.Instance) bool {
	return one.CanNeverBePrimary() || (one.IsStranded && one.HasData())
}

// isAboutToGo is false of a departing instance whose node is lost, because that may never end.
func isAboutToGo(one *observe.Instance) bool {
	return one.Phase == observe.Departing && !one.IsStranded
}

// leaveCordonedNodes carries out spec.nodeMaintenanceWindow. It returns how many instances to replace now: none or one.
func leaveCordonedNodes(d *draft) int {
	one := d.Lineup.Active().First(func(one *observe.Instance) bool { return one.IsOnCordonedNode })
	if one == nil {
		return 0
	}
	d.conditions.Wait(condition.InstancesScaled, "LeavingNode",
		"%s is being replaced, because its node %s is cordoned.", one.Name, one.Pod.Spec.NodeName)
	return 1
}

// moveToNewVolumes carries out spec.storage.replace. It returns how many instances to replace now: none or one.
func moveToNewVolumes(state *observe.State, d *draft) int {
	outgrown := d.Lineup.Active().First(func(one *observe.Instance) bool {
		return one.HasData() && one.NeedsNewVolumes()
	})
	if outgrown == nil {
		return 0
	}
	d.conditions.Wait(condition.VolumesSized, "Replacing",
		"The instances are replaced one at a time, because %s.", outgrown.VolumeMismatch())

	primary := state.Primary
	if primary == nil {
		return 0
	}
	// The primary says whether the data fits, and that must be about these very sizes. A manager that is too
	// old never says so, and is reported by the caller.
	if !primary.HasReadSpec && !primary.Lacks(contract.Retirement) {
		return 0
	}
	if tooSmall := primary.Report.TooSmall; tooSmall != "" {
		d.conditions.Stall(condition.VolumesSized, "SizeTooSmall",
			"No instance is replaced: %s. Raise the size.", tooSmall)
		return 0
	}
	return 1
}
