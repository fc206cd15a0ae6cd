package decide

import (
	"fmt"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

const (
	// maxUpgradeAttempts bounds how often one request may take the primary down.
	maxUpgradeAttempts = 3
	// upgradeRetryDelay lets a Cluster recover from whatever has ended an attempt.
	upgradeRetryDelay = 30 * time.Second
)

// wantedVersion returns the generation that the spec's major version asks for: a new one for an upgrade, or the kept
// one for its undoing. It returns nil, and says why, if there is none, or none yet.
func wantedVersion(state *observe.State, d *draft) *record.Staging {
	switch present, wanted := state.Spec.MajorVersion(), state.WantedSpec.MajorVersion(); {
	case wanted != present && (state.Spec.ReplicaCluster != nil || state.IsReplicaSite()):
		d.conditions.Stall(condition.Upgraded, "ReplicaCluster",
			"%s A Cluster with spec.replica cannot change its major version, because all sites must have the same "+
				"data files. Remove spec.replica from the primary site and change that. Then make the others anew.",
			goesOnServing(state))
		return nil
	case wanted > present:
		return wantedUpgrade(state, d)
	case wanted < present:
		return wantedFormerVersion(state, d.conditions)
	}
	// To ask for the same upgrade again later is a new request.
	d.restores.FailedUpgrade = record.FailedUpgrade{}
	reportLastUpgrade(state, d.conditions)
	return nil
}

func reportLastUpgrade(state *observe.State, conditions condition.Reporter) {
	switch last := state.Restores.LastUpgrade; {
	case !last.UndoneAt.IsZero():
		conditions.Note(condition.Upgraded, false, "Undone",
			"The upgrade of %s was undone, and PostgreSQL %d serves again.", timeOf(last), state.Spec.MajorVersion())
	case last.IsInForce():
		var archive string
		if name := state.ArchiveName(); name != "" {
			archive = " The archive goes on under the serverName " + name + "."
		}
		conditions.Note(condition.Upgraded, true, "Upgraded", "The data was upgraded from PostgreSQL %d to %d at %s.%s",
			last.Former.Image.Major(), state.Spec.MajorVersion(), timeOf(last), archive)
	}
}

func timeOf(upgrade record.Upgrade) string { return upgrade.At.UTC().Format(time.RFC3339) }

func wantedUpgrade(state *observe.State, d *draft) *record.Staging {
	archive := state.Spec.Backup.BarmanObjectStore.Named(state.Name).Address()
	wanted := &record.Staging{
		Generation: state.Restores.HighestGeneration + 1,
		Request: spechash.Upgrade(state.WantedSpec, state.Generation, archive,
			state.Annotations[v1alpha1.UpgradeAnnotation]),
		Edition: record.Edition{
			Image: record.ImageOf(state.WantedSpec),
			// The Job chooses the next one.
			Archive: state.Restores.Serving.Edition.Archive,
		},
	}
	staged := state.Restores.Staged
	switch old := state.Instances.Lacking(contract.MajorUpgrade); {
	case staged != nil && isSameStaging(*staged, *wanted):
		return wanted
	case !mayTryUpgrade(wanted.Request, state, d):
	case old != nil:
		condition.ManagerTooOld(d.conditions.Stall, condition.Upgraded, old.Name, "cannot take part in a major upgrade")
	case !awaitsCalm(state, d):
		return wanted
	}
	return nil
}

func goesOnServing(state *observe.State) string {
	return fmt.Sprintf("PostgreSQL %d goes on serving.", state.Spec.MajorVersion())
}

// mayTryUpgrade says why not, if earlier attempts at the request stand in the way.
func mayTryUpgrade(request string, state *observe.State, d *draft) bool {
	failed := state.Restores.FailedUpgrade
	advice := fmt.Sprintf("%s To try again, change the image or its parameters, or give the annotation %s a new "+
		"value. To give up, change the image back.", goesOnServing(state), v1alpha1.UpgradeAnnotation)
	switch to := state.WantedSpec.MajorVersion(); {
	case failed.Request != request:
		return true
	case failed.IsRefusal:
		d.conditions.Stall(condition.Upgraded, "UpgradeRefused",
			"The data cannot be upgraded to PostgreSQL %d: %s. %s", to, failed.Cause, advice)
	case failed.Attempts >= maxUpgradeAttempts:
		d.conditions.Stall(condition.Upgraded, "UpgradeFailed",
			"The upgrade to PostgreSQL %d has failed %d times, last because %s. %s",
			to, failed.Attempts, failed.Cause, advice)
	case hasTimeLeft(failed.At.Add(upgradeRetryDelay), state, d):
		d.conditions.Wait(condition.Upgraded, "UpgradeRetrying",
			"Attempt %d of %d at the upgrade to PostgreSQL %d has failed, because %s. %s The next follows after %s.",
			failed.Attempts, maxUpgradeAttempts, to, failed.Cause, goesOnServing(state), upgradeRetryDelay)
	default:
		return true
	}
	return false
}

// awaitsCalm holds an attempt, and later its cut-over, back while the Cluster is busy or unwell. It says for what.
func awaitsCalm(state *observe.State, d *draft) bool {
	obstacle := obstacleToUpgrade(state)
	if obstacle != "" {
		d.conditions.Wait(condition.Upgraded, "UpgradePending", "%s The upgrade to %d goes ahead once %s.",
			goesOnServing(state), state.WantedSpec.MajorVersion(), obstacle)
	}
	return obstacle != ""
}

func obstacleToUpgrade(state *observe.State) string {
	last := state.Memory.Plan
	for _, one := range state.Instances.Where((*observe.Instance).HasData) {
		switch {
		case state.IsFenced(one):
			return one.Name + " is no longer fenced"
		case !one.HasCaughtUp || one.Pod.DeletionTimestamp != nil:
			return one.Name + " is healthy"
		case one.NeedsRestart():
			return one.Name + " has been restarted for the rest of the spec"
		}
	}
	switch {
	case state.Primary == nil, state.Primary.Report.Upgrade.Obeys.IsOn():
		return "there is a primary"
	case last.Switchover.To != "" || len(last.Retiring) > 0:
		return "the change of instances that is under way has ended"
	case last.Stopped.Instance != "":
		return "a Backup has taken its cold snapshots"
	case !isArchiving(state.Primary):
		// The old archive would lack its end.
		return "WAL reaches the archive again"
	}
	return ""
}

// wantedFormerVersion needs the user's word. An image that merely comes back, as by a revert in Git, is not that.
func wantedFormerVersion(state *observe.State, conditions condition.Reporter) *record.Staging {
	last := state.Restores.LastUpgrade
	former := last.Former.Image.Major()
	kept := state.Kept.Of(last.Before)
	if staged := state.Staged; staged != nil && staged.Generation == last.Before {
		kept = staged.Instances
	}
	switch primary := kept.Named(last.Primary); {
	case !last.IsInForce():
		// The spec has been refused for that.
	case !kept.Any(hasKeptData), !state.Restores.Staged.ChangesVersion() && (primary == nil || !hasKeptData(primary)):
		conditions.Stall(condition.Upgraded, "VolumesGone",
			"%s The volumes of %s were deleted, so the upgrade cannot be undone. Change the image back, "+
				"or recover a Backup of PostgreSQL %d into a new Cluster.", goesOnServing(state), last.Primary, former)
	case state.Annotations[v1alpha1.DiscardWritesAnnotation] != timeOf(last):
		conditions.Stall(condition.Upgraded, "UndoNotConfirmed",
			"%s To go back to %d loses all that was written since the upgrade. If you mean that, run "+
				"`kubectl -n %s annotate --overwrite pgc/%s %s=%s`. Otherwise change the image back.",
			goesOnServing(state), former, state.Namespace, state.Name, v1alpha1.DiscardWritesAnnotation, timeOf(last))
	default:
		return &record.Staging{Generation: last.Before, Edition: last.Former}
	}
	return nil
}
