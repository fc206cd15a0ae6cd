package decide

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/queryfile"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

const (
	// defaultQueriesObject is where CloudNativePG's operator puts its default queries. The managers have their own.
	defaultQueriesObject = "cnpg-default-monitoring"
	// maxQueryBytes leaves room in the input Secret, which must fit into an annotation of its own, in base64.
	maxQueryBytes = 128 << 10
	// maxQueryFaults is how many the condition names.
	maxQueryFaults = 5
)

var queriesTooLarge = fmt.Sprintf("a Cluster's queries may take %d KiB together", maxQueryBytes>>10)

// queryFiles returns the managers' files with the custom queries. No fault of those keeps a Cluster from being Ready.
func queryFiles(state *observe.State, conditions condition.Reporter) map[string][]byte {
	files := map[string][]byte{}
	// The limit holds for what is read, and for what the managers get.
	read, room := 0, maxQueryBytes
	var faults []string
	for _, ref := range state.Spec.QueryReferences() {
		file := contract.QueryFile(ref)
		text, isThere := state.ReferencedText(ref)
		_, isRepeated := files[file]
		if isRepeated || (!isThere && ref.Name == defaultQueriesObject) {
			continue
		}
		var content []byte
		var problems []string
		switch {
		case !isThere:
			problems = []string{"it does not exist"}
		case read+len(text) > maxQueryBytes:
			problems = []string{queriesTooLarge}
		default:
			read += len(text)
			content, problems = encodeQueries(text, ref, room)
		}
		// A file that cannot be used at all stays as it was, so that a slip does not silence the user's alerts.
		if last := state.InputFile(file); content == nil && len(last) <= room {
			content = last
		}
		if content != nil {
			files[file] = content
			room -= len(content)
		}
		for _, problem := range problems {
			faults = append(faults, fmt.Sprintf("The key %s of %s %s: %s.", ref.Key, ref.Kind, ref.Name, problem))
		}
	}
	reportQueries(faults, state, conditions)
	return files
}

// encodeQueries returns no content for a file that cannot be used at all.
func encodeQueries(text []byte, ref v1alpha1.Reference, room int) (content []byte, problems []string) {
	queries, faults := queryfile.Parse(text)
	for _, fault := range faults {
		problems = append(problems, fault.Describe(ref.Kind != v1alpha1.SecretReference))
	}
	if queries == nil {
		return nil, problems
	}
	content, _ = json.Marshal(queries)
	if len(content) > room {
		return nil, []string{queriesTooLarge}
	}
	return content, problems
}

func reportQueries(faults []string, state *observe.State, conditions condition.Reporter) {
	if len(faults) > maxQueryFaults {
		faults = append(faults[:maxQueryFaults], fmt.Sprintf("There are %d more faults.", len(faults)-maxQueryFaults))
	}
	// An invalid spec may no longer relate what the last valid one names.
	if len(faults) > 0 && !state.SpecInvalid {
		conditions.Warn(condition.Monitoring, "QueriesUnusable", "%s", strings.Join(faults, " "))
	}
	isUsed := !reflect.ValueOf(state.Spec.Metrics).IsZero()
	if old := state.Instances.Lacking(contract.Metrics); old != nil && isUsed {
		condition.ManagerTooOld(conditions.Warn, condition.Monitoring, old.Name, "serves no metrics")
	}
}
