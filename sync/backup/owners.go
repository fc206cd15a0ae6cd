package backup

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// A snapshot is its Backup's child, and the garbage collector deletes it once all its owners have gone. So its second
// owner says with what it goes: none to go with the Backup, the Cluster to go with that, and kube-system to stay.
//
// If the Cluster goes first, the garbage collector only takes it off the owners, and the Backup has to release the
// snapshot. An orphan deletion and a restore from a dump take that owner off too. But the first leaves the Cluster's
// catalog behind, and the second gives the Backup another UID.

// deletedWithAnnotation is "backup", or "cluster/" with the UIDs of the Cluster and the Backup. It is absent from a
// snapshot that only follows the deletion policy.
const deletedWithAnnotation = api.KeyPrefix + "deleted-with"

// plannedFate is the [deletedWithAnnotation] of a new snapshot, or "".
func plannedFate(backup *v1alpha1.Backup, options *contract.SnapshotOptions) string {
	switch options.Owner {
	case v1alpha1.SnapshotOwnerBackup:
		return options.Owner
	case v1alpha1.SnapshotOwnerCluster:
		return options.Owner + "/" + options.ClusterUID + "/" + string(backup.UID)
	}
	return ""
}

// Owners decides the second owners of a Backup's snapshots.
type Owners struct {
	observed *mc.Observed
	backup   *v1alpha1.Backup
	// byPolicy are those that the deletion policy asks for.
	byPolicy []metav1.OwnerReference
}

// NewOwners is not ok if the request lacks what [cluster.SecondOwners] needs.
func NewOwners(observed *mc.Observed, backup *v1alpha1.Backup) (owners Owners, ok bool) {
	byPolicy, ok := cluster.SecondOwners(observed, backup.Spec.DeletionPolicy)
	return Owners{observed: observed, backup: backup, byPolicy: byPolicy}, ok
}

// Apply sets the owners of a snapshot that is about to be asked for. It is false if the observed one has other owners.
func (o Owners) Apply(wanted *foreign.VolumeSnapshot) (isInPlace bool) {
	observed := foreign.Snapshots.Child(o.observed, wanted.Name)
	if observed == nil {
		wanted.OwnerReferences = o.of(wanted, true)
		return false
	}
	goesWithBackup := o.backup.Spec.DeletionPolicy == api.Delete
	if o.clusterUID(observed) != "" && (goesWithBackup || o.isOrphaned(observed)) {
		// The Cluster is no owner any more, and its deletion means nothing to the snapshot.
		delete(wanted.Annotations, deletedWithAnnotation)
	}
	wanted.OwnerReferences = o.of(observed, o.hasClusterOwner(observed))
	second := slices.DeleteFunc(slices.Clone(observed.OwnerReferences), func(owner metav1.OwnerReference) bool {
		return owner.Kind != mc.Namespaces.Kind && owner.Kind != cluster.Type.Kind
	})
	return slices.EqualFunc(second, wanted.OwnerReferences, func(a, b metav1.OwnerReference) bool {
		return a.Kind == b.Kind
	})
}

// of never gives a snapshot back the Cluster as an owner. The garbage collector would take it off again and again.
func (o Owners) of(snapshot *foreign.VolumeSnapshot, mayHaveCluster bool) []metav1.OwnerReference {
	clusterUID := o.clusterUID(snapshot)
	switch {
	case o.backup.Spec.DeletionPolicy == api.Delete,
		snapshot.Annotations[deletedWithAnnotation] == v1alpha1.SnapshotOwnerBackup:
		return []metav1.OwnerReference{}
	case clusterUID != "" && mayHaveCluster:
		return []metav1.OwnerReference{{
			APIVersion: cluster.Type.APIVersion,
			Kind:       cluster.Type.Kind,
			Name:       o.backup.Spec.Cluster.Name,
			UID:        clusterUID,
		}}
	}
	return o.byPolicy
}

// clusterUID is that of the Cluster with which a snapshot is to go, or "".
func (o Owners) clusterUID(snapshot *foreign.VolumeSnapshot) types.UID {
	parts := strings.Split(snapshot.Annotations[deletedWithAnnotation], "/")
	if len(parts) != 3 || parts[0] != v1alpha1.SnapshotOwnerCluster || parts[2] != string(o.backup.UID) {
		return ""
	}
	return types.UID(parts[1])
}

func (o Owners) hasClusterOwner(snapshot *foreign.VolumeSnapshot) bool {
	uid := o.clusterUID(snapshot)
	return slices.ContainsFunc(snapshot.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return owner.UID == uid
	})
}

// catalog is the Cluster's, or nil if that has gone.
func (o Owners) catalog() *corev1.ConfigMap {
	return mc.ConfigMaps.Related(o.observed, o.backup.Namespace, cluster.BackupCatalogName(o.backup.Spec.Cluster.Name))
}

// isOrphaned is true if the catalog has outlived the Cluster with which a snapshot was to go.
func (o Owners) isOrphaned(snapshot *foreign.VolumeSnapshot) bool {
	catalog := o.catalog()
	if catalog == nil || o.hasClusterOwner(snapshot) {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(catalog)
	return owner == nil || owner.UID != o.clusterUID(snapshot)
}

// hasLostItsCluster is true of a snapshot that is to go with a Cluster which has been deleted with its children.
func (o Owners) hasLostItsCluster(snapshot *foreign.VolumeSnapshot) bool {
	goesWithCluster := o.clusterUID(snapshot) != "" && o.backup.Spec.DeletionPolicy != api.Delete
	return goesWithCluster && !o.hasClusterOwner(snapshot) && o.catalog() == nil
}
