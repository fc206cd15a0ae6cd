package decide

import (
	"slices"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// keepStop never ends a stop while its Backup asks for it, since the snapshots of one instance must be of one moment.
// It comes before the operations that disrupt, which then wait.
func keepStop(state *observe.State, d *draft) {
	stop := state.Memory.Plan.Stopped
	if slices.ContainsFunc(state.RequestedStops(), stop.Equal) {
		grantStop(stop, state, d)
	}
}

// beginStop has an instance stopped for a Backup's cold snapshots. It comes after those operations, and waits for them.
func beginStop(state *observe.State, d *draft) {
	if stops := state.RequestedStops(); len(stops) > 0 && !d.arbiter.isBusy() && state.CanSpareInstance() {
		grantStop(stops[0], state, d)
	}
}

func grantStop(stop contract.Stop, state *observe.State, d *draft) {
	one := state.Instances.Named(stop.Instance)
	if one == nil {
		return
	}
	d.arbiter.request(disruption{kind: stopPostgres, instance: one, stop: stop})
	var effect string
	if state.CommitsWaitWithout(one) {
		effect = " Commits wait meanwhile, because they lack a synchronous replica."
	}
	// A hold asks for further calls, of which one finds that the time has run out.
	d.conditions.Hold(condition.InstancesReady, "StoppedForSnapshots",
		"Pod %s keeps PostgreSQL stopped for a Backup's cold snapshots, until %s at the latest.%s "+
			"To end that, delete the Backup.", one.Name, stop.Until.UTC().Format(time.RFC3339), effect)
}
