package finalize

import (
	"context"
	"fmt"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/logical"
	"github.com/statehook/statehook/sync/request"
)

// Publication has the publication dropped under the policy delete, if it has this parent's mark. The rest of the spec
// need not be valid.
func Publication(_ context.Context, req *logical.PublicationRequest, res *mc.Response) {
	spec := &req.Parent.Spec
	drop := contract.LogicalOrder{Drop: true, Publication: &v1alpha1.PublicationSpec{LogicalObject: spec.LogicalObject}}
	requested{
		what:        "publication",
		policyField: "spec.publicationReclaimPolicy",
		policy:      spec.ReclaimPolicy,
		askForDrop:  func() cluster.Answer { return logical.Ask(req, res, drop) },
	}.reclaim(req.Observed, res)
}

// Subscription is like [Publication]. The slot on the publisher is dropped too.
func Subscription(_ context.Context, req *logical.SubscriptionRequest, res *mc.Response) {
	spec := &req.Parent.Spec
	drop := contract.LogicalOrder{Drop: true, Subscription: &v1alpha1.SubscriptionSpec{
		LogicalObject:       spec.LogicalObject,
		ExternalClusterName: spec.ExternalClusterName,
		PublicationDBName:   spec.PublicationDBName,
	}}
	askForDrop := func() cluster.Answer {
		answer := logical.Ask(req, res, drop)
		if answer.Reason == request.ReasonClusterMissing {
			answer.Message += fmt.Sprintf(" If the publisher has the slot %q, drop that yourself.", spec.Slot())
		}
		return answer
	}
	requested{
		what:        "subscription",
		policyField: "spec.subscriptionReclaimPolicy",
		policy:      spec.ReclaimPolicy,
		askForDrop:  askForDrop,
	}.reclaim(req.Observed, res)
}
