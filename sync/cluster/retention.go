package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
)

// SecondOwners returns the owners that claims, generated Secrets and the ConfigMap have beside their Cluster.
// Unless the policy is Delete, that is the Namespace kube-system, which never goes: the garbage
// collector spares an object while one of its owners exists. ok is false if the request lacks it.
func SecondOwners(observed *mc.Observed, policy api.DeletionPolicy) (owners []metav1.OwnerReference, ok bool) {
	if policy == api.Delete {
		return []metav1.OwnerReference{}, true
	}
	anchor := mc.Namespaces.Related(observed, "", metav1.NamespaceSystem)
	if anchor == nil || anchor.UID == "" {
		return nil, false
	}
	return []metav1.OwnerReference{{APIVersion: mc.Namespaces.APIVersion, Kind: mc.Namespaces.Kind, Name: anchor.Name, UID: anchor.UID}}, true
}

// IsRetained reports whether a child has the second owner.
func IsRetained(child metav1.Object) bool {
	return slices.ContainsFunc(child.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == mc.Namespaces.Kind && owner.Name == metav1.NamespaceSystem
	})
}

// AwaitRetention keeps a parent from being Ready while a foreground deletion would still take a child that it is to retain.
func AwaitRetention(res *mc.Response, policy api.DeletionPolicy, child metav1.Object) {
	if policy != api.Delete && !IsRetained(child) && child.GetDeletionTimestamp() == nil {
		res.Wait(mc.ConditionChildrenOwned, "WaitingForOwners", "Waiting for the deletion policy to be recorded on %s. If that takes long, see the Events.", child.GetName())
	}
}

// HoldForSecondOwner reports that [SecondOwners] found none.
func HoldForSecondOwner(res *mc.Response, condition, wayOut string) {
	res.Hold(condition, "RetentionUnknown", "The request's related objects lack the Namespace kube-system, without which the volumes "+
		"cannot be retained. Metacontroller sends it to hooks of version v2. %s", wayOut)
}

func (p *planner) holdForUnknownOwner() bool {
	_, ok := SecondOwners(p.Observed, p.cluster.Spec.DeletionPolicy)
	if !ok {
		HoldForSecondOwner(p.res, ConditionVolumesReady, "For curl, `statehook render --request` prints a complete body.")
	}
	return !ok
}

// retained makes a child follow the deletion policy.
func (p *planner) retained(metadata metav1.ObjectMeta) metav1.ObjectMeta {
	metadata.OwnerReferences, _ = SecondOwners(p.Observed, p.cluster.Spec.DeletionPolicy)
	return metadata
}
