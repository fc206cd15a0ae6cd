package finalize

import (
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/request"
)

// requested is something that a parent has asked its Cluster for.
type requested struct {
	// what is its word in PostgreSQL, and policyField the field of the spec that holds the policy.
	what, policyField string
	policy            string
	// askForDrop returns what has become of the drop so far.
	askForDrop func() cluster.Answer
}

var reasonsNotToDrop = []string{
	contract.LogicalNothingDropped,
	cluster.AnswerRoleConflict,
	request.ReasonClusterMissing,
}

// reclaim has the object dropped under the policy delete, and waits for that.
func (r requested) reclaim(observed *mc.Observed, res *mc.Response) {
	if r.policy != v1alpha1.ReclaimDelete {
		finish(res, "Retained", "The %s stays in PostgreSQL.", r.what)
		return
	}
	if observed.NamespaceTerminating() {
		finish(res, reasonNothingDropped, "Nothing was dropped, because the namespace goes, along with the Cluster.")
		return
	}

	switch answer := r.askForDrop(); {
	case answer.Reason == contract.LogicalDropped:
		finish(res, answer.Reason, "%s", answer.Message)
	case slices.Contains(reasonsNotToDrop, answer.Reason):
		finish(res, reasonNothingDropped, "Nothing was dropped. %s", answer.Message)
	default:
		answer.Message += " To let this object go without a drop, set " + r.policyField + " to retain."
		request.Report(res, mc.ConditionFinalized, answer)
	}
}
