package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cluster"
	databases "github.com/statehook/statehook/sync/database"
)

// write is one change on the API server. For a creation, before is nil. For a removal, after is nil.
type write struct {
	by            writer
	key           key
	before, after *object
}

func newWrite(by writer, before, after *object) write {
	return write{by: by, key: simulator.KeyOf(cmp.Or(after, before)), before: before, after: after}
}

func (w write) creates() bool { return w.before == nil }

// startsDeletion is true of the first write of a deletion, whether or not a finalizer keeps the object.
func (w write) startsDeletion() bool {
	return w.before != nil && !isDeleting(w.before) && (w.after == nil || isDeleting(w.after))
}

// completesJob is true of the write with which a Job succeeds.
func (w write) completesJob() bool {
	return w.before != nil && !hasEnded(w.before) && hasEnded(w.after) && !hasFailed(w.after)
}

// writeChecker sees every write on the API server. It judges deletions itself, and hands the rest
// to the checker of their kind.
type writeChecker struct {
	world   world
	ledger  *ledger
	verdict *verdict

	volumes   volumeChecker
	cinder    cinderChecker
	secrets   secretChecker
	schedules scheduleChecker
	restores  restoreChecker
	archive   archiveChecker
}

func newWriteChecker(world world, disks *disks, ledger *ledger, verdict *verdict) *writeChecker {
	return &writeChecker{
		world:   world,
		ledger:  ledger,
		verdict: verdict,
		volumes: volumeChecker{
			world: world, disks: disks, requests: &ledger.requests, generations: &ledger.generations, verdict: verdict,
		},
		restores:  restoreChecker{world: world, disks: disks, generations: &ledger.generations, verdict: verdict},
		archive:   archiveChecker{world: world, requests: &ledger.requests, verdict: verdict},
		cinder:    cinderChecker{world: world, schema: &ledger.schema, verdict: verdict},
		secrets:   secretChecker{known: &ledger.secrets, requests: &ledger.requests, verdict: verdict},
		schedules: scheduleChecker{world: world, requests: &ledger.requests, verdict: verdict},
	}
}

func (c *writeChecker) check(w write) {
	c.restores.checkWrite(w)
	c.checkRequestWrite(w)
	if w.startsDeletion() && !c.mayDelete(w.by, w.before) {
		c.verdict.fail(RuleNothingLost, "%s is deleted", w.key)
	}
	c.schedules.checkWrite(w)
	if w.after == nil {
		return
	}
	c.checkUpgradeWrite(w)
	did := c.ledger.requests.did
	if w.creates() && holdsData(w.after) && did[orphanedChildren(parentOf(w.after))] {
		did[orphanedBeforeCreation(w.after.GetUID())] = true
	}
	if c.ledger.requests.isUsers(w.key) {
		c.recordParent(w)
	}
	switch w.key.Kind {
	case mc.Secrets.Kind:
		c.secrets.checkSecret(w)
		c.checkPoolerWrite(w)
	case mc.Jobs.Kind:
		c.volumes.checkJob(w)
		c.cinder.checkJob(w)
	case mc.Pods.Kind:
		c.volumes.checkPod(w)
	case mc.ConfigMaps.Kind:
		c.cinder.checkRollout(w)
		c.archive.checkConfigMap(w)
		c.checkSiteWrite(w)
	case kindBackup:
		source := c.world.find(mc.Pods.Resource, text(w.after, "status", "instance"))
		if isCompleted(w.after) && !isCompleted(w.before) && isReplica(source) {
			c.verdict.count(ReachedReplicaBackup)
		}
	case mc.Deployments.Kind:
		if !isOfPooler(w.after) {
			c.cinder.checkDeployment(w)
		}
	}
	if w.by == byMetacontroller && w.key.Kind != mc.Secrets.Kind {
		c.secrets.checkPublic(w.key, w.after.Object)
	}
}

// recordParent reads what the user asks for from the stored parent, since a deletion may come by way of its namespace.
func (c *writeChecker) recordParent(w write) {
	requests := &c.ledger.requests
	if isDeleting(w.after) && policyOf(w.after) == api.Delete {
		uid := w.after.GetUID()
		requests.did[deletedWithPolicyDelete(uid)] = true
		requests.did[askedToDestroy(uid)] = !requests.did[orphanedChildren(uid)]
	}
	if count := instancesOf(w.after); w.key.Kind == kindCluster && count > 0 {
		if requests.fewestInstances == 0 || count < requests.fewestInstances {
			requests.fewestInstances = count
		}
	}
	for _, login := range loginsOf(w.after) {
		requests.did[askedForLogin(login.Name, login.Access)] = true
	}
	if w.before != nil && w.by == byMetacontroller {
		c.ledger.earlierStatuses[w.key], _ = w.before.Object["status"].(map[string]any)
	}
}

// mayDelete is statehook's promise: what holds data goes only if its user asked for exactly that.
func (c *writeChecker) mayDelete(by writer, o *object) bool {
	did := c.ledger.requests.did
	if by == byUser || !holdsData(o) || did[deletedNamespace] {
		return true
	}
	if by == byGarbageCollector {
		return c.mayCollect(o)
	}
	switch o.GetKind() {
	case mc.Claims.Kind:
		return c.volumes.mayRelease(o)
	case mc.Secrets.Kind:
		if owner := label(o, databases.Databases.ParentLabel()); owner != "" {
			return c.isOfDroppedLogin(o, owner)
		}
		// Metacontroller reads a new parent live once, and may then get an earlier spec from its cache.
		mayBeDisabled := did[disabledSuperuser] || c.world.Lags(cluster.Type.Resource)
		return strings.HasSuffix(o.GetName(), "-superuser") && mayBeDisabled
	}
	// A snapshot may go as long as its backup is unfinished.
	return annotation(o, contract.SnapshotFinishedAnnotation) == ""
}

// isOfDroppedLogin reports whether a Secret is that of a further login which the server no longer has.
func (c *writeChecker) isOfDroppedLogin(secret *object, database string) bool {
	suffix, isFurther := strings.CutPrefix(secret.GetName(), database+"-postgres-")
	isItsLogin := func(login sqladmin.Login) bool { return login.Name == database+"_"+suffix }
	return isFurther && !slices.ContainsFunc(c.ledger.databases[database].logins, isItsLogin)
}

// mayCollect decides whether a child may go with its parent.
func (c *writeChecker) mayCollect(child *object) bool {
	// What a Cinder has derived from its user's Secrets may.
	retainers := []mc.Resource{cluster.Type.Resource, backup.Type.Resource, databases.Databases.Resource}
	if !slices.ContainsFunc(retainers, func(kind mc.Resource) bool { return label(child, kind.ParentLabel()) != "" }) {
		return true
	}
	did := c.ledger.requests.did
	parent := parentOf(child)
	if did[askedToDestroy(parent)] {
		return true
	}
	// What a stale cache made after an orphan deletion was never orphaned, and follows the policy.
	return did[deletedWithPolicyDelete(parent)] && did[orphanedBeforeCreation(child.GetUID())]
}
