package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/schedule"
)

// ScheduledBackup is the controller that makes Backups on a schedule, and drills them.
func ScheduledBackup(syncer schedule.Syncer) mc.Controller[*v1alpha1.ScheduledBackup] {
	return mc.Controller[*v1alpha1.ScheduledBackup]{
		Parent:    schedule.Type,
		Children:  schedule.Children,
		Related:   schedule.Related,
		Customize: syncer.Customize,
		Sync:      syncer.Sync,
		Adopt:     syncer.Adopt,
		Finalize:  finalize.ScheduledBackup,

		OnlySetsOwners: func(*v1alpha1.ScheduledBackup) bool { return true },
	}
}
