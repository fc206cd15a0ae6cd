package report

import (
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// Archive sums up what the managers say of the archive: whether a recovery from it would reach the present.
// A hole is a run of WAL segments that the archive lacks, and that no instance has any more.
func Archive(state *observe.State, lineup plan.Lineup, conditions condition.Reporter) {
	if state.Spec.Backup.BarmanObjectStore == nil {
		return
	}
	primary := state.Primary
	if primary == nil {
		// Ready is to name what keeps the Cluster without a primary, and that is never the archive.
		for _, one := range lineup.Active() {
			archiveFailure(one, conditions.Warn)
		}
		conditions.Note(condition.ContinuousArchiving, false, "WaitingForPrimary", "Waiting for a primary.")
		return
	}

	archiveFailure(primary, conditions.Hold)
	isWhole := true
	if archive := primary.Report.Archive; archive != nil {
		starts := snapshotStarts(state)
		if archive.Hole != nil {
			hole := withSnapshots(*archive.Hole, starts)
			archiveHole(hole, conditions)
			isWhole = hole.BackupAfter
		}
		lostStart(archive.Oldest, starts, conditions)
		if stored := state.Recoverable(); state.HasHadRestore() && stored != nil && len(starts) == 0 {
			isWhole = isWhole && !warnOfNoBackup(stored, conditions)
		}
	}

	isCheckable := true
	for _, one := range lineup.Active() {
		archiveFailure(one, conditions.Hold)
		isChecked := one.Report.Archive != nil && one.Report.Archive.Checked
		switch {
		case isChecked, !one.IsHealthy(), lineup.IsRetiring(one):
		case one.Lacks(contract.ArchiveCheck):
			isCheckable = false
			condition.ManagerTooOld(conditions.Warn, condition.ContinuousArchiving, one.Name,
				"neither prevents nor finds a hole in the archive")
		case one == primary:
			conditions.Wait(condition.ContinuousArchiving, "CheckingArchive",
				"Waiting for Pod %s to check the archive.", one.Name)
		default:
			conditions.Wait(condition.ContinuousArchiving, "CheckingArchive",
				"Waiting for Pod %s to copy the WAL that the primary has yet to archive.", one.Name)
		}
	}
	// A pass would outrank the warnings above.
	if isCheckable && isWhole {
		conditions.Pass(condition.ContinuousArchiving, "Archiving",
			"WAL is being archived, and the archive has no hole.")
	}
}

// warnOfNoBackup is for data that has forked off from all backups that retention has left.
func warnOfNoBackup(stored *contract.Recoverable, conditions condition.Reporter) (hasWarned bool) {
	if !stored.LastBackup.IsZero() {
		return false
	}
	conditions.Warn(condition.ContinuousArchiving, "NoBackup",
		"WAL is being archived, but since the restore or the major upgrade no backup leads to the present data. "+
			"Take a Backup now.")
	return true
}

func archiveFailure(one *observe.Instance, severity condition.Severity) {
	var cause string
	switch report := one.Report; {
	case report.Archive != nil:
		cause = report.Archive.Failure
	case !report.Can(contract.ArchiveCheck) && strings.Contains(report.Problem, contract.LegacyArchiveFailure):
		cause = "see its log"
	}
	if cause == "" {
		return
	}
	severity(condition.ContinuousArchiving, condition.ReasonArchivingFailed,
		"Pod %s cannot archive: %s. WAL is kept, and fills its volume, until the store takes it. "+
			"Check the store, and spec.backup.barmanObjectStore.", one.Name, cause)
}

// problemBesideArchive leaves out what [Archive] reports for an older manager, which names it last.
func problemBesideArchive(problem string) string {
	problem = strings.TrimSuffix(problem, contract.LegacyArchiveFailure)
	return strings.TrimSuffix(problem, "; ")
}

func archiveHole(hole contract.ArchiveHole, conditions condition.Reporter) {
	missing := "segment " + hole.First
	if hole.Last != hole.First {
		missing = "segments " + hole.First + " to " + hole.Last
	}
	switch {
	case hole.BackupBefore && hole.BackupAfter:
		conditions.Pass(condition.ContinuousArchiving, "Archiving",
			"WAL is being archived. The archive lacks the WAL %s, "+
				"so nothing between there and the next Backup can be recovered.", missing)
	case hole.BackupBefore:
		conditions.Stall(condition.ContinuousArchiving, "ArchiveHasHole",
			"The archive lacks the WAL %s, so no Backup can be recovered past that point. Take a new Backup now.",
			missing)
	case hole.BackupAfter:
		// No Backup needs what is missing.
	default:
		conditions.Warn(condition.ContinuousArchiving, "ArchiveHasHole",
			"The archive lacks the WAL %s, and there is no Backup to recover from. Take one.", missing)
	}
}

// withSnapshots adds the snapshots, of which the store knows nothing, to the backups around a hole.
func withSnapshots(hole contract.ArchiveHole, snapshotStarts []string) contract.ArchiveHole {
	for _, start := range snapshotStarts {
		if wal.Precedes(hole.Last, start) {
			hole.BackupAfter = true
		} else {
			hole.BackupBefore = true
		}
	}
	return hole
}

// lostStart reports that every snapshot needs WAL which has been deleted from the start of the archive.
func lostStart(oldest string, snapshotStarts []string, conditions condition.Reporter) {
	hasItsWAL := func(start string) bool { return !wal.Precedes(start, oldest) }
	if len(snapshotStarts) == 0 || slices.ContainsFunc(snapshotStarts, hasItsWAL) {
		return
	}
	conditions.Stall(condition.ContinuousArchiving, "ArchiveHasHole",
		"The archive lacks all WAL before the segment %s, which every Backup needs. Take a new Backup now.", oldest)
}

// snapshotStarts returns the first segment that each snapshot on the primary's history needs from the present archive.
func snapshotStarts(state *observe.State) []string {
	var segments []string
	stored := state.Recoverable()
	for _, snapshot := range state.ArchivedSnapshots() {
		isOnHistory := stored != nil && stored.WAL.DescendsFrom(snapshot.SnapshotWAL)
		if isOnHistory || state.CanCatchUpFrom(snapshot.VolumeSnapshot) {
			segments = append(segments, snapshot.FirstWAL)
		}
	}
	return segments
}
