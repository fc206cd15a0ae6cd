package finalize

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

var howToRelease = "You can remove the finalizer " + mc.Definition{Parent: cluster.Type.Resource}.Finalizer() +
	" by hand; each PVC is then deleted unless it lists kube-system among its owners."

// Cluster lets a Cluster go once the owners of its claims, Secrets and ConfigMap match its deletion policy.
// The garbage collector does the rest. Sync has usually seen to that, but the policy may have
// changed just before the deletion.
func Cluster(_ context.Context, req *cluster.Request, res *mc.Response) {
	if req.NamespaceTerminating() {
		res.Finalized()
		return
	}
	owners, ok := cluster.SecondOwners(req.Observed, req.Parent.Spec.DeletionPolicy)
	if !ok {
		cluster.HoldForSecondOwner(res, mc.ConditionFinalized, howToRelease)
		return
	}
	pending := slices.Concat(setOwners(req, res, mc.Claims, owners), setOwners(req, res, mc.Secrets, owners), setOwners(req, res, mc.ConfigMaps, owners))
	if len(pending) == 0 {
		res.Finalized()
		return
	}
	res.Wait(mc.ConditionFinalized, "WaitingForOwners", "Waiting for the deletion policy to be recorded on %s. If that takes long, see the Cluster's Events. %s",
		strings.Join(pending, ", "), howToRelease)
}

// setOwners asks for the second owners on each child that differs, and returns those children's names.
func setOwners[T mc.Object](req *cluster.Request, res *mc.Response, kind mc.Type[T], owners []metav1.OwnerReference) []string {
	var pending []string
	for _, child := range kind.Children(req.Observed) {
		retained := slices.ContainsFunc(child.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
			return owner.Kind == mc.Namespaces.Kind && owner.Name == metav1.NamespaceSystem
		})
		if retained == (len(owners) > 0) || child.GetDeletionTimestamp() != nil {
			continue
		}
		applied := kind.Applied(req.Observed, child.GetName())
		applied.SetOwnerReferences(owners)
		res.Want(applied)
		pending = append(pending, kind.Kind+" "+child.GetName())
	}
	return pending
}
