// Package logical has the sync hooks of a Publication and of a Subscription. They send no SQL: they ask the Cluster,
// and repeat its answer. The primary's manager does the work.
package logical

import (
	"context"
	"crypto/sha256"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/request"
)

// The conditions, beside the ones that every kind has.
const (
	ConditionApplied = request.ConditionApplied
	// ConditionReplicating is present once a Subscription is applied.
	ConditionReplicating = "Replicating"
)

// The parent kinds.
var (
	Publications  = cluster.Publications
	Subscriptions = cluster.Subscriptions
)

// PublicationRequest is a call for a Publication.
type PublicationRequest = mc.Request[*v1alpha1.Publication]

// SubscriptionRequest is a call for a Subscription.
type SubscriptionRequest = mc.Request[*v1alpha1.Subscription]

// CustomizePublication relates the Cluster and its answers.
func CustomizePublication(parent *v1alpha1.Publication) []mc.Rule {
	return request.Rules(parent.Namespace, parent.Spec.Cluster.Name, requestName(parent))
}

// CustomizeSubscription relates the Cluster and its answers.
func CustomizeSubscription(parent *v1alpha1.Subscription) []mc.Rule {
	return request.Rules(parent.Namespace, parent.Spec.Cluster.Name, requestName(parent))
}

// SyncPublication asks for the publication. It is also called for an invalid spec.
func SyncPublication(_ context.Context, req *PublicationRequest, res *mc.Response) {
	order := contract.LogicalOrder{Publication: &req.Parent.Spec}
	sync(req, res, order)
}

// SyncSubscription asks for the subscription. It is also called for an invalid spec.
func SyncSubscription(_ context.Context, req *SubscriptionRequest, res *mc.Response) {
	order := contract.LogicalOrder{Subscription: &req.Parent.Spec}
	sync(req, res, order)
}

// IgnoringLeftovers syncs in spite of an earlier parent's request, which holds no data and which no Cluster reads.
func IgnoringLeftovers[P mc.Object](hook mc.HookFunc[P]) func(*mc.Request[P], *mc.Response, []mc.Leftover) {
	return func(req *mc.Request[P], res *mc.Response, _ []mc.Leftover) { hook(context.Background(), req, res) }
}

func sync[P mc.Object](req *mc.Request[P], res *mc.Response, order contract.LogicalOrder) {
	if req.Invalid != nil {
		// The last valid request stays in force.
		refusal := res.Reported(mc.ConditionSpecValid)
		res.SetStatus(&v1alpha1.LogicalStatus{Applied: new(false), Message: refusal.Message})
		return
	}
	_, order.Adopt = req.Parent.GetAnnotations()[v1alpha1.LogicalAdoptAnnotation]
	answer := Ask(req, res, order)
	if answer.Applied && order.Subscription != nil {
		res.Pass(ConditionApplied, cluster.AnswerApplied, "The Cluster %s has the subscription %q as declared.",
			order.Object().Cluster.Name, order.Object().Name)
		request.Report(res, ConditionReplicating, answer)
	} else {
		request.Report(res, ConditionApplied, answer)
	}
}

// Ask wants the request for an order, and returns what has become of it so far. It sets the status to that.
func Ask[P mc.Object](req *mc.Request[P], res *mc.Response, order contract.LogicalOrder) cluster.Answer {
	name := requestName(req.Parent)
	for _, child := range mc.Secrets.Children(req.Observed) {
		if child.Name != name {
			// Someone has handed over the request of an earlier parent.
			res.Release(child)
		}
	}
	answer := request.Ask(req.Observed, res, request.Question{
		Parent:  req.Parent,
		Cluster: order.Object().Cluster.Name,
		Secret:  name,
		Content: cluster.RequestContent{Logical: order},
	})
	status := &v1alpha1.LogicalStatus{Applied: &answer.Applied}
	if !answer.Applied {
		status.Message = answer.Message
	}
	res.SetStatus(status)
	return answer
}

// requestName depends on the UID. So a parent that was restored from a backup needs nothing of the request that was
// restored with it, and a Publication and a Subscription can have one name.
func requestName(parent metav1.Object) string {
	return fmt.Sprintf("%s-request-%.4x", parent.GetName(), sha256.Sum256([]byte(parent.GetUID())))
}
