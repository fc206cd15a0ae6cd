package report

import (
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// Fences says whether the instances that the user has fenced have stopped.
func Fences(state *observe.State, lineup plan.Lineup, conditions condition.Reporter) {
	if state.Pauses.AreLeftOver {
		conditions.Warn(condition.Hibernated, condition.ReasonAnnotationLeftOver,
			"The annotation %s or %s was set while statehook ignored it, and is still not obeyed. "+
				"Remove both, and then set them again if you mean them.",
			v1alpha1.HibernationAnnotation, v1alpha1.FencedInstancesAnnotation)
	}
	if unknown := state.UnknownFenced(); len(unknown) > 0 {
		conditions.Warn(condition.Fenced, "UnknownInstance",
			"The annotation %s names %q, which is no instance of this Cluster. Correct it, or remove it.",
			v1alpha1.FencedInstancesAnnotation, unknown[0])
	}

	var stopped []string
	for _, one := range lineup.Active().Where(state.IsFenced) {
		switch {
		case one.Lacks(contract.Fencing):
			conditions.Stall(condition.Fenced, "ManagerTooOld",
				"Pod %s runs the manager of an earlier statehook, which cannot be fenced, so PostgreSQL still runs. "+
					"Delete that Pod: its successor starts fenced.", one.Name)
		case one.Pod != nil && !one.Report.Fenced:
			conditions.Wait(condition.Fenced, "Fencing",
				"Waiting for Pod %s to stop PostgreSQL. If that is busy starting, or hangs, delete the Pod: "+
					"its successor starts fenced.", one.Name)
		default:
			stopped = append(stopped, one.Name)
		}
	}
	if len(stopped) == 0 || len(stopped) < len(lineup.Active().Where(state.IsFenced)) {
		return
	}
	message := "PostgreSQL is stopped on " + strings.Join(stopped, ", ") + "." + effectOfFences(state) +
		" To start it again, remove the annotation " + v1alpha1.FencedInstancesAnnotation + "."
	conditions.Note(condition.Fenced, true, "Fenced", "%s", message)
	conditions.Wait(condition.InstancesReady, "Fenced", "%s", message)
}

func effectOfFences(state *observe.State) string {
	if primary := state.LastPrimary(); primary != nil && state.IsFenced(primary) {
		return " No replica takes over from the primary meanwhile."
	}
	if fenced := state.Instances.First(state.IsFenced); state.CommitsWaitWithout(fenced) {
		return " Commits wait meanwhile, because they lack a synchronous replica."
	}
	return ""
}
