package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/databaserole"
	"github.com/statehook/statehook/sync/request"
)

// DatabaseRole is the controller that asks a Cluster for one role.
func DatabaseRole() mc.Controller[*v1alpha1.DatabaseRole] {
	return mc.Controller[*v1alpha1.DatabaseRole]{
		Parent:    databaserole.Type,
		Children:  request.Children,
		Related:   request.Related,
		Customize: databaserole.Customize,
		Sync:      databaserole.Sync,
		Finalize:  finalize.DatabaseRole,
	}
}
