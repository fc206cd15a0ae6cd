package hooks

import (
	"encoding/base64"
	"encoding/json"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// pretendLogical is the report of a primary at which every Publication and Subscription of its Cluster works.
func pretendLogical(world *simulator.World, pod *simulator.Object) contract.LogicalReport {
	name := pod.GetLabels()[contract.ClusterLabel] + "-input"
	secret := world.Peek(simulator.KeyFor(mc.Secrets.Resource, pod.GetNamespace(), name))
	if secret == nil {
		return contract.LogicalReport{}
	}
	file, _ := base64.StdEncoding.DecodeString(text(secret, "data", contract.LogicalFile))
	var input contract.LogicalInput
	if json.Unmarshal(file, &input) != nil || len(input.Requests) == 0 {
		return contract.LogicalReport{}
	}
	outcomes := map[string]contract.LogicalOutcome{}
	for _, request := range input.Requests {
		outcome := contract.LogicalOutcome{Reason: contract.LogicalApplied, Message: "It is pretended.", Applied: true}
		switch {
		case request.Drop:
			outcome.Reason = contract.LogicalDropped
		case request.Subscription != nil:
			outcome.Reason = contract.LogicalReplicating
		}
		outcomes[request.Version] = outcome
	}
	return contract.LogicalReport{Outcomes: outcomes}
}
