package hooks

import (
	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/database"
)

// Database is the controller of SQL databases and their logins.
func Database(syncer database.Syncer) mc.Controller[*v1alpha1.Database] {
	return mc.Controller[*v1alpha1.Database]{
		Parent:    database.Databases,
		Children:  database.Children,
		Related:   database.Related,
		Customize: syncer.Customize,
		Sync:      syncer.Sync,
		Adopt:     syncer.Adopt,
		Finalize:  finalize.Database(syncer),

		OnlySetsOwners: func(parent *v1alpha1.Database) bool { return parent.Spec.DeletionPolicy == api.Retain },
	}
}
