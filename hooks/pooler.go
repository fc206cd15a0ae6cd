package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/pooler"
)

// Pooler is the controller that runs PgBouncer in front of a Cluster.
func Pooler(settings cluster.Settings) mc.Controller[*v1alpha1.Pooler] {
	syncer := pooler.Syncer{OperatorImage: settings.OperatorImage, AssignedUsers: settings.AssignedUsers}
	return mc.Controller[*v1alpha1.Pooler]{
		Parent:    pooler.Type,
		Children:  pooler.Children,
		Related:   pooler.Related,
		Customize: pooler.Customize,
		Sync:      syncer.Sync,
		Invalid:   pooler.KeepRunning,
		Finalize:  finalize.Pooler,
	}
}
