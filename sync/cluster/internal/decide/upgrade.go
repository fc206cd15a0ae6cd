package decide

import (
	"cmp"
	"time"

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

// A cut-over may last for stopAllowance, and for so many times as long as the rehearsal leads one to expect.
const (
	stopAllowance   = 10 * time.Minute
	rehearsalFactor = 5
)

// advanceUpgrade takes one attempt at a major upgrade a step further:
//
//  1. A Job copies the primary onto the staged generation's volumes, follows it, and checks that it can be upgraded.
//  2. Cut over: the primary shuts down, and keeps its role. The Job upgrades its copy, and the instance starts.
//  3. Once that is a primary, and has all that the former one ever wrote, its generation serves.
//
// The serving volumes are never touched. So any failure only has to discard the staged ones.
func advanceUpgrade(staged record.Staging, state *observe.State, d *draft) {
	attempt := readAttempt(staged, state)
	if failure := attempt.failure(state); failure.Cause != "" && !hasTakenOver(state) {
		failUpgrade(staged, failure, state, d)
		return
	}
	d.restores.Staged = &staged
	if staged.CutOver {
		cutOverUpgrade(attempt, state, d)
	} else {
		awaitChecks(attempt, state, d)
	}
	runUpgradedInstance(state, d)
	if d.isCuttingOver {
		// The Pods must stay, to answer the order, and to serve again if it is taken back.
		completeVolumes(state, d)
		runPods(state, d)
	}
}

// completeVolumes lets an instance that has lost its Pod get another, if the spec has gained a volume meanwhile.
func completeVolumes(state *observe.State, d *draft) {
	for _, one := range d.Lineup.Active() {
		if one.HasData() && one.Pod == nil && !one.CanStart() {
			keepClaims(one, nil, state, d)
		}
	}
}

// runUpgradedInstance gives the staged generation one instance. Its replicas are copied once it serves.
func runUpgradedInstance(serving *observe.State, d *draft) {
	state := serving.Staged
	own := newDraft(state, &stagedConditions{serving: d.conditions, conditionType: condition.Upgraded})
	isCuttingOver := state.Restores.Staged.CutOver
	if !isCuttingOver {
		bootstrap(state, own)
	}
	for _, one := range own.Lineup.Active() {
		keepClaims(one, nil, state, own)
		switch {
		case one.Phase != observe.Initializing:
			// The Job stays for now. It alone knows where its copy has ended.
			runPod(one, state, own)
		case !isCuttingOver && state.Memory.Plan.Generation.IsStaged:
			runJob(one, upgradeOrigin(serving), state, own)
		}
	}
	awaitNewPods(state, own)
	mergeStaged(state, own, d)
}

func upgradeOrigin(serving *observe.State) *plan.Origin {
	work := contract.Upgrade{
		From:    serving.Spec.MajorVersion(),
		To:      serving.Staged.Spec.MajorVersion(),
		Primary: names.WriteService(serving.Name),
	}
	return &plan.Origin{
		Role:    names.JobUpgrade,
		Args:    []string{"upgrade", "run"},
		Env:     []corev1.EnvVar{{Name: contract.EnvUpgrade, Value: podspec.Literal(record.Encode(work))}},
		OldSpec: serving.Spec,
	}
}

// awaitChecks begins the cut-over once nothing speaks against it.
func awaitChecks(a upgradeAttempt, state *observe.State, d *draft) {
	to := state.Staged.Spec.MajorVersion()
	switch backup := state.RunningBackup(); {
	case !a.report.Checked || a.isJobOutdated(state):
		d.conditions.Wait(condition.Upgraded, "Checking",
			"%s A copy of the data is being made, and checked for the upgrade to %d.%s",
			goesOnServing(state), to, report.JobProgress(state.Staged.Instances))
	case awaitsCalm(state, d):
	case backup != "":
		d.conditions.Wait(condition.Upgraded, "UpgradePending",
			"%s The upgrade to %d goes ahead once the Job %s of a Backup has ended.", goesOnServing(state), to, backup)
	case state.IsSupervised() && state.Annotations[v1alpha1.CutOverAnnotation] != a.instance.Name:
		d.conditions.Stall(condition.Upgraded, "AwaitingCutOver",
			"The checks for PostgreSQL %d have passed, and spec.primaryUpdateStrategy is supervised. "+
				"To begin the downtime, run `kubectl -n %s annotate --overwrite pgc/%s %s=%s`.",
			to, state.Namespace, state.Name, v1alpha1.CutOverAnnotation, a.instance.Name)
	default:
		limit := stopAllowance + rehearsalFactor*a.report.ExpectedTime()
		staged := d.restores.Staged
		staged.CutOver = true
		staged.Stop = record.Stop{Primary: state.Primary.Name, Deadline: nowInSeconds(state).Add(limit)}
		staged.Edition.Archive = cmp.Or(observe.ArchiveOfJob(a.job.Job), staged.Edition.Archive)
		d.isCuttingOver = true
	}
}

// cutOverUpgrade lets the upgraded instance serve, once it is certain that no commit is left behind.
func cutOverUpgrade(a upgradeAttempt, state *observe.State, d *draft) {
	d.isCuttingOver = true
	if awaited := a.awaited(state); awaited != "" && !hasTakenOver(state) {
		d.conditions.ResyncAfter(a.Stop.Deadline.Sub(state.Objects.Now))
		// A hold outranks what the instances say of their missing primary.
		d.conditions.Hold(condition.Upgraded, "CuttingOver",
			"Writes are stopped for the upgrade to PostgreSQL %d. Waiting for %s.%s "+
				"At %s at the latest, PostgreSQL %d serves again.",
			a.Edition.Image.Major(), awaited, report.JobProgress(state.Staged.Instances),
			a.Stop.Deadline.UTC().Format(time.RFC3339), state.Spec.MajorVersion())
		return
	}
	now := nowInSeconds(state)
	d.restores.LastUpgrade = record.Upgrade{
		At:      now,
		Before:  state.Generation,
		Former:  record.Edition{Image: record.ImageOf(state.Spec), Archive: state.ArchiveName()},
		Primary: a.Stop.Primary,
	}
	d.restores.Serving = record.Turn{
		Generation:        a.Generation,
		Since:             now,
		Edition:           a.Edition,
		LeftUnarchivedWAL: a.answer.HasUnarchivedWAL,
	}
	// An undo must go on above it.
	d.restores.HighestTimeline = max(d.restores.HighestTimeline, a.report.Upgraded.Timeline)
	// What the last restore has set aside is of the other version.
	d.restores.Last = record.Restore{}
	d.restores.FailedUpgrade = record.FailedUpgrade{}
	d.restores.Staged = nil
}

func failUpgrade(staged record.Staging, failure record.FailedUpgrade, state *observe.State, d *draft) {
	failure.Request = staged.Request
	failure.At = nowInSeconds(state)
	failure.Attempts = 1
	if earlier := d.restores.FailedUpgrade; earlier.Request == staged.Request {
		failure.Attempts += earlier.Attempts
	}
	d.restores.FailedUpgrade = failure
	callOff(staged, d)
}

// callOffCutOver is for a spec that has become invalid. The upgrade cannot go on without one, and clients are waiting.
func callOffCutOver(state *observe.State, d *draft) {
	if staged := state.Restores.Staged; staged.IsUpgrade() && staged.CutOver && !hasTakenOver(state) {
		callOff(*staged, d)
		d.restores.Version++
	}
}

// upgradeOrder follows from the record alone, so that the one write which ends an attempt also lets the primary start.
//
// A ConfigMap that is lost, or comes back from a dump, may revive a cut-over that had been called off. Its UID tells
// the new answers from those that were given before the primary wrote again.
func upgradeOrder(staged *record.Staging, state *observe.State) contract.UpgradePlan {
	if !staged.IsUpgrade() || !staged.CutOver {
		return contract.UpgradePlan{}
	}
	return contract.UpgradePlan{Generation: staged.Generation, Primary: staged.Stop.Primary, Token: state.Memory.UID}
}

// releasableSpares are the replicas of the former version, once the new one serves, and has replicas of its own.
func releasableSpares(state *observe.State) observe.Instances {
	isServing := state.Primary != nil && state.RoleOf(state.Primary) == contract.Primary
	if !isServing || state.CopiesShowCutOver() {
		return nil
	}
	kept := state.Kept.Named(state.Restores.LastUpgrade.Primary)
	caughtUp := state.Instances.Where(func(one *observe.Instance) bool { return one.HasCaughtUp })
	isUndoWanted := state.WantedSpec.MajorVersion() < state.Spec.MajorVersion()
	if kept == nil || !hasKeptData(kept) || len(caughtUp) < state.WantedInstances() || isUndoWanted {
		return nil
	}
	return state.Kept.Where(state.IsSpare)
}
