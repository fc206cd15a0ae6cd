package decide

import (
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

const (
	// stayLimit is how long a hibernation waits for the primary to learn that it is to keep its role.
	stayLimit = 2 * time.Minute
	// wakeLimit is how long the replicas wait for the primary to come back from a hibernation.
	wakeLimit = 5 * time.Minute
)

// hibernates reports whether the user asks for it, and nothing is in the way.
func hibernates(state *observe.State) bool {
	return state.Pauses.Hibernate && obstacleToHibernation(state) == ""
}

// obstacleToHibernation names the work that would be lost with the Pods and the Jobs, or is "".
func obstacleToHibernation(state *observe.State) string {
	switch {
	case state.Memory.Plan.Hibernation.IsOn():
		return ""
	case state.SpecInvalid:
		return "its spec is corrected"
	case !state.Initialized:
		return "the first instance has its data"
	case state.Restores.Staged.ChangesVersion():
		return "the change of its major version is carried out, or is taken back"
	case state.Staged != nil:
		return "spec.restore is carried out, or is called off"
	case state.Memory.Plan.Stopped.IsInForce(state.Objects.Now):
		return "a Backup has taken its cold snapshots"
	}
	return ""
}

// awaitHibernation is among the usual operations, which run for as long as there is an obstacle.
func awaitHibernation(state *observe.State, d *draft) {
	if state.Pauses.Hibernate {
		d.conditions.Wait(condition.Hibernated, condition.ReasonWaitingForWork,
			"The Cluster hibernates once %s.", obstacleToHibernation(state))
	}
}

// hibernate removes the Pods, in an order that leaves the primary its role and the replicas all of its WAL:
//
//  1. Tell the primary to stay, and wait until it has read that.
//  2. Delete its Pod, and wait until that has gone.
//  3. Delete the others.
//
// A Job that copies a new replica is deleted at once, and starts again afterwards.
func hibernate(state *observe.State, d *draft) {
	d.hibernation = state.Memory.Plan.Hibernation
	if !d.hibernation.IsOn() {
		d.hibernation = contract.Hibernation{Since: nowInSeconds(state)}
	}
	primary := state.LastPrimary()
	if primary != nil {
		d.stayingPrimary = primary.Name
	}
	for _, one := range state.Instances.In(observe.Initializing) {
		d.ReleaseJobs(one)
	}

	// A detached instance is on a lost node, where its Pod may be listed for ever.
	running := state.Instances.Where(func(one *observe.Instance) bool {
		return one.Pod != nil && one.Phase != observe.Detached
	})
	if len(running) == 0 {
		const message = "The Pods are gone, and the volumes are kept. To start again, remove the annotation %s."
		d.conditions.Note(condition.Hibernated, true, "Hibernated", message, v1alpha1.HibernationAnnotation)
		d.conditions.Wait(condition.InstancesReady, "Hibernated", message, v1alpha1.HibernationAnnotation)
		return
	}

	switch {
	case !state.Memory.Plan.Hibernation.IsOn() || mustTellToStay(state, d):
		d.conditions.Wait(condition.Hibernated, "Hibernating",
			"Waiting for the managers to learn of the hibernation, for %s at most.", stayLimit)
		for _, one := range running {
			d.Pods = append(d.Pods, plan.Pod{Instance: one, InputHash: state.InputHash})
		}
	case primary != nil && timeLeftToStop(primary, state) > 0:
		d.conditions.ResyncAfter(timeLeftToStop(primary, state))
		removePods(observe.Instances{primary}, d)
	default:
		removePods(running, d)
	}
}

func mustTellToStay(state *observe.State, d *draft) bool {
	primary := state.Primary
	if primary == nil || primary.Pod.DeletionTimestamp != nil || len(state.Instances) == 1 {
		return false
	}
	return !knowsToStay(primary, state) && hasTimeLeft(d.hibernation.Since.Add(stayLimit), state, d)
}

func removePods(instances observe.Instances, d *draft) {
	var pods []string
	for _, one := range instances {
		d.Release(one.Pod)
		pods = append(pods, one.Name)
		if one.LostNode != "" {
			d.conditions.Hold(condition.Hibernated, "NodeLost",
				"Pod %s cannot go, because its node %s is lost. Bring the node back, or delete it.",
				one.Name, one.LostNode)
		}
		d.conditions.HoldForPod(condition.Hibernated, one.Pod, condition.ImageSetting)
	}
	d.conditions.Wait(condition.Hibernated, "Hibernating",
		"Waiting for these Pods to stop: %s.", strings.Join(pods, ", "))
}

// keepHibernatedVolumes lets the PVCs with data follow the spec. The others stay as they are.
func keepHibernatedVolumes(state *observe.State, d *draft) {
	for _, one := range d.Lineup.Active().Where((*observe.Instance).HasData) {
		keepClaims(one, nil, state, d)
		releaseFinishedJobs(one, d)
	}
}

// endHibernation starts the primary first. A replica that came up before it would take over, and one that was
// behind when it stopped would lose commits by that.
func endHibernation(state *observe.State, d *draft) {
	last := state.Memory.Plan.Hibernation
	if last.Since.IsZero() {
		return
	}
	if last.IsOn() {
		last = contract.Hibernation{Since: nowInSeconds(state), IsEnding: true}
	}
	primary := state.LastPrimary()
	isAwaited := primary != nil && primary != state.Primary && primary.HasData() && !primary.Report.Fenced
	if !isAwaited || !hasTimeLeft(last.Since.Add(wakeLimit), state, d) {
		return
	}
	d.hibernation = last
	d.wakesFirst = primary
	d.conditions.Wait(condition.Hibernated, "Waking",
		"The primary %s starts first. The replicas follow once it serves, or after %s.", primary.Name, wakeLimit)
}

// hasTimeLeft asks for a call at the deadline, if that is still to come.
func hasTimeLeft(deadline time.Time, state *observe.State, d *draft) bool {
	left := deadline.Sub(state.Objects.Now)
	if left > 0 {
		d.conditions.ResyncAfter(left)
	}
	return left > 0
}

func nowInSeconds(state *observe.State) time.Time {
	return state.Objects.Now.UTC().Truncate(time.Second)
}
