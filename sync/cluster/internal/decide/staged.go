package decide

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/record"
	"github.com/statehook/statehook/sync/cluster/internal/report"
)

// stagedDraft is the part of a plan that is about a staged generation.
type stagedDraft struct {
	*draft
	// isReady is set if nothing about it would keep a Cluster from being Ready.
	isReady bool
}

// runStaged looks after a staged generation as after a small Cluster, which has no clients to be careful of.
func runStaged(state *observe.State, d *draft) {
	conditions := &stagedConditions{serving: d.conditions, conditionType: conditionOf(state.Restores.Staged)}
	own := newDraft(state, conditions)
	for _, run := range []operation{
		forgetLostInstances,
		bootstrap,
		replace,
		scaleUpStaged,
		check(report.LostVolumes),
		check(report.LostNodes),
		scaleDown,
		runInstances,
		replaceOutdatedPods,
		keepDetached,
		check(report.Instances),
		awaitNewPods,
	} {
		run(state, own)
	}

	mergeStaged(state, own, d)
	d.staged.isReady = !conditions.hasObjection
}

// mergeStaged adds what was decided for the staged generation to the Cluster's plan.
func mergeStaged(state *observe.State, own, d *draft) {
	d.staged = &stagedDraft{draft: own}
	d.Claims = append(d.Claims, own.Claims...)
	d.Jobs = append(d.Jobs, own.Jobs...)
	d.Released = append(d.Released, own.Released...)
	// A manager exits if the plan does not know its generation.
	if state.Memory.Plan.Generation.IsStaged {
		d.Pods = append(d.Pods, own.Pods...)
	}
}

// scaleUpStaged waits until the first timeline is recorded. With replicas, a failover could move on from it unseen.
func scaleUpStaged(state *observe.State, d *draft) {
	if state.Restores.Staged.FirstTimeline != 0 {
		scaleUp(state, d)
	}
}

// replaceOutdatedPods stands in for a roll. The new spec may be the cure of a Pod that cannot run.
func replaceOutdatedPods(state *observe.State, d *draft) {
	var current []plan.Pod
	for _, pod := range d.Pods {
		one := pod.Instance
		if one.IsOutdated() && state.CanReplacePod(one) {
			d.Release(one.Pod)
			d.conditions.Wait(condition.InstancesReady, "Restarting", "Pod %s is being replaced.", one.Name)
		} else {
			current = append(current, pod)
		}
	}
	d.Pods = current
}

// restoreOrigin follows spec.restore. It returns nil, and says why, while the instance cannot be begun.
func restoreOrigin(one *observe.Instance, state *observe.State, conditions condition.Reporter) *plan.Origin {
	restore := state.Spec.Restore
	source := contract.Recovery{
		Store:   state.Spec.Backup.BarmanObjectStore.Named(state.Name),
		Target:  restore.RecoveryTarget,
		Primary: names.WriteService(state.Name),
	}
	var snapshots *v1alpha1.SnapshotSources
	if restore.Backup != nil {
		backup := requireBackup(restore.Backup.Name, state, conditions)
		if backup == nil {
			return nil
		}
		if backup.Status.BarmanObjectStore.Address() != source.Store.Address() {
			conditions.Stall(condition.Restored, "OtherArchive",
				"Backup %s is not of this Cluster's present archive. Recover it into a new Cluster. If it is from "+
					"before a major upgrade, give that an image of the former version.", backup.Name)
			return nil
		}
		source.BackupID = backup.Status.BackupID
		snapshots = backup.Status.Snapshots
	}
	if source.Target == nil {
		source.Target = &v1alpha1.RecoveryTarget{TargetImmediate: true}
	}

	origin := &plan.Origin{
		Role: names.JobFullRecovery,
		Args: []string{"instance", "restore"},
		Env:  []corev1.EnvVar{{Name: contract.EnvRecovery, Value: podspec.Literal(record.Encode(source))}},
	}
	return withSnapshots(origin, snapshots, one, state, conditions)
}

// conditionOf is the condition that tells of a staging, which may be nil.
func conditionOf(staged *record.Staging) string {
	if staged.ChangesVersion() {
		return condition.Upgraded
	}
	return condition.Restored
}

// stagedConditions puts all that is amiss with a staged generation into one condition. The other conditions stay
// those of the instances that serve.
type stagedConditions struct {
	serving       condition.Reporter
	conditionType string
	hasObjection  bool
}

func (*stagedConditions) Note(string, bool, string, string, ...any) {}
func (*stagedConditions) Warn(string, string, string, ...any)       {}
func (*stagedConditions) Pass(string, string, string, ...any)       {}

func (c *stagedConditions) Wait(_, reason, format string, args ...any) {
	c.hasObjection = true
	c.serving.Wait(c.conditionType, reason, format, args...)
}

func (c *stagedConditions) Hold(_, reason, format string, args ...any) {
	c.hasObjection = true
	c.serving.Hold(c.conditionType, reason, format, args...)
}

func (c *stagedConditions) Stall(_, reason, format string, args ...any) {
	c.hasObjection = true
	c.serving.Stall(c.conditionType, reason, format, args...)
}

// HoldForPod and HoldForJob only explain a wait that has been reported.
func (c *stagedConditions) HoldForPod(_ string, pod *corev1.Pod, imageSetting func(string) string) {
	c.serving.HoldForPod(c.conditionType, pod, imageSetting)
}

func (c *stagedConditions) HoldForJob(_ string, job *batchv1.Job, imageSetting func(string) string) {
	c.serving.HoldForJob(c.conditionType, job, imageSetting)
}

func (c *stagedConditions) Overdue(since time.Time) bool    { return c.serving.Overdue(since) }
func (c *stagedConditions) ResyncAfter(delay time.Duration) { c.serving.ResyncAfter(delay) }
