package decide

import (
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// switchOver passes on the switchover that the user asks for with an annotation:
//
//  1. Wait until the named replica has caught up.
//  2. Put the wish into [contract.Plan.Switchover]. The managers carry it out when it is safe: the primary
//     shuts down, and the replica takes the Lease once it has all of the WAL. Before that, the primary waits
//     a limited time for the replica to copy its logical slots.
//  3. See the replica as the primary, and remember the request as done, so that it undoes no later failover.
func switchOver(state *observe.State, d *draft) {
	if d.isCuttingOver {
		keepSwitchoverDone(state, d)
		return
	}
	request := strings.TrimSpace(state.Annotations[v1alpha1.SwitchoverAnnotation])
	if request == "" {
		return
	}
	// Text after an "@" only makes a new request for the same instance.
	name, _, _ := strings.Cut(request, "@")
	target := d.Lineup.All().Named(name)
	isPrimary := target != nil && target == state.Primary
	old := state.Instances.Lacking(contract.PlannedSwitchover)

	switch {
	case isPrimary || request == state.Memory.DoneSwitchover:
		d.doneSwitchover = request
		d.conditions.Note(condition.SwitchedOver, true, "Done", "The request %q has been carried out.", request)
	case target == nil:
		d.conditions.Warn(condition.SwitchedOver, "UnknownInstance",
			"The annotation %s names %q, which is no instance of this Cluster. Correct it, or remove it.",
			v1alpha1.SwitchoverAnnotation, name)
	case old != nil:
		condition.ManagerTooOld(d.conditions.Warn, condition.SwitchedOver, old.Name, "cannot switch over")
	case state.Primary == nil || !canTakeOver(target, &d.Lineup) || state.IsFenced(target):
		d.conditions.Wait(condition.SwitchedOver, "WaitingForReplica",
			"%s takes over once it has caught up with a primary. To call that off, remove the annotation %s.",
			name, v1alpha1.SwitchoverAnnotation)
	default:
		d.arbiter.request(disruption{kind: requestedSwitchover, instance: state.Primary, successor: target})
		awaitSwitchover(condition.SwitchedOver, state.Primary, target, d)
	}
}

// keepSwitchoverDone stands in for [switchOver]. A request that was forgotten would be carried out again.
func keepSwitchoverDone(state *observe.State, d *draft) {
	d.doneSwitchover = state.Memory.DoneSwitchover
}

// switchAwayFrom moves the role off a primary that is to be restarted or given up.
func switchAwayFrom(primary *observe.Instance, state *observe.State, d *draft) {
	// A successor that is itself due for a restart or a replacement would soon have to hand over again.
	candidates := d.Lineup.Active().Except(primary).Where(func(one *observe.Instance) bool {
		return canTakeOver(one, &d.Lineup) && !one.MustMove() && !one.NeedsRestart() && !state.IsFenced(one)
	})
	if len(state.Spec.PostgreSQL.ZoneLabels()) > 0 && len(candidates) > 0 {
		candidates = candidates.Where(func(one *observe.Instance) bool {
			return d.Lineup.Active().CountApartFrom(one) >= state.Spec.PostgreSQL.Synchronous.Quorum()
		})
		if len(candidates) == 0 {
			d.conditions.Hold(condition.InstancesReady, "SameZone",
				"No replica can take over from %s, because its commits would lack replicas in another zone. "+
					"Add one in a further zone.", primary.Name)
			return
		}
	}
	successor := candidates.First(func(one *observe.Instance) bool { return len(missingSlots(primary, one)) == 0 })
	if successor == nil && len(candidates) > 0 {
		successor = candidates[0]
	}
	switch {
	case successor == nil:
		d.conditions.Wait(condition.InstancesReady, "WaitingForReplica",
			"Waiting for a replica that can take over from %s.", primary.Name)
	case state.IsSupervised():
		request := successor.Name
		if request == state.Memory.DoneSwitchover {
			request += "@again"
		}
		d.conditions.Stall(condition.InstancesReady, "AwaitingSwitchover",
			"Only the primary %s is left, and spec.primaryUpdateStrategy is supervised. "+
				"Annotate the Cluster with %s=%s.",
			primary.Name, v1alpha1.SwitchoverAnnotation, request)
	default:
		d.arbiter.request(disruption{kind: automaticSwitchover, instance: primary, successor: successor})
		awaitSwitchover(condition.InstancesReady, primary, successor, d)
	}
}

// awaitSwitchover says what a switchover that has been granted waits for, and which logical slots it loses.
func awaitSwitchover(conditionType string, primary, successor *observe.Instance, d *draft) {
	missing := strings.Join(missingSlots(primary, successor), ", ")
	switch {
	case missing == "":
		d.conditions.Wait(conditionType, "SwitchingOver",
			"Waiting for %s to take over from %s.", successor.Name, primary.Name)
	case primary.Report.LogicalSlots.Obstacle != "":
		d.conditions.Wait(conditionType, "SwitchingOver",
			"Waiting for %s to take over from %s. That loses these logical slots: %s.",
			successor.Name, primary.Name, missing)
	default:
		d.conditions.Wait(conditionType, "CopyingLogicalSlots",
			"%s takes over from %s once it has copied these logical slots: %s. Keep their consumers running. "+
				"After %d minutes it takes over without them.",
			successor.Name, primary.Name, missing, contract.LogicalSlotWaitMinutes)
	}
}

// missingSlots are the logical slots that the replica would lack as the primary.
func missingSlots(primary, replica *observe.Instance) []string {
	return primary.Report.LogicalSlots.MissingFrom(replica.Report.LogicalSlots.Copies)
}

func canTakeOver(replica *observe.Instance, lineup *plan.Lineup) bool {
	// Unless the replica has the WAL that still waits for the archive, the former primary could not follow it
	// until the store has taken that.
	archive := replica.Report.Archive
	isCopyingWAL := archive != nil && !archive.Checked
	return replica.HasCaughtUp && !isCopyingWAL && !lineup.IsRetiring(replica)
}
