package finalize

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/database"
)

const (
	minDropDelay = 2 * time.Second
	maxDropDelay = 5 * time.Minute

	reasonNothingDropped = "NothingDropped"
)

// clusterGoingReasons are those for which a drop fails as a Cluster's Pods, Services and Secrets go.
var clusterGoingReasons = []string{
	string(sqladmin.Unreachable),
	string(sqladmin.AdminRefused),
	database.ReasonWaitingForCluster,
	database.ReasonNotControlled,
	database.ReasonServiceRefused,
	database.ReasonAdminSecretInvalid,
}

// Database returns the hook that drops a database and its login under the policy Delete. It needs
// neither the status nor the Database's Secret, which may both be gone: the mark on the server decides.
func Database(syncer database.Syncer) mc.HookFunc[*v1alpha1.Database] {
	return func(ctx context.Context, req *database.Request, res *mc.Response) {
		if req.Parent.Spec.DeletionPolicy == api.Retain {
			retainDatabase(syncer.Admin, req, res)
			return
		}
		if !secretsFollowPolicy(req, res) {
			return
		}
		trouble := dropDatabase(ctx, syncer, req, res)
		if trouble == nil {
			return
		}
		why := reasonToGiveUp(req, trouble)
		if why == "" {
			retryDrop(req, res, trouble)
			return
		}
		// A step that is still running has no server left to wait for.
		_ = syncer.Admin.CallOff(req.Parent.Namespace, req.Parent.Name)
		finish(res, reasonNothingDropped, "Nothing was dropped, because %s.", why)
	}
}

// secretsFollowPolicy reports whether the Secrets will stay or go as the policy says, and otherwise waits for that.
// Sync has usually seen to it, but the policy may have changed since.
func secretsFollowPolicy(req *database.Request, res *mc.Response) bool {
	owners, known := cluster.SecondOwners(req.Observed, req.Parent.Spec.DeletionPolicy)
	if !known || req.NamespaceTerminating() {
		return true
	}
	pending := cluster.SetOwners(req.Observed, res, mc.Secrets, owners)
	return ownersAreSet(res, pending, howToRelease(database.Databases.Resource, "Secret"), mc.Secrets.Resource)
}

// retainDatabase lets the Database go once no drop that began under the policy Delete is running.
func retainDatabase(admin sqladmin.Admin, req *database.Request, res *mc.Response) {
	if err := admin.CallOff(req.Parent.Namespace, req.Parent.Name); err != nil {
		res.Wait(mc.ConditionFinalized, string(sqladmin.Pending),
			"Waiting for a statement that was sent before the policy became Retain. No other follows it.")
		res.ResyncAfter(minDropDelay)
		return
	}
	if secretsFollowPolicy(req, res) {
		finish(res, "Retained", "The database and its login stay on the server.")
	}
}

// dropDatabase lets the Database go once nothing of its own is left on the server. Otherwise it returns why not.
func dropDatabase(
	ctx context.Context, syncer database.Syncer, req *database.Request, res *mc.Response,
) *database.Trouble {
	if req.Invalid != nil {
		return &database.Trouble{
			Reason:      mc.ReasonInvalidSpec,
			Message:     fmt.Sprintf("Nothing is dropped until the spec is corrected: %v.", req.Invalid),
			NeedsPerson: true,
		}
	}
	tenant, trouble := syncer.Locate(req)
	if trouble != nil {
		return trouble
	}
	if trouble := syncer.CheckEngine(req, tenant.Server.Engine); trouble != nil {
		return trouble
	}
	if err := database.CheckName(req, tenant); err != nil {
		finish(res, reasonNothingDropped, "Nothing was dropped, because spec.name %v.", err)
		return nil
	}

	if trouble := database.CheckAwake(req); trouble != nil {
		return trouble
	}

	err := syncer.Admin.Drop(ctx, tenant)
	switch {
	case err == nil:
		finish(res, "Dropped", "No database or login %q is left on the server.", tenant.Name)
	case sqladmin.ReasonOf(err) == sqladmin.Conflict:
		// What has the name is someone else's.
		finish(res, reasonNothingDropped, "%v", err)
	default:
		return database.ExplainFor(req.Parent, err)
	}
	return nil
}

// reasonToGiveUp is "" unless the Database is on a Cluster that is going or gone, where no later try can succeed.
func reasonToGiveUp(req *database.Request, trouble *database.Trouble) string {
	if req.Parent.Spec.ClusterRef == nil || trouble.Reason == string(sqladmin.Pending) {
		return ""
	}
	name := database.ClusterName(req.Parent)
	isGuest := req.Parent.IsGuest()

	const kept = ". If its volumes were retained, they keep the database and its login"
	switch {
	case req.NamespaceTerminating() && !isGuest:
		return fmt.Sprintf(
			"the drop failed (%s) while the namespace is being deleted, along with the Cluster %s and its PVCs",
			trouble.Reason, name)
	case trouble.Reason == database.ReasonClusterMissing && isGuest:
		return "the Cluster " + name + " is gone, or does not allow this namespace"
	case trouble.Reason == database.ReasonClusterMissing:
		return "the Cluster " + name + " is gone" + kept
	case database.ClusterIsGoing(req) && slices.Contains(clusterGoingReasons, trouble.Reason):
		return "the Cluster " + name + " is being deleted, and can no longer be reached" + kept
	}
	return ""
}

// retryDrop waits as long again as the deletion has lasted, which doubles the delay without any memory.
func retryDrop(req *database.Request, res *mc.Response, trouble *database.Trouble) {
	trouble.Message += " To let the Database go without a drop, set spec.deletionPolicy to Retain."
	trouble.Report(res, mc.ConditionFinalized)
	elapsed := req.Now.Sub(req.Parent.DeletionTimestamp.Time).Truncate(time.Second)
	delay := max(elapsed, minDropDelay)
	res.ResyncAfter(min(delay, maxDropDelay))
}
