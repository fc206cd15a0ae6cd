package finalize

import (
	"context"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/databaserole"
)

// DatabaseRole has the role dropped under the policy delete, as ensure: absent does. The Cluster checks the name, so
// the rest of the spec need not be valid.
func DatabaseRole(_ context.Context, req *databaserole.Request, res *mc.Response) {
	spec := &req.Parent.Spec
	if spec.ReclaimPolicy != v1alpha1.ReclaimDelete {
		finish(res, "Retained", "The role stays in PostgreSQL.")
		return
	}
	if req.NamespaceTerminating() {
		finish(res, reasonNothingDropped, "Nothing was dropped, because the namespace goes, along with the Cluster.")
		return
	}

	answer := databaserole.Ask(req, res, v1alpha1.ManagedRole{Name: spec.Name, Ensure: v1alpha1.EnsureAbsent}, nil)
	switch answer.Reason {
	case cluster.RoleApplied:
		finish(res, "Dropped", "No role %q is left in PostgreSQL.", spec.Name)
	case cluster.RoleConflict, databaserole.ReasonClusterMissing:
		finish(res, reasonNothingDropped, "Nothing was dropped. %s", answer.Message)
	default:
		answer.Message += " To let the DatabaseRole go without a drop, set spec.databaseRoleReclaimPolicy to retain."
		databaserole.Report(res, mc.ConditionFinalized, answer)
	}
}
