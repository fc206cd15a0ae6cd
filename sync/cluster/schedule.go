package cluster

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/build"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// This file has what a ScheduledBackup needs to know of the Clusters in its namespace. It reads their specs from
// their ConfigMaps, which change far less often than a Cluster's status.

// DrillContainer is the name of the main container of a [Settings.DrillPod].
const DrillContainer = build.DrillContainer

// labelsOfChildren are on the children of every Cluster.
var labelsOfChildren = map[string]string{
	"app.kubernetes.io/name":       "postgresql",
	"app.kubernetes.io/managed-by": "statehook",
}

// SpecsRule relates what [LastSpec] and [BackupsInUse] read.
func SpecsRule(namespace string) mc.Rule { return mc.ConfigMaps.Labelled(namespace, labelsOfChildren) }

// LastSpec returns a Cluster with the spec that its managers have, or nil if they have none. Users can edit that, so
// call [v1alpha1.Cluster.ValidateRunnable] before you build anything from it.
func LastSpec(observed *mc.Observed, source *Source) *v1alpha1.Cluster {
	configMap := mc.ConfigMaps.Related(observed, source.Namespace, names.ConfigMap(source.Name))
	if configMap == nil || !metav1.IsControlledBy(configMap, source) {
		return nil
	}
	memory := observe.Memory{Data: configMap.Data}
	last := memory.LastSpec(&source.Cluster)
	if last != nil {
		// A drill needs as much room as an instance.
		memory.RaiseSizes(&last.Spec)
	}
	return last
}

// MajorVersionSince is when a Cluster was last upgraded, or that was undone. It is zero if it never was.
func MajorVersionSince(observed *mc.Observed, source *Source) time.Time {
	var restores record.Restores
	if configMap := mc.ConfigMaps.Related(observed, source.Namespace, names.ConfigMap(source.Name)); configMap != nil {
		// What cannot be read counts as absent.
		_ = bounded.Unmarshal([]byte(configMap.Data[names.RestoresKey]), &restores)
	}
	if last := restores.LastUpgrade; last.IsInForce() {
		return last.At
	}
	return restores.LastUpgrade.UndoneAt
}

// BackupsInUse returns the names of the Backups that the Clusters of a namespace recover or restore from.
func BackupsInUse(observed *mc.Observed, namespace string) []string {
	var used []string
	// A related Cluster may name one in a spec that has not reached its ConfigMap.
	for _, source := range Sources.AllRelated(observed, namespace, nil) {
		used = append(used, backupsNamedBy(source.Spec.Bootstrap.Recovery, source.Spec.Restore)...)
	}
	for _, configMap := range mc.ConfigMaps.AllRelated(observed, namespace, labelsOfChildren) {
		if controllerName(configMap, Type.Resource) == "" {
			continue
		}
		// Decoding no more than these two fields keeps a namespace with many Clusters cheap.
		var spec struct {
			Bootstrap v1alpha1.Bootstrap `json:"bootstrap"`
			Restore   *v1alpha1.Restore  `json:"restore"`
		}
		if bounded.Unmarshal([]byte(configMap.Data[contract.SpecFile]), &spec) == nil {
			used = append(used, backupsNamedBy(spec.Bootstrap.Recovery, spec.Restore)...)
		}
	}
	return used
}

func backupsNamedBy(recovery *v1alpha1.Recovery, restore *v1alpha1.Restore) []string {
	var named []string
	if restore != nil && restore.Backup != nil {
		named = append(named, restore.Backup.Name)
	}
	if recovery != nil && recovery.Backup != nil {
		named = append(named, recovery.Backup.Name)
	}
	if recovery != nil && recovery.VolumeSnapshots != nil {
		// The snapshot of the data has the name of its Backup.
		named = append(named, recovery.VolumeSnapshots.Storage.Name)
	}
	return named
}

// SnapshotName returns the name of the snapshot that a Backup has of a volume, or "".
func SnapshotName(sources *v1alpha1.SnapshotSources, volume contract.Volume) string {
	return observe.SnapshotName(sources, volume)
}

// DrillPod runs `manager instance drill` on volumes of its own, whose claims come from claimFor. The Pod can read
// the given keys of Secrets. It has none of the labels by which a Cluster finds its own.
func (s Settings) DrillPod(
	cluster *v1alpha1.Cluster, secrets []v1alpha1.KeyRef,
	claimFor func(contract.Volume) corev1.PersistentVolumeClaimSpec,
) corev1.PodTemplateSpec {
	source := observe.NewCluster(cluster, observe.Settings(s))
	return build.DrillPod(&source, secrets, claimFor)
}
