package decide

import (
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// logicalFiles has what the Publications and Subscriptions ask for, and the Secrets of their publishers. Every instance
// gets those, because any may become the primary. A file is nil if its Secret is missing, which is the trouble of the
// Subscriptions and not of the Cluster.
func logicalFiles(state *observe.State) map[string][]byte {
	files := map[string][]byte{}
	input := state.LogicalInput()
	if len(input.Requests) > 0 || len(input.Publishers) > 0 {
		files[contract.LogicalFile] = []byte(record.Encode(input))
	}
	for _, publisher := range input.Publishers {
		for _, ref := range state.Spec.ExternalCluster(publisher).SecretRefs() {
			files[contract.SecretFile(ref)] = state.ReferencedValue(ref)
		}
	}
	return files
}
