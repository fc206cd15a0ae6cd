package observe

import (
	"slices"

	"github.com/statehook/statehook/internal/contract"
)

// Phase says where an instance is in its life. It follows from the observed children alone.
//
// An instance starts as Initializing, and then moves between Down, Replica and Primary. When it is given up,
// it becomes Retired and then Departing. Diverged and Lost are the two ways in which its data can fail.
// One whose node is lost cannot retire, and becomes Detached.
type Phase string

// If several phases fit an instance, it has the first.
const (
	// Detached was replaced while it was stranded. Its PVCs are kept, and it never runs again.
	Detached Phase = "Detached"
	// Departing is an instance that was given up, once the deletion of its PVCs has begun.
	Departing Phase = "Departing"
	// Lost lacks a PVC that held its data. No empty one ever takes its place.
	Lost Phase = "Lost"
	// Initializing has no data directory yet. A Job makes the first one, or copies it from the primary.
	Initializing Phase = "Initializing"
	// Retired has a manager that has promised never to become the primary.
	Retired Phase = "Retired"
	// Diverged has data that cannot follow the primary any more.
	Diverged Phase = "Diverged"
	// Primary accepts writes.
	Primary Phase = "Primary"
	// Replica is ready, and streams from the primary.
	Replica Phase = "Replica"
	// Down has its data but does not serve: its Pod is missing, is not ready, or does not stream.
	Down Phase = "Down"
)

func phaseOf(one, primary *Instance, lastPlan contract.Plan) Phase {
	switch {
	case isDetached(one):
		return Detached
	case isDeparting(one, lastPlan):
		return Departing
	case len(one.LostClaims) > 0:
		return Lost
	case !one.Filled:
		return Initializing
	case one.Report.Retired:
		return Retired
	case one.Report.Diverged:
		return Diverged
	case one == primary:
		return Primary
	case one.IsHealthy():
		return Replica
	}
	return Down
}

// isDetached lets the data PVC decide, so that a user can take the mark back with one annotation.
func isDetached(one *Instance) bool {
	if one.DataClaim != nil {
		return one.DataClaim.IsDetached()
	}
	return slices.ContainsFunc(one.Claims, (*Claim).IsDetached)
}

func isDeparting(one *Instance, lastPlan contract.Plan) bool {
	deletionBegun := len(one.LostClaims) > 0 || slices.ContainsFunc(one.Claims, (*Claim).IsDeleted)
	if !deletionBegun {
		return false
	}
	if one.HasConfirmedRetirement() {
		return true
	}
	// The Pod with the confirmation has gone already, or the user has deleted the PVCs of one that cannot run.
	return one.HasOnlyDeletedClaims() && !one.HasPrimaryLabel() && slices.Contains(lastPlan.Retiring, one.Name)
}
