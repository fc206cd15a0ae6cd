// Package schedule decides which children a ScheduledBackup has.
package schedule

import (
	"context"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Type is the parent kind.
var Type = mc.NewType[v1alpha1.ScheduledBackup](mc.Resource{
	APIVersion: v1alpha1.APIVersion, Kind: "ScheduledBackup", Plural: "scheduledbackups",
})

// Children are the kinds that a ScheduledBackup owns.
var Children = []mc.Resource{mc.ConfigMaps.Resource, mc.Jobs.Resource, cluster.Backups.Resource}

// Request is a hook call for a ScheduledBackup.
type Request = mc.Request[*v1alpha1.ScheduledBackup]

// Syncer answers for ScheduledBackups.
type Syncer struct {
	// Clusters render a drill's Pod.
	Clusters cluster.Settings
}

// Customize relates nothing.
func (Syncer) Customize(*v1alpha1.ScheduledBackup) []mc.Rule { return nil }

// Sync says that no Backup is made.
func (Syncer) Sync(_ context.Context, _ *Request, res *mc.Response) {
	res.Stall("Scheduled", "NotSupported", "This release makes no Backups on a schedule. Make them yourself.")
}
