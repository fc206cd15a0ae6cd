package finalize

import (
	"context"
	"fmt"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/databaserole"
)

// DatabaseRole has the role dropped under the policy delete, as ensure: absent does. The Cluster checks the name, so
// the rest of the spec need not be valid.
func DatabaseRole(_ context.Context, req *databaserole.Request, res *mc.Response) {
	spec := &req.Parent.Spec
	askForDrop := func() cluster.Answer {
		answer := databaserole.Ask(req, res, v1alpha1.ManagedRole{Name: spec.Name, Ensure: v1alpha1.EnsureAbsent}, nil)
		if answer.Applied {
			answer.Reason = contract.LogicalDropped
			answer.Message = fmt.Sprintf("No role %q is left in PostgreSQL.", spec.Name)
		}
		return answer
	}
	requested{
		what:        "role",
		policyField: "spec.databaseRoleReclaimPolicy",
		policy:      spec.ReclaimPolicy,
		askForDrop:  askForDrop,
	}.reclaim(req.Observed, res)
}
