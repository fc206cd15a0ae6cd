package history

import (
	"encoding/json"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
)

// archiveChecker follows the archive of a Cluster with a plugin into the spec that its managers get.
type archiveChecker struct {
	world    world
	requests *requests
	verdict  *verdict
}

// objectStore returns the manifest of the ObjectStore, or nil. No edit takes the plugin from a Cluster that has one.
func (c archiveChecker) objectStore() *object { return c.requests.manifests[objectStoreKey] }

func (c archiveChecker) checkConfigMap(w write) {
	if c.objectStore() != nil && w.key.Name == clusterConfigMap && managersArchive(w.after) == "" {
		c.verdict.fail(RuleArchiveStays, "ConfigMap %s names no archive", w.key.Name)
	}
}

// checkAtRest is for a Cluster that says it is Ready.
func (c archiveChecker) checkAtRest() {
	wanted := text(c.objectStore(), "spec", "configuration", "destinationPath")
	inUse := managersArchive(c.world.find(mc.ConfigMaps.Resource, clusterConfigMap))
	if wanted != "" && inUse != wanted {
		c.verdict.fail(RuleConverges, "%s is Ready, and archives to %q in the place of %q", clusterName, inUse, wanted)
	}
}

// managersArchive is the destinationPath in a Cluster's ConfigMap, or "".
func managersArchive(configMap *object) string {
	var spec struct {
		Backup v1alpha1.BackupSettings `json:"backup"`
	}
	_ = json.Unmarshal([]byte(text(configMap, "data", contract.SpecFile)), &spec)
	if spec.Backup.BarmanObjectStore == nil {
		return ""
	}
	return spec.Backup.BarmanObjectStore.DestinationPath
}
