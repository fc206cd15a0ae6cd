package metacontroller

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api"
)

// ReasonResolved is the reason of the Event for a warning that has ended.
const ReasonResolved = "Resolved"

// passivePrefix starts the reason of a wait in which statehook itself does nothing, such as WaitingForPod.
const passivePrefix = "WaitingFor"

// Fact is a field of the status that no condition shows. Each new value of it gets an Event, unless it is empty or 0.
type Fact struct {
	// Field is the JSON name of a string or a number at the top of the status.
	Field  string
	Reason string
	// Message has one %s, for the value.
	Message string
}

// transition is a change that deserves an Event.
type transition struct {
	// subject tells apart the transitions with the same reason that each deserve an Event.
	subject         string
	reason, message string
	isWarning       bool
}

// statusChange is a parent's last status, and the one that replaces it.
type statusChange struct {
	generation int64

	lastConditions []metav1.Condition
	lastFields     rawFields

	ready    metav1.Condition
	findings findings
	fields   fields
}

// transitions lists what is new, with the most important first.
func (c statusChange) transitions(facts []Fact) []transition {
	return slices.Concat(c.newTrouble(), c.newFacts(facts), c.newReadiness(), c.newProgress(), c.endedWarnings())
}

// lastReady is false for a parent that has no status yet.
func (c statusChange) lastReady() metav1.Condition {
	return ptr.Deref(c.last(api.ConditionReady), metav1.Condition{Status: metav1.ConditionFalse})
}

func (c statusChange) last(conditionType string) *metav1.Condition {
	return meta.FindStatusCondition(c.lastConditions, conditionType)
}

// stepTo has the message in its subject, so that a step such as Restarting gets an Event for each Pod.
func stepTo(condition metav1.Condition) transition {
	subject := condition.Type + " " + condition.Message
	return transition{subject: subject, reason: condition.Reason, message: condition.Message}
}

// warningOf leaves the message out of its subject, because that may quote an error that varies.
func warningOf(condition metav1.Condition) transition {
	return transition{subject: condition.Type, reason: condition.Reason, message: condition.Message, isWarning: true}
}

// isNew ignores the message, which may count progress or quote an error that varies.
func (c statusChange) isNew(condition metav1.Condition) bool {
	last := c.last(condition.Type)
	return last == nil || last.Status != condition.Status || last.Reason != condition.Reason
}

func (c statusChange) newTrouble() []transition {
	var found []transition
	for _, condition := range c.findings.trouble() {
		if c.isNew(condition) || c.isChangedByAnEdit(condition) {
			found = append(found, warningOf(condition))
		}
	}
	return found
}

// isChangedByAnEdit is true when, for example, one invalid spec has replaced another.
func (c statusChange) isChangedByAnEdit(condition metav1.Condition) bool {
	last := c.last(condition.Type)
	return last != nil && last.ObservedGeneration != c.generation && last.Message != condition.Message
}

func (c statusChange) newFacts(facts []Fact) []transition {
	var found []transition
	for _, fact := range facts {
		value := factText(c.fields[fact.Field])
		last := factText(c.lastFields[fact.Field])
		if value != "" && value != last {
			message := fmt.Sprintf(fact.Message, value)
			found = append(found, transition{subject: last + " " + value, reason: fact.Reason, message: message})
		}
	}
	return found
}

// factText is "" for a field that is absent, empty or 0.
func factText(field any) string {
	encoded, _ := field.(jsontext.Value)
	switch {
	case encoded.Kind() == '"':
		return split[string](encoded)
	case encoded.Kind() == '0' && string(encoded) != "0":
		return string(encoded)
	}
	return ""
}

// newReadiness says that the parent is Ready, or else what it has begun to wait for. A parent has many passive waits
// at a time, so only the one that Ready repeats gets an Event.
func (c statusChange) newReadiness() []transition {
	if !c.isNew(c.ready) {
		return nil
	}
	if c.ready.Status == metav1.ConditionTrue {
		return []transition{stepTo(c.ready)}
	}
	if worst := c.findings.worst(); worst.severity == waiting && isPassive(worst.Condition) {
		return []transition{stepTo(worst.Condition)}
	}
	return nil
}

func isPassive(condition metav1.Condition) bool {
	return strings.HasPrefix(condition.Reason, passivePrefix)
}

// newProgress lists the steps that have begun, and the conditions that have come true.
func (c statusChange) newProgress() []transition {
	var found []transition
	for _, reported := range c.findings {
		if reported.isTrouble() || isPassive(reported.Condition) || !c.isNew(reported.Condition) {
			continue
		}
		// A condition that is true from the start is no news. Nor is one that comes back after a hold left it out.
		if reported.Status == metav1.ConditionTrue && c.last(reported.Type) == nil {
			continue
		}
		found = append(found, stepTo(reported.Condition))
	}
	return found
}

// endedWarnings lists the false conditions that a Ready parent has dropped. One that is not Ready may
// merely have stopped short of checking them.
func (c statusChange) endedWarnings() []transition {
	if c.ready.Status != metav1.ConditionTrue || c.isNew(c.ready) {
		return nil
	}
	var found []transition
	for _, last := range c.lastConditions {
		if last.Status == metav1.ConditionFalse && c.findings.index(last.Type) < 0 {
			message := fmt.Sprintf("The condition %s no longer reports %s.", last.Type, last.Reason)
			found = append(found, transition{subject: last.Type, reason: ReasonResolved, message: message})
		}
	}
	return found
}
