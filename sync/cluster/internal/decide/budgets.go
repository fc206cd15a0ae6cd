package decide

import (
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// limitEvictions lets a drain evict one instance at a time. That may be the primary, which hands its role over when
// its Pod is told to stop.
func limitEvictions(state *observe.State, d *draft) {
	d.Release(mc.Budgets.Child(state.Objects, names.PrimaryBudget(state.Name)))

	active := d.Lineup.Active()
	window := state.Spec.NodeMaintenanceWindow
	count := max(len(active), state.WantedInstances())
	isAlone := count == 1
	if !*state.Spec.EnablePDB || (isAlone && window.WaitsForNodes()) {
		d.Release(mc.Budgets.Child(state.Objects, state.Name))
		return
	}

	// A Pod is ready before it has caught up, so readiness alone does not show that it could take over.
	caughtUp := active.Where(func(one *observe.Instance) bool { return one.HasCaughtUp })
	// An instance whose node does not come back is not evicted, but replaced. Its Pod must stay until it has retired,
	// although it stops serving before that.
	d.Budget = &plan.Budget{MinAvailable: count, KeepsUnready: window.LeavesNodes()}
	if len(caughtUp) == count && !isAlone && !window.LeavesNodes() {
		d.Budget.MinAvailable--
	}
}
