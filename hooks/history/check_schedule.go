package history

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/schedule"
)

// scheduleChecker judges the Backups that a ScheduledBackup makes and drops.
type scheduleChecker struct {
	world    world
	requests *requests
	verdict  *verdict
}

func isScheduled(o *object) bool {
	return o.GetKind() == kindBackup && label(o, schedule.Type.ParentLabel()) != ""
}

// checkWrite sees every write.
func (c scheduleChecker) checkWrite(w write) {
	did := c.requests.did
	if w.key.Kind == kindSchedule && w.after != nil {
		if policyOf(w.after) == api.Delete {
			did[scheduledWithPolicyDelete] = true
		}
		if text(w.after, "spec", "backupOwnerReference") == v1alpha1.BackupOwnerSelf {
			did[scheduledAsOwner] = true
		}
	}
	if w.key.Kind != kindBackup {
		return
	}
	if phase := text(w.after, "status", "phase"); phase == v1alpha1.BackupCompleted || phase == v1alpha1.BackupFailed {
		did[finishedRun(w.key.Name)] = true
	}
	switch {
	case w.creates() && w.by == byMetacontroller:
		c.checkNewRun(w.after)
	case w.startsDeletion() && isScheduled(w.before):
		c.checkDeletion(w.by, w.before)
	}
}

func (c scheduleChecker) checkNewRun(made *object) {
	did := c.requests.did
	// With its memory gone, a schedule has only the cache of Backups to go by.
	if did[deletedScheduleMemory] {
		return
	}
	if did[finishedRun(made.GetName())] && !did[deletedScheduledBackup] {
		c.verdict.fail(RuleRunsAlone, "the run %s is repeated", made.GetName())
	}
	for k, other := range c.world.All(backup.Type.Resource) {
		isRunning := !did[finishedRun(k.Name)] && !isDeleting(other)
		if k.Name != made.GetName() && parentOf(other) == parentOf(made) && isRunning {
			c.verdict.fail(RuleRunsAlone, "the Backup %s is made while %s runs", made.GetName(), k.Name)
		}
	}
}

func (c scheduleChecker) checkDeletion(by writer, dropped *object) {
	did := c.requests.did
	switch {
	case by == byUser, did[deletedNamespace]:
	case by == byGarbageCollector:
		isOwned := isUpload(dropped) && did[scheduledAsOwner]
		// What came back from a dump has no second owner until it is synced.
		if !isOwned && !did[leftWithoutSecondOwner(dropped.GetUID())] {
			c.verdict.fail(RuleNothingLost, "the Backup %s goes with its schedule", dropped.GetName())
		}
	case !did[finishedRun(dropped.GetName())]:
		c.verdict.fail(RuleNothingLost, "the Backup %s is dropped while it runs", dropped.GetName())
	case isCompleted(dropped) && !c.hasLaterBackup(dropped) && !did[deletedScheduledBackup] && !did[destroyedData]:
		c.verdict.fail(RuleNothingLost, "the last good Backup, %s, is dropped", dropped.GetName())
	}
	if policyOf(dropped) == api.Delete && did[scheduledWithPolicyDelete] {
		did[askedToDestroy(dropped.GetUID())] = true
	}
}

func isUpload(o *object) bool { return text(o, "spec", "method") != v1alpha1.MethodSnapshot }

func isCompleted(o *object) bool { return text(o, "status", "phase") == v1alpha1.BackupCompleted }

// hasLaterBackup goes by the ledger and the snapshots, since a Backup's status may be wiped.
func (c scheduleChecker) hasLaterBackup(dropped *object) bool {
	for k, other := range c.world.All(backup.Type.Resource) {
		snapshot := c.world.find(foreign.Snapshots.Resource, k.Name)
		isUsable := isUpload(other) || annotation(snapshot, contract.SnapshotFinishedAnnotation) != ""
		if k.Name > dropped.GetName() && c.requests.did[finishedRun(k.Name)] && isUsable {
			return true
		}
	}
	return false
}

// checkAtRest is for a schedule that says it is Ready.
func (c scheduleChecker) checkAtRest(parent *object) {
	limit, _, _ := unstructured.NestedInt64(parent.Object, "spec", "historyLimit")
	var names []string
	for k, made := range c.world.All(backup.Type.Resource) {
		// The limit is on finished Backups. A suspended schedule is Ready beside one that still runs.
		if metav1.IsControlledBy(made, parent) && c.requests.did[finishedRun(k.Name)] {
			names = append(names, k.Name)
		}
	}
	// The last proven one may stay beyond the limit.
	proven := text(parent, "status", "lastProof", "backup")
	if others := slices.DeleteFunc(names, func(name string) bool { return name == proven }); len(others) > int(limit) {
		c.verdict.fail(RuleBounded, "%s has the Backups %v, and a limit of %d", parent.GetName(), others, limit)
	}
	if isDue(parent, c.world.Now) {
		c.verdict.fail(RuleConverges, "%s is Ready, and has left out a run", parent.GetName())
	}
}

// isDue reports whether a schedule's status names a run by then. It is false of any other kind.
func isDue(parent *object, by time.Time) bool {
	next, err := time.Parse(time.RFC3339, text(parent, "status", "nextScheduleTime"))
	return err == nil && !next.After(by)
}
