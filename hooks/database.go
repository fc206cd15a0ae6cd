package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	"github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/database"
)

// Database is the controller of the Database kind.
func Database(syncer database.Syncer) metacontroller.Controller[*v1alpha1.Database] {
	return metacontroller.Controller[*v1alpha1.Database]{
		Parent:    database.Databases,
		Children:  []metacontroller.Resource{metacontroller.Secrets.Resource},
		Related:   database.Related,
		Customize: syncer.Customize,
		Sync:      syncer.Sync,
		Finalize:  finalize.Database(syncer),
	}
}
