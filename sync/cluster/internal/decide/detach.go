package decide

import (
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// detach gives up a stranded instance that a new one has replaced. Its manager cannot confirm that it is not the
// primary, so nothing of its data is deleted. Its data PVC gets a mark, and from then on it is [observe.Detached].
func detach(one *observe.Instance, state *observe.State, d *draft) {
	if state.IsOnRoster(one.Name) {
		// Without its kubelet it may go on streaming, so the primary has to be told.
		d.Lineup.Retire(one)
		d.conditions.Wait(condition.InstancesScaled, "Detaching",
			"%s is given up once the primary no longer counts on it for any commit.", one.Name)
		return
	}
	d.conditions.Wait(condition.InstancesScaled, "Detaching", "Waiting for PVC %s to be marked as detached.", one.Name)
	d.Lineup.Deactivate(one)
	keepDetachedClaims(one, state, d)
}

// keepDetached leaves each detached instance its PVCs, and nothing else.
func keepDetached(state *observe.State, d *draft) {
	for _, one := range d.Lineup.All().In(observe.Detached) {
		keepDetachedClaims(one, state, d)
		d.ReleaseWorkloads(one)
	}
}

// keepDetachedClaims lets the PVCs follow spec.deletionPolicy, but no change of size or class.
func keepDetachedClaims(one *observe.Instance, state *observe.State, d *draft) {
	for _, volume := range one.Volumes {
		if volume.Claim == nil || volume.Claim.IsDeleted() {
			continue
		}
		claim := describeClaim(one, volume, state)
		claim.Spec = mc.Claims.Applied(state.Objects, volume.ClaimName).Spec
		claim.Role = ""
		claim.Detached = true
		d.Claims = append(d.Claims, claim)
	}
}
