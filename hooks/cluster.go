package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Cluster is the controller of PostgreSQL clusters.
func Cluster(settings cluster.Settings) mc.Controller[*v1alpha1.Cluster] {
	return mc.Controller[*v1alpha1.Cluster]{
		Parent:    cluster.Type,
		Children:  cluster.Children,
		Related:   cluster.Related,
		Customize: settings.Customize,
		Sync:      settings.Sync,
		Invalid:   settings.KeepRunning,
		Excuse:    settings.Excuse,
		Adopt:     settings.Adopt,
		Finalize:  finalize.Cluster,

		OnlySetsOwners: func(*v1alpha1.Cluster) bool { return true },
	}
}
