package v1alpha1

import "k8s.io/apimachinery/pkg/util/validation/field"

// ReplicaCluster says which site accepts writes, and whom this one follows.
type ReplicaCluster struct{}

// SiteStatus is the part of a Cluster's status that is about spec.replica.
type SiteStatus struct{}

func (c *Cluster) validateReplicaCluster(path *field.Path) field.ErrorList {
	if c.Spec.ReplicaCluster == nil {
		return nil
	}
	return field.ErrorList{field.Forbidden(path.Child("replica"), "is not supported")}
}
