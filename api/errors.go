package api

import "k8s.io/apimachinery/pkg/util/validation/field"

// maxFaults is more than a condition's message can hold.
const maxFaults = 200

// JoinFaults returns the first faults as one error, or nil. The time to join all would grow with their square.
func JoinFaults(faults field.ErrorList) error {
	return faults[:min(len(faults), maxFaults)].ToAggregate()
}
