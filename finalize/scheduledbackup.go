package finalize

import (
	"context"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/schedule"
)

// ScheduledBackup lets a schedule go once the Backups that are to outlive it have their second owner.
// The Job of a drill goes with it, and so do that Job's volumes.
func ScheduledBackup(_ context.Context, req *schedule.Request, res *mc.Response) {
	if req.NamespaceTerminating() || len(cluster.Backups.Children(req.Observed)) == 0 {
		res.Finalized()
		return
	}
	wayOut := howToRelease(schedule.Type.Resource, cluster.Backups.Kind)
	owners, ok := cluster.SecondOwners(req.Observed, api.Retain)
	if !ok {
		cluster.HoldForSecondOwner(res, mc.ConditionFinalized, wayOut)
		return
	}
	pending := schedule.KeepBackups(req.Observed, req.Parent, owners, res)
	if ownersAreSet(res, pending, wayOut, cluster.Backups.Resource) {
		res.Finalized()
	}
}
