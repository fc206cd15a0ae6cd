package schedule

import (
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// observation is a ScheduledBackup, and what the request shows around it. Nothing changes it, and its methods
// only answer questions.
type observation struct {
	*mc.Observed
	schedule *v1alpha1.ScheduledBackup
	// now has whole seconds.
	now time.Time
	// drillTimes is nil unless drills have a schedule of their own.
	runTimes, drillTimes v1alpha1.Timetable

	// memory is as it has come back from the API server.
	memory memory
	// backups are the children, the oldest first. earlier are those that a former schedule of this name has left.
	backups, earlier []*v1alpha1.Backup
	// source is nil if the Cluster is gone or going. cluster has its last valid spec, and is nil without one.
	source  *cluster.Source
	cluster *v1alpha1.Cluster
	// versionSince is when the Cluster got its major version. It is zero if it has never had another.
	versionSince time.Time
	// secondOwners keep a Backup when its schedule is deleted. They are nil if the request lacks them.
	secondOwners []metav1.OwnerReference
}

func observe(req *Request) (*observation, error) {
	schedule := req.Parent
	seen := &observation{
		Observed: req.Observed,
		schedule: schedule,
		now:      req.Now.UTC().Truncate(time.Second),
		memory:   readMemory(mc.ConfigMaps.Child(req.Observed, memoryName(schedule))),
		backups:  cluster.Backups.Children(req.Observed),
	}
	seen.secondOwners, _ = cluster.SecondOwners(req.Observed, api.Retain)
	for _, backup := range cluster.Backups.AllRelated(req.Observed, schedule.Namespace, parentLabel(schedule)) {
		if backup.Spec.Cluster == schedule.Spec.Cluster && cluster.Backups.Child(req.Observed, backup.Name) == nil {
			seen.earlier = append(seen.earlier, backup)
		}
	}
	source := cluster.Sources.Related(req.Observed, schedule.Namespace, schedule.Spec.Cluster.Name)
	if source != nil && source.DeletionTimestamp == nil {
		seen.source = source
		seen.cluster = cluster.LastSpec(req.Observed, source)
		seen.versionSince = cluster.MajorVersionSince(req.Observed, source)
	}
	return seen, seen.readTimetables()
}

func (o *observation) readTimetables() (err error) {
	spec := &o.schedule.Spec
	if o.runTimes, err = spec.Timetable(spec.Schedule); err != nil {
		return fmt.Errorf("spec.schedule: %w", err)
	}
	if spec.Drill == nil || spec.Drill.Schedule == "" {
		return nil
	}
	if o.drillTimes, err = spec.Timetable(spec.Drill.Schedule); err != nil {
		return fmt.Errorf("spec.drill.schedule: %w", err)
	}
	return nil
}

// created is when the schedule was. A parent that has met no API server counts as new.
func (o *observation) created() time.Time {
	if o.schedule.CreationTimestamp.IsZero() {
		return o.now
	}
	return o.schedule.CreationTimestamp.UTC()
}

// since is the time after which a timetable counts, given the last time that it was followed.
func (o *observation) since(last time.Time) time.Time {
	if last.After(o.created()) {
		return last
	}
	return o.created()
}

// backupOf returns nil if the run has no Backup, whether not yet or no longer.
func (o *observation) backupOf(run time.Time) *v1alpha1.Backup {
	return cluster.Backups.Child(o.Observed, backupName(o.schedule, run))
}

// runOf is zero for a Backup that someone has handed to the schedule under another name.
func (o *observation) runOf(backup *v1alpha1.Backup) time.Time {
	return dueTimeOf(o.schedule, backup.Name)
}

// unfinished returns a Backup that may still be running, or nil.
func (o *observation) unfinished() *v1alpha1.Backup {
	for _, backup := range slices.Concat(o.backups, o.earlier) {
		if !hasFinished(backup) {
			return backup
		}
	}
	return nil
}

// lastRestorable returns the newest Backup that the Cluster's image can restore, or nil.
func (o *observation) lastRestorable() *v1alpha1.Backup {
	for _, backup := range slices.Backward(o.backups) {
		if o.canRestore(backup) && !o.runOf(backup).IsZero() {
			return backup
		}
	}
	return nil
}

// drillJob returns nil if the drill has no Job, whether not yet or no longer.
func (o *observation) drillJob(of drill) *batchv1.Job {
	return mc.Jobs.Child(o.Observed, drillName(o.schedule, of.Began))
}

func hasFinished(backup *v1alpha1.Backup) bool { return hasSucceeded(backup) || hasFailed(backup) }

// hasSucceeded is also true of a Backup whose data the retention policy has deleted since.
func hasSucceeded(backup *v1alpha1.Backup) bool {
	return backup.Status.Phase == v1alpha1.BackupCompleted || backup.Status.Phase == v1alpha1.BackupPruned
}

func hasFailed(backup *v1alpha1.Backup) bool { return backup.Status.Phase == v1alpha1.BackupFailed }

func isRestorable(backup *v1alpha1.Backup) bool {
	return backup != nil && backup.Status.Phase == v1alpha1.BackupCompleted && backup.DeletionTimestamp == nil
}

// canRestore is false of a Backup from before a change of the major version. A drill would blame it for the image.
func (o *observation) canRestore(backup *v1alpha1.Backup) bool {
	if !isRestorable(backup) {
		return false
	}
	began := backup.Status.StartedAt
	return began == nil || !began.Time.Before(o.versionSince)
}

// readyCondition is what a Backup says of itself.
func readyCondition(backup *v1alpha1.Backup) metav1.Condition {
	if ready := meta.FindStatusCondition(backup.Status.Conditions, api.ConditionReady); ready != nil {
		return *ready
	}
	return metav1.Condition{Message: "It has no status yet."}
}
