package cluster

import (
	"bytes"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/build"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/decide"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// roomForMessages keeps the answers within the annotation in which Metacontroller stores a copy of them.
const roomForMessages = 96 << 10

// answerRequests tells the DatabaseRoles, Publications and Subscriptions what has become of their requests.
func answerRequests(state *observe.State, res *mc.Response) {
	name := names.Answers(state.Name)
	stored := mc.ConfigMaps.Child(state.Objects, name)
	answers := roleAnswers(state, readAnswers(stored))
	for _, request := range state.LogicalRequests() {
		answers[request.Version] = logicalAnswer(state, request)
	}
	if len(answers) == 0 {
		res.Release(stored)
		return
	}
	for version, answer := range answers {
		answer.Message = contract.Shorten(answer.Message, roomForMessages/len(answers))
		answers[version] = answer
	}
	res.Want(&corev1.ConfigMap{
		ObjectMeta: build.Metadata(&state.Cluster, name),
		Data:       map[string]string{record.KeyAnswers: record.Encode(answers)},
	})
}

func newAnswer(reason, format string, args ...any) Answer {
	return Answer{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// obstacle says why no primary works on a request.
func obstacle(
	state *observe.State, request observe.ParentRequest, needed contract.Capability,
) (answer Answer, exists bool) {
	switch old := state.Instances.Lacking(needed); {
	case request.Refusal != "":
		answer = Answer{Reason: request.Reason, Message: request.Refusal}
	case state.Primary == nil && state.Pauses.Hibernate:
		answer = newAnswer(record.AnswerHibernated, "The Cluster %s hibernates. Waiting for it to wake up.", state.Name)
	case state.Spec.IsReplicaCluster():
		answer = newAnswer(record.AnswerReplicaCluster,
			"The Cluster %s is a replica cluster, and takes no writes. Waiting for its promotion.", state.Name)
	case state.Primary == nil:
		answer = newAnswer(record.AnswerNoPrimary,
			"Waiting for the Cluster %s to have a primary. If this lasts, see its conditions.", state.Name)
	case old != nil:
		say := func(_, _, format string, args ...any) { answer = newAnswer(AnswerManagerTooOld, format, args...) }
		condition.ManagerTooOld(say, "", old.Name, "knows no "+request.Parent.Kind)
	default:
		return answer, false
	}
	return answer, true
}

func applying(state *observe.State) Answer {
	return newAnswer(AnswerApplying,
		"Waiting for Pod %s to apply it. If this lasts, see the Cluster's conditions.", state.Primary.Name)
}

func logicalAnswer(state *observe.State, request observe.ParentRequest) Answer {
	if answer, exists := obstacle(state, request, contract.LogicalReplication); exists {
		return answer
	}
	outcome, isReported := state.Primary.Report.Logical.Outcomes[request.Version]
	if !isReported {
		return applying(state)
	}
	return Answer(outcome)
}

func roleAnswers(state *observe.State, last map[string]Answer) map[string]Answer {
	answers := map[string]Answer{}
	isCurrent := primaryHasRequestedRoles(state)
	for _, request := range state.RoleRequests {
		answer := roleAnswer(state, request, isCurrent)
		// A change of something else, such as another role, does not undo this one.
		if earlier := last[request.Version]; answer.Reason == AnswerApplying && earlier.Applied {
			answer = earlier
		}
		answers[request.Version] = answer
	}
	return answers
}

// primaryHasRequestedRoles reports whether the primary's report is about the requests as they are now.
func primaryHasRequestedRoles(state *observe.State) bool {
	if state.Primary == nil || !state.Primary.HasAppliedInput || !state.Primary.HasReadSpec {
		return false
	}
	for file, content := range decide.RoleRequestFiles(state) {
		if content != nil && !bytes.Equal(content, state.InputFile(file)) {
			return false
		}
	}
	return true
}

func roleAnswer(state *observe.State, request observe.ParentRequest, isCurrent bool) Answer {
	if answer, exists := obstacle(state, request, contract.RequestedRoles); exists {
		return answer
	}
	if !isCurrent {
		return applying(state)
	}
	if problem := state.Primary.Report.RoleProblems[request.Role.Name]; problem != "" {
		return newAnswer(record.AnswerFailed, "Pod %s reports: %s.", state.Primary.Name, problem)
	}
	answer := newAnswer(AnswerApplied, "The Cluster %s has the role %q as declared.", state.Name, request.Role.Name)
	answer.Applied = true
	return answer
}
