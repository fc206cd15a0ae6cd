package finalize

import (
	"context"

	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cluster"
)

// Backup lets a Backup go once the owners of its snapshots are those that [backup.Owners] asks for.
// It deletes nothing from an object store.
func Backup(_ context.Context, req *backup.Request, res *mc.Response) {
	if req.NamespaceTerminating() || len(foreign.Snapshots.Children(req.Observed)) == 0 {
		res.Finalized()
		return
	}
	wayOut := howToRelease(backup.Type.Resource, "VolumeSnapshot")
	owners, ok := backup.NewOwners(req.Observed, req.Parent)
	if !ok {
		cluster.HoldForSecondOwner(res, mc.ConditionFinalized, wayOut)
		return
	}
	var pending []string
	for _, snapshot := range foreign.Snapshots.Children(req.Observed) {
		wanted := foreign.Snapshots.Applied(req.Observed, snapshot.Name)
		isInPlace := owners.Apply(wanted)
		if !isInPlace && snapshot.DeletionTimestamp == nil {
			res.Want(wanted)
			pending = append(pending, foreign.Snapshots.Kind+" "+snapshot.Name)
		}
	}
	if ownersAreSet(res, pending, wayOut, foreign.Snapshots.Resource) {
		res.Finalized()
	}
}
