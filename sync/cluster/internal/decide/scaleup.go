package decide

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// scaleUp adds the replicas that the spec asks for, and those that replace others. They need data to copy.
func scaleUp(state *observe.State, d *draft) {
	if d.Lineup.HasData() {
		addInstances(state, d, state.WantedInstances()+d.replacements)
	}
}

// addInstances adds instances with the lowest free serials, until that many are active.
func addInstances(state *observe.State, d *draft, wanted int) {
	for serial := state.Generation*contract.SerialsPerGeneration + 1; len(d.Lineup.Active()) < wanted; serial++ {
		if contract.GenerationOfSerial(serial) != state.Generation {
			d.conditions.Stall(condition.InstancesScaled, "NamesUsedUp",
				"There is no name left for a new instance. Delete the PVCs of the detached ones.")
			return
		}
		name := names.Instance(state.Name, serial)
		// A name on the roster stands for commits that a new instance of that name would not have.
		if d.Lineup.All().Named(name) != nil || state.IsOnRoster(name) {
			continue
		}
		// The name stays taken until the ConfigMap has come back without it.
		if slices.Contains(state.Memory.Plan.Retiring, name) || state.Memory.RemembersSerial(state.Name, serial) {
			d.conditions.Wait(condition.InstancesScaled, "WaitingForName",
				"Waiting for ConfigMap %s to forget the former %s.", names.ConfigMap(state.Name), name)
			return
		}
		d.Lineup.Add(state.NewInstance(serial))
	}
}

// forgetLostInstances drops each instance of which no PVC is left, provided that a primary has the data.
func forgetLostInstances(state *observe.State, d *draft) {
	if state.Primary == nil {
		return
	}
	for _, one := range state.Instances {
		if len(one.LostClaims) == 0 || len(one.Claims) > 0 {
			continue
		}
		switch {
		case one.Pod == nil:
			d.Lineup.Forget(one)
		case one.Pod.Status.Phase != corev1.PodRunning:
			// The Pod could never start, and goes first.
			d.Release(one.Pod)
		}
	}
}
