package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	"github.com/statehook/statehook/internal/sqladmin"
	"github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/database"
)

// Database is the controller of the Database kind. The namespace holds the server Secrets.
func Database(namespace string, admin sqladmin.Admin) metacontroller.Controller[*v1alpha1.Database] {
	syncer := database.Syncer{Namespace: namespace, Admin: admin}
	return metacontroller.Controller[*v1alpha1.Database]{
		Parent:    database.Databases,
		Children:  []metacontroller.Resource{metacontroller.Secrets.Resource},
		Customize: syncer.Customize,
		Sync:      syncer.Sync,
		Finalize:  finalize.Database(namespace, admin),
	}
}
