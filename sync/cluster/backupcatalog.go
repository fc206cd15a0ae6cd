package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/build"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// Every Backup of a Cluster relates one ConfigMap, the catalog, and so is synced whenever that changes. It therefore
// changes only with what the store holds, and stays as it is through a failover or an outage.

const keyBackupCatalog = "catalog.json"

// BackupCatalog is what a Cluster last knew of its archive.
type BackupCatalog struct {
	contract.Catalog
	// Archive is the address of the folder, and System the identifier of the database whose WAL it has.
	Archive string `json:"archive,omitempty"`
	System  string `json:"system,omitempty"`
	// HoleFirst and HoleLast are the segments at the ends of its newest hole.
	HoleFirst string `json:"holeFirst,omitempty"`
	HoleLast  string `json:"holeLast,omitempty"`
}

// BackupCatalogName is the name of the ConfigMap with a Cluster's [BackupCatalog].
func BackupCatalogName(cluster string) string { return cluster + "-backup-catalog" }

// ReadBackupCatalog returns nil if the named Cluster has none.
func ReadBackupCatalog(observed *mc.Observed, namespace, cluster string) *BackupCatalog {
	configMap := mc.ConfigMaps.Related(observed, namespace, BackupCatalogName(cluster))
	if configMap == nil || controllerName(configMap, Type.Resource) != cluster {
		return nil
	}
	return parseBackupCatalog(configMap)
}

func parseBackupCatalog(configMap *corev1.ConfigMap) *BackupCatalog {
	catalog := &BackupCatalog{}
	if configMap == nil || bounded.Unmarshal([]byte(configMap.Data[keyBackupCatalog]), catalog) != nil {
		return nil
	}
	return catalog
}

// publishBackupCatalog never releases the ConfigMap. Snapshots that go with the Cluster take its absence for a sign
// that the Cluster was deleted, and not orphaned.
func publishBackupCatalog(state *observe.State, res *mc.Response) {
	name := BackupCatalogName(state.Name)
	catalog := parseBackupCatalog(mc.ConfigMaps.Child(state.Objects, name))
	ownsSnapshots := state.Spec.Backup.VolumeSnapshot.SnapshotOwnerReference == v1alpha1.SnapshotOwnerCluster
	switch {
	case state.Recoverable() != nil:
		catalog = nextBackupCatalog(catalog, state.Primary.Report)
	case catalog == nil && ownsSnapshots:
		catalog = &BackupCatalog{}
	case catalog == nil:
		return
	}
	res.Want(&corev1.ConfigMap{
		ObjectMeta: build.Metadata(&state.Cluster, name),
		Data:       map[string]string{keyBackupCatalog: record.Encode(catalog)},
	})
}

// nextBackupCatalog keeps the time of the last one, which may be nil, if a new primary has found the same.
func nextBackupCatalog(last *BackupCatalog, report contract.Report) *BackupCatalog {
	stored := report.Archive.Recoverable
	next := &BackupCatalog{Catalog: stored.Catalog, Archive: stored.Archive, System: report.System}
	if hole := report.Archive.Hole; hole != nil {
		next.HoleFirst, next.HoleLast = hole.First, hole.Last
	}
	if last != nil && last.Archive == next.Archive && last.Equal(next.Catalog) {
		next.ListedAt = last.ListedAt
	}
	return next
}
