package observe

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/record"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

// Settings are the service's own, and apply to every Cluster. The type cluster.Settings explains them.
type Settings struct {
	OperatorImage    string
	OperatorVersion  string
	CreateAnyService bool
	DefaultImage     string
	AssignedUsers    bool
	ClusterDomain    string
	ManagerEvents    bool
}

// Cluster is what is asked for: the parent with the spec to act on, and the service's settings.
// It says nothing of the children that exist.
type Cluster struct {
	Name        string
	Namespace   string
	UID         types.UID
	Annotations map[string]string
	Spec        *v1alpha1.ClusterSpec
	Settings    Settings
	// References are the Secrets and ConfigMaps that Spec names.
	References References
	// SecondOwners is the result of [SecondOwners]. It is nil if they are unknown.
	SecondOwners []metav1.OwnerReference
	// Restores says which generation of instances serves, and which one is staged.
	Restores record.Restores

	volumes   []contract.Volume
	podHashes spechash.Pods
	// otherVersion is the Cluster of a staged generation that has another major version, or nil.
	otherVersion *Cluster
}

// NewCluster takes a parent with its defaults.
func NewCluster(parent *v1alpha1.Cluster, settings Settings) Cluster {
	return Cluster{
		Name:        parent.Name,
		Namespace:   parent.Namespace,
		UID:         parent.UID,
		Annotations: parent.Annotations,
		Spec:        &parent.Spec,
		Settings:    settings,
		References:  parent.Spec.References(),
		volumes:     contract.Volumes(&parent.Spec),
		podHashes:   spechash.ForPods(parent, settings.CreateAnyService),
	}
}

// NewInstance returns an instance of which nothing exists yet.
func (c *Cluster) NewInstance(serial int) *Instance {
	name := names.Instance(c.Name, serial)
	volumes := make([]Volume, len(c.volumes))
	for i, volume := range c.volumes {
		volumes[i] = Volume{Volume: volume, ClaimName: name + volume.Suffix}
	}
	return &Instance{
		Serial:  serial,
		Name:    name,
		Phase:   Initializing,
		Volumes: volumes,
		PodHash: c.podHashes.Of(name),
	}
}

// WantedInstances is spec.instances.
func (c *Cluster) WantedInstances() int { return int(*c.Spec.Instances) }

// IsSupervised reports whether the primary must wait for the user before it restarts or hands over.
func (c *Cluster) IsSupervised() bool {
	return c.Spec.PrimaryUpdateStrategy == v1alpha1.UpdateSupervised
}

// SecondOwners returns the owners that PVCs, generated Secrets and the ConfigMap have beside their Cluster.
// Unless the policy is Delete, that is the Namespace kube-system. known is false if the request lacks it.
func SecondOwners(objects *mc.Observed, policy api.DeletionPolicy) (owners []metav1.OwnerReference, known bool) {
	if policy == api.Delete {
		return []metav1.OwnerReference{}, true
	}
	namespace := mc.Namespaces.Related(objects, "", metav1.NamespaceSystem)
	if namespace == nil || namespace.UID == "" {
		return nil, false
	}
	return []metav1.OwnerReference{{
		APIVersion: mc.Namespaces.APIVersion,
		Kind:       mc.Namespaces.Kind,
		Name:       namespace.Name,
		UID:        namespace.UID,
	}}, true
}

// IsRetained reports whether a child has the second owner.
func IsRetained(child metav1.Object) bool {
	return slices.ContainsFunc(child.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == mc.Namespaces.Kind && owner.Name == metav1.NamespaceSystem
	})
}
