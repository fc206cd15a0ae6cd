package decide

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// roll brings a changed spec to the instances that need a new Pod or a restart of PostgreSQL for it, one at a
// time: first any that is down anyway, then the replicas, and the primary last. One that does not come back
// stops the rest.
func roll(state *observe.State, d *draft) {
	// The kubelet may refresh the plan before it stops the Pod, so the primary is told to stay until that has gone.
	staying := state.Instances.Named(state.Memory.Plan.Stay)
	if staying != nil && staying.Pod != nil && staying.Pod.DeletionTimestamp != nil {
		d.stayingPrimary = staying.Name
	}

	due, blocker := surveyRoll(state, &d.Lineup)
	if len(due) == 0 || d.arbiter.isBusy() {
		return
	}
	// The new spec may be the cure of an instance that cannot run, and so of the others that wait for it.
	crashing := due.First((*observe.Instance).IsCrashLooping)
	if crashing != nil && crashing.IsOutdated() && state.CanReplacePod(crashing) {
		d.arbiter.request(disruption{kind: replacePod, instance: crashing})
		return
	}

	// One that has been told to restart may be at it, and its report does not show that.
	wasTold := func(one *observe.Instance) bool { return one.Name == state.Memory.Plan.Restart }
	next := pick(due,
		wasTold,
		func(one *observe.Instance) bool { return !one.IsHealthy() },
		func(one *observe.Instance) bool { return !one.HasPrimaryLabel() },
	)
	// A replica that has yet to read the spec may turn out to need a restart too, and to come first.
	orderMayChange := !wasTold(next) && (next == state.Primary || !next.IsOutdated()) &&
		d.Lineup.Active().Any(hasYetToReadSpec)

	switch {
	case blocker != nil && mustWaitFor(blocker, next):
		d.conditions.Wait(condition.InstancesReady, "RestartPending",
			"Pod %s restarts once %s is healthy, or when you delete it.", next.Name, blocker.Name)
	case next.IsOutdated() && !state.CanReplacePod(next):
		d.conditions.Wait(condition.InstancesReady, "RestartPending",
			"Pod %s will be replaced once its volumes, and all else that a new Pod needs, are in place.", next.Name)
	case state.Primary == nil && mc.PodReady(next.Pod):
		// It may be about to take over.
	case orderMayChange:
		d.conditions.Wait(condition.InstancesReady, "RestartPending",
			"Pod %s restarts once all instances have read the spec.", next.Name)
	case next == state.Primary:
		rollPrimary(state, d)
	default:
		restart(next, d)
	}
}

// surveyRoll returns the instances that wait for their restart. The blocker is one that has had its turn, or
// needs none, and is not well. It may be nil.
func surveyRoll(state *observe.State, lineup *plan.Lineup) (due observe.Instances, blocker *observe.Instance) {
	for _, one := range lineup.Active() {
		switch {
		case one.Phase == observe.Initializing, one.Phase == observe.Retired:
		case state.IsFenced(one):
			// Someone may be at work in its Pod.
			blocker = one
		case one.NeedsRestart() && one.Pod.DeletionTimestamp == nil:
			due = append(due, one)
		case lineup.IsRetiring(one) && !one.NeedsRestart():
		case blocksRoll(one, lineup.All()):
			blocker = one
		}
	}
	return due, blocker
}

func blocksRoll(one *observe.Instance, all observe.Instances) bool {
	switch one.Phase {
	case observe.Primary, observe.Replica:
		return one.Report.Refused
	case observe.Diverged:
		// If a manager is too old to replace the instance, its replacement waits for this very roll.
		canBeReplaced := all.Lacking(contract.Retirement) == nil
		return canBeReplaced && (!one.IsHealthy() || one.Report.Refused)
	}
	return true
}

// mustWaitFor lets an instance that is down restart in spite of a diverged one, as it cannot make things worse.
// Any other blocker may be down because of the new spec.
func mustWaitFor(blocker, next *observe.Instance) bool {
	return next.IsHealthy() || blocker.Phase != observe.Diverged
}

func hasYetToReadSpec(one *observe.Instance) bool {
	return one.IsHealthy() && !one.HasReadSpec && !one.Lacks(contract.PlannedSwitchover)
}

// rollPrimary follows spec.primaryUpdateMethod and spec.primaryUpdateStrategy.
func rollPrimary(state *observe.State, d *draft) {
	primary := state.Primary
	hasReplicas := d.Lineup.Active().Except(primary).Any((*observe.Instance).HasData)
	// Replicas cannot lower a limit such as max_connections before their primary does. A successor would still
	// have the higher one, and would need a switchover of its own.
	onlyLowersLimit := primary.Report.LowersLimit && !primary.IsOutdated()
	canSwitchOver := hasReplicas && !onlyLowersLimit && !primary.Lacks(contract.PlannedSwitchover)
	if state.Spec.PrimaryUpdateMethod == v1alpha1.UpdateBySwitchover && canSwitchOver {
		switchAwayFrom(primary, state, d)
		return
	}

	if hasReplicas {
		d.stayingPrimary = primary.Name
	}
	switch {
	case state.IsSupervised():
		d.conditions.Stall(condition.InstancesReady, "AwaitingRestart",
			"Only the primary is left, and spec.primaryUpdateStrategy is supervised. Delete Pod %s to restart it.",
			primary.Name)
	case hasReplicas && primary.IsOutdated() && !knowsToStay(primary, state):
		d.conditions.Wait(condition.InstancesReady, "RestartPending",
			"Pod %s is replaced once it knows that it is to stay the primary.", primary.Name)
	default:
		restart(primary, d)
	}
}

// knowsToStay reports whether the primary has read that it is to keep its role when its Pod stops.
func knowsToStay(primary *observe.Instance, state *observe.State) bool {
	return state.Memory.Plan.Stay == primary.Name && primary.HasAppliedInput
}

func restart(one *observe.Instance, d *draft) {
	kind := restartPostgres
	if one.IsOutdated() {
		kind = replacePod
	}
	d.arbiter.request(disruption{kind: kind, instance: one})
	d.conditions.Wait(condition.InstancesReady, "Restarting", "Pod %s is being restarted.", one.Name)
}
