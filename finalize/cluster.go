package finalize

import (
	"context"
	"slices"
	"strings"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Cluster lets a Cluster go once the owners of its claims, Secrets and ConfigMap match its deletion policy.
// The garbage collector does the rest. Sync has usually seen to that, but the policy may have
// changed just before the deletion.
func Cluster(_ context.Context, req *cluster.Request, res *mc.Response) {
	if req.NamespaceTerminating() {
		res.Finalized()
		return
	}
	wayOut := howToRelease(cluster.Type.Resource, "PVC")
	owners, ok := cluster.SecondOwners(req.Observed, req.Parent.Spec.DeletionPolicy)
	if !ok {
		cluster.HoldForSecondOwner(res, mc.ConditionFinalized, wayOut)
		return
	}
	// What the Cluster has told its Backups is never retained.
	backupSource := cluster.BackupSourceName(req.Parent.Name)
	res.Release(mc.ConfigMaps.Child(req.Observed, backupSource))
	// The catalog is left to the garbage collector. If it outlives the Cluster, Backups know of an orphan deletion.
	catalog := cluster.BackupCatalogName(req.Parent.Name)
	pending := slices.Concat(
		cluster.SetOwners(req.Observed, res, mc.Claims, owners),
		cluster.SetOwners(req.Observed, res, mc.Secrets, owners),
		cluster.SetOwners(req.Observed, res, mc.ConfigMaps, owners, backupSource, catalog))
	if !ownersAreSet(res, pending, wayOut, mc.Claims.Resource, mc.Secrets.Resource, mc.ConfigMaps.Resource) {
		return
	}
	if len(owners) == 0 {
		res.Finalized()
		return
	}
	// The deletion may have come right after a cut-over.
	if outdated := cluster.CopyRestores(req.Observed, res, req.Parent.Name); len(outdated) > 0 {
		res.Wait(mc.ConditionFinalized, "CuttingOver",
			"Waiting for the PVCs %s to record the last step of a restore or a major upgrade. "+
				"If that takes long, see the Events. %s", strings.Join(outdated, ", "), wayOut)
		return
	}
	res.Finalized()
}
