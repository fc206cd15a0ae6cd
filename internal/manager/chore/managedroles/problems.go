package managedroles

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/contract"
)

// These keep the report, which is an annotation, small. One that the API server refuses would take the Pod's role
// label with it.
const (
	longestProblem  = 1000
	roomForProblems = 48 << 10
)

// roleError is a problem of one role alone.
type roleError struct {
	role string
	// cause completes the sentence "the role NAME ...".
	cause error
}

func (e roleError) Error() string { return fmt.Sprintf("the role %q %v", e.role, e.cause) }
func (e roleError) Unwrap() error { return e.cause }

// Divide splits the result of [Apply] into the problems of the requested roles, by name, and those of the Cluster.
// A failure of the whole run is everyone's.
func Divide(result error, requested []string) (ofRoles map[string]string, ofCluster error) {
	if result == nil {
		return nil, nil
	}
	problems := []error{result}
	var joined interface{ Unwrap() []error }
	if errors.As(result, &joined) && errors.Unwrap(result) == nil {
		problems = joined.Unwrap()
	}
	ofRoles = map[string]string{}
	for _, problem := range problems {
		var own roleError
		concerned := requested
		if errors.As(problem, &own) {
			concerned = nil
		}
		if slices.Contains(requested, own.role) {
			concerned = []string{own.role}
		} else {
			ofCluster = errors.Join(ofCluster, problem)
		}
		for _, role := range concerned {
			ofRoles[role] = strings.ReplaceAll(strings.TrimSpace(ofRoles[role]+"\n"+problem.Error()), "\n", "; ")
		}
	}
	for role, text := range ofRoles {
		ofRoles[role] = contract.Shorten(text, min(longestProblem, roomForProblems/len(ofRoles)))
	}
	return ofRoles, ofCluster
}
