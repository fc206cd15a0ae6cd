package metacontroller

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
)

// storedCondition is a [metav1.Condition] that is quick to encode and to decode.
type storedCondition struct {
	LastTransitionTime time.Time              `json:"lastTransitionTime"`
	Message            string                 `json:"message"`
	ObservedGeneration int64                  `json:"observedGeneration,omitzero"`
	Reason             string                 `json:"reason"`
	Status             metav1.ConditionStatus `json:"status"`
	Type               string                 `json:"type"`
}

// nextStatus adds the conditions and the generation to a hook's status, or to the last status if the hook set none.
func nextStatus(parent *rawParent, status fields, conditions, last []metav1.Condition, now time.Time) fields {
	generation := parent.Metadata.Generation
	stored := make([]storedCondition, len(conditions))
	for i, condition := range conditions {
		stored[i] = storedCondition{
			LastTransitionTime: transitionTime(condition, last, now),
			Message:            condition.Message,
			ObservedGeneration: generation,
			Reason:             condition.Reason,
			Status:             condition.Status,
			Type:               condition.Type,
		}
	}
	if status == nil {
		status = decodeLastStatus(parent.Status)
	}
	status["conditions"] = stored
	status["observedGeneration"] = generation
	return status
}

// transitionTime stays the same while the condition's status does, so that a settled parent causes no write.
func transitionTime(condition metav1.Condition, lastConditions []metav1.Condition, now time.Time) time.Time {
	since := now
	for _, last := range lastConditions {
		unchanged := last.Type == condition.Type && last.Status == condition.Status
		if unchanged && !last.LastTransitionTime.IsZero() {
			since = last.LastTransitionTime.Time
		}
	}
	return since.UTC().Truncate(time.Second)
}

// decodeConditions returns none for a status that it cannot read.
func decodeConditions(encoded jsontext.Value) []metav1.Condition {
	var status struct {
		Conditions []storedCondition `json:"conditions"`
	}
	if json.Unmarshal(encoded, &status, trustNames) != nil {
		return nil
	}
	conditions := make([]metav1.Condition, len(status.Conditions))
	for i, stored := range status.Conditions {
		conditions[i] = metav1.Condition{
			LastTransitionTime: metav1.NewTime(stored.LastTransitionTime),
			Message:            stored.Message,
			ObservedGeneration: stored.ObservedGeneration,
			Reason:             stored.Reason,
			Status:             stored.Status,
			Type:               stored.Type,
		}
	}
	return conditions
}

// decodeLastStatus returns an empty status for one that does not fit [api.Status].
func decodeLastStatus(encoded jsontext.Value) fields {
	if json.Unmarshal(encoded, new(api.Status)) != nil {
		return fields{}
	}
	return prunedFields(encoded)
}
