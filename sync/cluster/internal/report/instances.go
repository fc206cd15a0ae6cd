package report

import (
	"strings"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// Instances says whether the instances serve, and whether they run with the spec.
func Instances(state *observe.State, lineup plan.Lineup, conditions condition.Reporter) {
	ignored := ignoredSettings(state)
	for _, one := range lineup.Active() {
		if lineup.IsRetiring(one) || (state.IsFenced(one) && one.Report.Fenced) {
			continue
		}
		if one.Pod == nil {
			conditions.Wait(condition.InstancesReady, "WaitingForPod",
				"Waiting for Pod %s, which is created once its volumes are ready.", one.Name)
			continue
		}
		if primary := state.LastPrimary(); primary != nil && state.IsFenced(primary) && primary.Report.Fenced {
			// The replicas can only say that they have no primary.
			continue
		}
		health(one, state.Primary, conditions)
		diskSpace(one, conditions)
		configuration(one, len(ignored) > 0, conditions)
	}
	for _, setting := range ignored {
		setting.report(conditions)
	}

	switch {
	case state.Primary == nil:
		conditions.Wait(condition.InstancesReady, "WaitingForPrimary", "Waiting for the managers to choose a primary.")
	case len(lineup.Active()) < state.WantedInstances():
		conditions.Wait(condition.InstancesReady, "WaitingForPod", "Waiting for a new replica.")
	case state.IsReplicaSite():
		conditions.Pass(condition.InstancesReady, "PrimaryReady",
			"Pod %s is the designated primary, and accepts reads.", state.Primary.Name)
	default:
		conditions.Pass(condition.InstancesReady, "PrimaryReady", "Pod %s accepts writes.", state.Primary.Name)
	}
}

func health(one, primary *observe.Instance, conditions condition.Reporter) {
	hasRoster := primary != nil && !primary.Lacks(contract.PlannedSwitchover)
	switch {
	case !one.IsHealthy():
		conditions.Wait(condition.InstancesReady, "WaitingForPod",
			"Waiting for Pod %s to accept writes or to stream. If that takes long, see its Events and log.", one.Name)
	case hasRoster && !one.HasCaughtUp:
		conditions.Wait(condition.InstancesReady, "WaitingForPod",
			"Waiting for Pod %s to catch up with the primary.", one.Name)
	}
	conditions.HoldForPod(condition.InstancesReady, one.Pod, condition.ImageSetting)
}

func diskSpace(one *observe.Instance, conditions condition.Reporter) {
	if one.Lacks(contract.DiskSpaceControl) {
		// The absence of the condition would say that there is room. The spec asks for nothing, so it is no warning.
		condition.ManagerTooOld(condition.Quietly(conditions), condition.DiskSpace, one.Name,
			"does not warn of a volume that is nearly full")
	}
	if warning := one.Report.SpaceWarning; warning != "" {
		conditions.Warn(condition.DiskSpace, "VolumeNearlyFull", "Pod %s reports: %s", one.Name, warning)
	}
	if problem := one.Report.Problem; strings.HasPrefix(problem, contract.DiskFull) {
		conditions.Stall(condition.VolumesReady, "DiskFull", "Pod %s reports: %s", one.Name, problem)
	}
}

// configuration repeats what a manager says about its input.
func configuration(one *observe.Instance, isPartIgnored bool, conditions condition.Reporter) {
	problem := problemBesideArchive(one.Report.Problem)
	// A ready Pod's problem with an earlier input may already be cured.
	isProblemCurrent := one.HasAppliedInput || !mc.PodReady(one.Pod)
	switch {
	case strings.HasPrefix(problem, contract.DiskFull):
		// diskSpace has reported it.
	case problem != "" && isProblemCurrent:
		conditions.Hold(condition.ConfigApplied, "InstanceProblem", "Pod %s reports: %s", one.Name, problem)
	case !one.HasAppliedInput:
		message := "Waiting for Pod " + one.Name + " to apply the settings, the passwords and the certificates."
		if problem != "" {
			// It may be the very cause of the wait, such as a chore that hangs.
			message += " Its last report says: " + problem
		}
		conditions.Wait(condition.ConfigApplied, "Applying", "%s", message)
	case isPartIgnored:
		// A pass would outrank the warning about it.
	default:
		conditions.Pass(condition.ConfigApplied, "Applied",
			"The settings, the passwords and the certificates are in use.")
	}
}

// MissingReferences names what a new Pod would lack. The Cluster stays Ready while all its Pods run and none is
// to be replaced.
func MissingReferences(state *observe.State, lineup plan.Lineup, conditions condition.Reporter) {
	if len(state.MissingReferences) == 0 {
		return
	}
	needsNewPod := lineup.Active().Any(func(one *observe.Instance) bool {
		return !mc.PodReady(one.Pod) || one.IsOutdated()
	})
	severity := conditions.Warn
	if needsNewPod {
		severity = conditions.Hold
	}
	severity(condition.ReferencesFound, "ReferenceMissing",
		"No new Pod can start, and no running one is replaced, without %s. "+
			"Create what is missing, or correct the spec.", strings.Join(state.MissingReferences, ", "))
}
