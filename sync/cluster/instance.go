package cluster

import (
	"fmt"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
)

// instance is one PostgreSQL server: a set of volumes, and the Job or Pod that uses them.
type instance struct {
	serial int
	name   string
	// volumes starts with the data volume.
	volumes []volume
}

type volumeRole string

const (
	roleData       volumeRole = "PG_DATA"
	roleWAL        volumeRole = "PG_WAL"
	roleTablespace volumeRole = "PG_TABLESPACE"
)

// volume is all that differs between the claims of the three roles.
type volume struct {
	role    volumeRole
	claim   string
	name    string
	mount   string
	storage *v1alpha1.Storage
	// field is the place of storage in the spec.
	field      string
	tablespace string
}

func firstInstance(cluster *v1alpha1.Cluster) instance { return newInstance(cluster, 1) }

func newInstance(cluster *v1alpha1.Cluster, serial int) instance {
	spec, name := &cluster.Spec, fmt.Sprintf("%s-%d", cluster.Name, serial)
	volumes := []volume{{role: roleData, claim: name, name: "pgdata", mount: pgpod.DataMount, storage: &spec.Storage, field: "spec.storage"}}
	if spec.WalStorage != nil {
		volumes = append(volumes, volume{role: roleWAL, claim: name + "-wal", name: "pg-wal", mount: pgpod.WALMount, storage: spec.WalStorage, field: "spec.walStorage"})
	}
	for i := range spec.Tablespaces {
		tablespace := &spec.Tablespaces[i]
		volumes = append(volumes, volume{
			role: roleTablespace, claim: name + "-" + tablespace.VolumeName(), name: tablespace.VolumeName(), mount: pgpod.TablespaceMount(tablespace.Name),
			storage: &tablespace.Storage, field: fmt.Sprintf("spec.tablespaces[%d].storage", i), tablespace: tablespace.Name,
		})
	}
	return instance{serial: serial, name: name, volumes: volumes}
}

func (i instance) initJob() string { return i.name + "-" + jobInitDB }
