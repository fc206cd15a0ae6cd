package instance

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore"
	"github.com/statehook/statehook/internal/manager/chore/settings"
)

// step is one of the supervisor's own steps that can have a problem. Each problem is cured by itself.
type step int

// The report names the problems in this order, and then those of the background chores.
const (
	// The hooks expect a full volume at the very start.
	spaceProblem step = iota
	exitProblem
	startProblem
	controlFileProblem
	inputProblem
	settingsProblem
	followProblem
	synchronousProblem
	switchoverProblem
	// replicationProblem is about the promotion, and then about the slots.
	replicationProblem

	stepCount
)

// maxProblemBytes keeps the report, which is an annotation, small. One that the API server refuses would take the Pod's
// role label with it.
const maxProblemBytes = 16 << 10

// problems holds nil for a step that has none.
type problems [stepCount]error

// reporter sums up what the supervisor and the chores have found. It changes nothing of theirs but [settingsProblem].
type reporter struct {
	server  *server
	markers *markers
	chores  *chore.Runner

	// spec is the [contract.Report.Spec] that the chores have acted on.
	spec string
	// logged is the last problem, which is not logged again.
	logged string
}

func (r *reporter) status(goal goal) status {
	outcome := r.settingsOutcome()
	r.server.problems[settingsProblem] = outcome.Problem
	observer := r.server.observer
	report := contract.Report{
		Protocol:         contract.Protocol,
		Capabilities:     contract.Capabilities(),
		Applied:          outcome.Applied,
		Spec:             outcome.Spec,
		Problem:          r.describeProblems(),
		System:           observer.facts.System,
		Streaming:        observer.streaming,
		NeedsRestart:     outcome.NeedsRestart,
		LowersLimit:      outcome.LowersLimit,
		Refused:          outcome.Refused,
		UndoneParameters: outcome.UndoneParameters,
		Diverged:         r.markers.diverged,
		Retired:          r.markers.retired,
		Roster:           goal.duties.Roster,
		Archive:          r.server.keeper.Report(),
	}
	if observer.facts.AcceptsWrites {
		report.Timeline = observer.facts.Timeline
	}
	r.chores.FillIn(&report)
	if report.Problem != "" && report.Problem != r.logged {
		slog.Warn(report.Problem)
	}
	r.logged = report.Problem
	return status{
		order:       goal.order,
		facts:       observer.facts,
		input:       goal.input,
		role:        r.role(),
		report:      report,
		resignation: r.server.resignation,
	}
}

// settingsOutcome names no input as applied until the chores have acted on it too, in the server's present role.
// The hooks take a report that names an input to hold all of its problems, and to mean that its passwords work.
func (r *reporter) settingsOutcome() settings.Outcome {
	outcome := r.server.settings.Outcome()
	wasInterrupted := outcome.Spec == ""
	if !r.chores.CaughtUp() {
		outcome.Applied = ""
		// A spec that the chores have seen before stays named. Otherwise each change of the plan would make the hooks
		// doubt it, and change the plan again.
		if outcome.Spec != r.spec {
			outcome.Spec = ""
		}
	}
	// An update that a change of role has cut short names no spec. That does not undo what the chores have seen.
	if !wasInterrupted {
		r.spec = outcome.Spec
	}
	return outcome
}

func (r *reporter) describeProblems() string {
	var texts []string
	for _, problem := range slices.Concat(r.server.problems[:], r.chores.Problems()) {
		if problem != nil && !errors.Is(problem, context.Canceled) {
			texts = append(texts, strings.ReplaceAll(problem.Error(), "\n", "; "))
		}
	}
	return contract.Shorten(strings.Join(texts, "; "), maxProblemBytes)
}

// role is the label by which the Services choose the Pod.
func (r *reporter) role() string {
	switch {
	case !r.server.ready.Load():
		return ""
	case r.server.observer.facts.AcceptsWrites, r.server.observer.facts.IsDesignated():
		return contract.Primary
	}
	return contract.Replica
}
