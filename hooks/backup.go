package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/backup"
)

// Backup is the controller of a Cluster's base backups.
func Backup(syncer backup.Syncer) mc.Controller[*v1alpha1.Backup] {
	return mc.Controller[*v1alpha1.Backup]{
		Parent:    backup.Type,
		Children:  backup.Children,
		Related:   backup.Related,
		Customize: syncer.Customize,
		Sync:      syncer.Sync,
		Finalize:  finalize.Backup,

		OnlySetsOwners: func(*v1alpha1.Backup) bool { return true },
	}
}
