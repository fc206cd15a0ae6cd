package decide

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// upgradeAttempt is what a request shows of one attempt at a major upgrade.
type upgradeAttempt struct {
	record.Staging
	// instance is the staged one. It and its job may be nil.
	instance *observe.Instance
	job      *observe.Job
	report   contract.UpgradeJobReport
	// order is zero before the cut-over. answer is the primary's to that very order, or zero.
	order  contract.UpgradePlan
	answer contract.UpgradeReport
}

func readAttempt(staged record.Staging, state *observe.State) upgradeAttempt {
	a := upgradeAttempt{Staging: staged, order: upgradeOrder(&staged, state)}
	if instances := state.Staged.Instances; len(instances) > 0 {
		a.instance = instances[0]
	}
	if a.instance != nil && len(a.instance.Jobs) > 0 && a.instance.Jobs[0].DeletionTimestamp == nil {
		a.job = &a.instance.Jobs[0]
		a.report = contract.ReadUpgradeJobReport(a.job.Annotations)
	}
	if primary := state.Instances.Named(staged.Stop.Primary); primary != nil && a.isObeyedBy(primary) {
		a.answer = primary.Report.Upgrade
	}
	return a
}

func (a upgradeAttempt) isObeyedBy(one *observe.Instance) bool {
	return a.order.Token != "" && one.Report.Upgrade.Obeys == a.order
}

// isJobOutdated is true of a Job that [runJob] replaces. What it has checked does not count.
func (a upgradeAttempt) isJobOutdated(state *observe.State) bool {
	return a.job.Annotations[names.SpecHashAnnotation] != jobHash(a.instance, upgradeOrigin(state), state.Staged)
}

// failure has no cause while the attempt may still succeed. A cause follows the word "because".
func (a upgradeAttempt) failure(state *observe.State) record.FailedUpgrade {
	if a.job != nil && (a.job.Failed || a.job.Status.Failed > 0) {
		cause := cmp.Or(state.Objects.JobFailure(a.job.Job), "its Job has failed")
		return record.FailedUpgrade{Cause: cause, IsRefusal: a.job.IsHopeless}
	}
	one := a.instance
	switch {
	case one != nil && (!one.IsActive() || slices.ContainsFunc(one.Claims, (*observe.Claim).IsDeleted)):
		return record.FailedUpgrade{Cause: "a PVC of " + one.Name + " was deleted"}
	case a.CutOver:
		return record.FailedUpgrade{Cause: a.failureOfCutOver(state)}
	case a.report.Upgraded.IsKnown() || state.Staged.Initialized:
		// The primary has been writing again since.
		return record.FailedUpgrade{Cause: "the record of its cut-over was lost"}
	case a.report.Checked && state.ArchiveName() != "" && !a.hasNewArchive(state):
		return record.FailedUpgrade{Cause: "its Job has chosen no new folder for the archive"}
	}
	return record.FailedUpgrade{}
}

func (a upgradeAttempt) hasNewArchive(state *observe.State) bool {
	chosen, present := observe.ArchiveOfJob(a.job.Job), state.ArchiveName()
	return chosen != present && contract.ArchiveBase(chosen) == contract.ArchiveBase(present)
}

func (a upgradeAttempt) failureOfCutOver(state *observe.State) string {
	primary, final, upgraded := a.Stop.Primary, a.answer.Final, a.report.Upgraded
	successor := state.Instances.First(func(one *observe.Instance) bool {
		return one.Name != primary && a.isObeyedBy(one) && one.Report.Upgrade.WasPrimary
	})
	switch {
	case a.job == nil:
		return "its Job was deleted"
	case a.job.Succeeded && a.instance.DataClaim != nil && !a.instance.Filled:
		return "its Job has worked on an earlier PVC " + a.instance.Name
	case successor != nil:
		return successor.Name + " has taken over from " + primary
	case a.answer.Crashed:
		return primary + " has not shut down in good order"
	case final.IsKnown() && upgraded.IsKnown() && final != upgraded:
		return primary + " has run again since its copy was upgraded"
	case a.instance.IsCrashLooping():
		cause := cmp.Or(a.instance.Report.Problem, "its manager keeps exiting")
		return fmt.Sprintf("%s does not start on the upgraded data: %.500s", a.instance.Name, cause)
	case !state.Objects.Now.Before(a.Stop.Deadline) && a.awaited(state) != "":
		return "its time ran out while it waited for " + a.awaited(state)
	}
	return ""
}

// awaited names what the upgraded instance needs before it may serve, or is "".
func (a upgradeAttempt) awaited(state *observe.State) string {
	// One that has not read the order could take over, and accept commits that the copy lacks.
	unaware := state.Instances.First(func(one *observe.Instance) bool {
		return one.Phase != observe.Detached && (one.HasData() || one.Pod != nil) && !a.isObeyedBy(one)
	})
	switch {
	case !a.answer.Final.IsKnown():
		return a.Stop.Primary + " to shut down"
	case a.job == nil || !a.job.Succeeded || a.report.Upgraded != a.answer.Final:
		return "pg_upgrade"
	case state.Staged.Primary == nil:
		return "Pod " + a.instance.Name + " to start"
	case unaware != nil:
		return "Pod " + unaware.Name + " to confirm that it does not take over"
	case !state.Staged.HasCopyOfRestores():
		// If the ConfigMap is lost later, the PVCs must tell that the staged turn may have come.
		return "PVC " + a.instance.Name + " to record the cut-over"
	}
	return ""
}
