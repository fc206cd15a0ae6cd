package finalize

import (
	"context"
	"fmt"
	"time"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/sqladmin"
	"github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/database"
)

const (
	minDropDelay = 2 * time.Second
	maxDropDelay = 5 * time.Minute
)

// Database returns the hook that drops a database and its login under the policy Delete. It needs
// neither the status nor the Database's Secret, which may both be gone: the mark on the server decides.
func Database(syncer database.Syncer) metacontroller.HookFunc[*v1alpha1.Database] {
	return func(ctx context.Context, req *database.Request, res *metacontroller.Response) {
		finish := func(reason, format string, args ...any) {
			res.Note(metacontroller.ConditionFinalized, true, reason, format, args...)
			res.Finalized()
		}
		if req.Parent.Spec.DeletionPolicy == api.Retain {
			if syncer.Admin.CallOff(req.Parent.Namespace, req.Parent.Name) != nil {
				res.Wait(metacontroller.ConditionFinalized, string(sqladmin.Pending), "Waiting for a statement that was sent before the policy became Retain. No other follows it.")
				res.ResyncAfter(minDropDelay)
				return
			}
			finish("Retained", "The database and its login stay on the server.")
			return
		}
		if req.Invalid != nil {
			retryDrop(req, res, &database.Trouble{
				Reason: metacontroller.ReasonInvalidSpec, NeedsPerson: true, Message: fmt.Sprintf("Nothing is dropped until the spec is corrected: %v.", req.Invalid),
			})
			return
		}
		tenant, trouble := syncer.Locate(req)
		if trouble == nil {
			trouble = syncer.CheckEngine(req, tenant.Server.Engine)
		}
		if trouble != nil {
			retryDrop(req, res, trouble)
			return
		}
		if err := tenant.Server.CheckName(tenant.Name); err != nil {
			finish("NothingDropped", "Nothing was dropped, because spec.name %v.", err)
			return
		}
		switch err := syncer.Admin.Drop(ctx, tenant); {
		case err == nil:
			finish("Dropped", "No database or login %q is left on the server.", tenant.Name)
		case sqladmin.ReasonOf(err) == sqladmin.Conflict:
			finish("NothingDropped", "%v", err)
		default:
			retryDrop(req, res, database.Explain(err))
		}
	}
}

// retryDrop waits as long again as the deletion has lasted, which doubles the delay without any memory.
func retryDrop(req *database.Request, res *metacontroller.Response, trouble *database.Trouble) {
	trouble.Message += " To let the Database go without a drop, set spec.deletionPolicy to Retain."
	trouble.Report(res, metacontroller.ConditionFinalized)
	elapsed := req.Now.Sub(req.Parent.DeletionTimestamp.Time).Truncate(time.Second)
	res.ResyncAfter(min(max(elapsed, minDropDelay), maxDropDelay))
}
