package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/report"
)

// SecondOwners returns the owners that claims, generated Secrets and the ConfigMap have beside their Cluster.
// Unless the policy is Delete, that is the Namespace kube-system, which never goes: the garbage
// collector spares an object while one of its owners exists. ok is false if the request lacks it.
func SecondOwners(observed *mc.Observed, policy api.DeletionPolicy) (owners []metav1.OwnerReference, ok bool) {
	return observe.SecondOwners(observed, policy)
}

// IsRetained reports whether a child has the second owner.
func IsRetained(child metav1.Object) bool { return observe.IsRetained(child) }

// SetOwners asks for the second owners on each child that differs, and returns those children's names.
func SetOwners[T mc.Object](
	observed *mc.Observed, res *mc.Response, kind mc.Type[T], owners []metav1.OwnerReference, except ...string,
) []string {
	retain := len(owners) > 0
	var pending []string
	for _, child := range kind.Children(observed) {
		if child.GetDeletionTimestamp() != nil || slices.Contains(except, child.GetName()) {
			continue
		}
		if IsRetained(child) == retain {
			continue
		}
		applied := kind.Applied(observed, child.GetName())
		applied.SetOwnerReferences(owners)
		res.Want(applied)
		pending = append(pending, kind.Kind+" "+child.GetName())
	}
	return pending
}

// CopyRestores asks the PVCs to record which generation of instances serves, unless one does. It returns the names of
// those that it has asked. A later Cluster goes by them if the ConfigMap is lost.
func CopyRestores(observed *mc.Observed, res *mc.Response, cluster string) []string {
	recorded := observe.UncopiedRestores(observed, cluster)
	if recorded == "" {
		return nil
	}
	var pending []string
	for _, claim := range mc.Claims.Children(observed) {
		if claim.DeletionTimestamp != nil {
			continue
		}
		applied := mc.Claims.Applied(observed, claim.Name)
		metav1.SetMetaDataAnnotation(&applied.ObjectMeta, names.RestoresAnnotation, recorded)
		res.Want(applied)
		pending = append(pending, claim.Name)
	}
	return pending
}

// AwaitRetention keeps a parent from being Ready while a foreground deletion would still take a child that it is
// to retain.
func AwaitRetention(res *mc.Response, policy api.DeletionPolicy, child metav1.Object) {
	report.Retention(child, policy, res)
}

// HoldForSecondOwner reports that [SecondOwners] found none.
func HoldForSecondOwner(res *mc.Response, condition, wayOut string) {
	res.Hold(condition, "RetentionUnknown",
		"The request's related objects lack the Namespace kube-system, without which the volumes cannot be retained. "+
			"Metacontroller sends it to hooks of version v2. %s", wayOut)
}
