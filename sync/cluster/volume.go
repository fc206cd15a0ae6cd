package cluster

import (
	"fmt"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
)

// volume is all that differs between the claims of the three roles.
type volume struct {
	role    string
	claim   string
	name    string
	mount   string
	storage *v1alpha1.Storage
	// field is the place of storage in the spec.
	field      string
	tablespace string
}

// volumesOf starts with the data volume.
func volumesOf(spec *v1alpha1.ClusterSpec, instance string) []volume {
	volumes := []volume{{role: pgpod.DataVolume, claim: instance, name: "pgdata", mount: pgpod.DataMount, storage: &spec.Storage, field: "spec.storage"}}
	if spec.WalStorage != nil {
		volumes = append(volumes, volume{role: pgpod.WALVolume, claim: instance + "-wal", name: "pg-wal", mount: pgpod.WALMount, storage: spec.WalStorage, field: "spec.walStorage"})
	}
	for i := range spec.Tablespaces {
		tablespace := &spec.Tablespaces[i]
		volumes = append(volumes, volume{
			role: pgpod.TablespaceVolume, claim: instance + "-" + tablespace.VolumeName(), name: tablespace.VolumeName(), mount: pgpod.TablespaceMount(tablespace.Name),
			storage: &tablespace.Storage, field: fmt.Sprintf("spec.tablespaces[%d].storage", i), tablespace: tablespace.Name,
		})
	}
	return volumes
}

// snapshotIn returns the name of this volume's snapshot, or "".
func (v volume) snapshotIn(sources *v1alpha1.SnapshotSources) string {
	switch {
	case v.role == pgpod.DataVolume:
		return sources.Storage.Name
	case v.role == pgpod.TablespaceVolume:
		return sources.TablespaceStorage[v.tablespace].Name
	case sources.WalStorage != nil:
		return sources.WalStorage.Name
	}
	return ""
}
