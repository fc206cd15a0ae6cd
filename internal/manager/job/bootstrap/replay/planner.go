package replay

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/volumes"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/waldump"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Planner finds out whether an archive leads from a copy of the data to a recovery target.
type Planner struct {
	Layout  postgres.Layout
	Volumes volumes.Set
	Store   *barman.Store
	Target  v1alpha1.RecoveryTarget
}

// baseCopy describes the base backup or the snapshots that a replay starts from.
type baseCopy struct {
	// firstSegment is where the replay starts.
	firstSegment string
	// lastSegment is where the copy becomes consistent. It is empty for snapshots.
	lastSegment string
	segmentSize wal.SegmentSize
	// ended is when the backup ended. It is zero for snapshots.
	ended time.Time
}

// ForBackup chooses a base backup, and plans its replay. An empty ID means the newest one before the target.
func (p Planner) ForBackup(ctx context.Context, id string) (barman.Backup, Plan, error) {
	// The backups are listed first, so that the listing of WAL has all that each of them needs.
	catalog, err := p.Store.ListWith(ctx, id)
	if err != nil {
		return barman.Backup{}, Plan{}, fmt.Errorf("listing the backups of %s: %w", p.Store, err)
	}
	var namedTimeline uint64
	if index := slices.IndexFunc(catalog, func(backup barman.Backup) bool { return backup.ID == id }); index >= 0 {
		namedTimeline = catalog[index].Timeline
	}
	archived, err := p.readArchive(ctx, namedTimeline)
	if err != nil {
		return barman.Backup{}, Plan{}, err
	}
	backup, err := p.pickBackup(ctx, catalog, archived, id)
	if err != nil {
		return barman.Backup{}, Plan{}, fmt.Errorf("%s: %w", p.Store, err)
	}
	plan, err := p.plan(ctx, archived, baseCopy{
		firstSegment: backup.BeginWAL,
		lastSegment:  backup.EndWAL,
		segmentSize:  backup.SegmentSize,
		ended:        backup.Ended,
	})
	return backup, plan, err
}

var labelStart = regexp.MustCompile(`START WAL LOCATION: (\S+) \(file ([0-9A-F]{24})\)`)

// ForSnapshot plans the replay of the data that is on the volumes. Snapshots of a stopped server have no backup label.
func (p Planner) ForSnapshot(ctx context.Context, backupLabel []byte) (Plan, error) {
	dataDir := p.Volumes.DataDir
	major, err := postgres.MajorVersionOf(dataDir)
	if err != nil {
		return Plan{}, fmt.Errorf("reading the snapshot's version of PostgreSQL: %w", err)
	}
	if err := waldump.CheckMajor(ctx, major); err != nil {
		return Plan{}, err
	}
	control, err := postgres.ReadControl(ctx, dataDir)
	if err != nil {
		return Plan{}, err
	}
	base := baseCopy{firstSegment: control.RedoSegment(), segmentSize: control.SegmentSize()}
	startLSN := control.Checkpoint()
	if match := labelStart.FindStringSubmatch(string(backupLabel)); match != nil {
		startLSN = wal.ParseLSN(match[1])
		base.firstSegment = match[2]
	}
	archived, err := p.readArchive(ctx, wal.TimelineOf(base.firstSegment))
	if err != nil {
		return Plan{}, err
	}
	if timeline := wal.TimelineOf(base.firstSegment); !archived.leadsFrom(timeline, startLSN) {
		return Plan{}, archived.errAbandoned("the snapshot", timeline)
	}
	if err := archived.addLocalSegments(filepath.Join(dataDir, "pg_wal")); err != nil {
		return Plan{}, fmt.Errorf("listing the snapshot's WAL: %w", err)
	}
	return p.plan(ctx, archived, base)
}

// targetTimeline is 0 if the target names none.
func (p Planner) targetTimeline() uint64 {
	timeline, _ := strconv.ParseUint(p.Target.TargetTLI, 10, 64)
	return timeline
}

// readArchive takes the timeline of the named backup or of the snapshots, or 0.
func (p Planner) readArchive(ctx context.Context, baseTimeline uint64) (*archive, error) {
	listing, err := p.Store.ListWAL(ctx)
	if err != nil {
		return nil, err
	}
	// A turn is recorded before its first upload, so these cover the listing.
	turns, err := readTurns(ctx, p.Store)
	if err != nil {
		return nil, err
	}
	limit := p.timelineLimit(turns, baseTimeline)
	a := &archive{
		store:      p.Store,
		scratchDir: p.Layout.Path(contract.ScratchMount),
		histories:  slices.DeleteFunc(slices.Clone(listing), func(name string) bool { return !wal.IsHistory(name) }),
		listing:    slices.DeleteFunc(listing, func(name string) bool { return wal.TimelineOf(name) >= limit }),
		local:      map[string]string{},
		turns:      turns,
	}
	return a, a.findHistory(ctx, p.targetTimeline())
}

func (p Planner) pickBackup(ctx context.Context, catalog barman.Catalog, a *archive, id string) (barman.Backup, error) {
	isAbandoned := func(backup barman.Backup) bool { return !a.leadsFrom(backup.Timeline, backup.EndLSN) }
	usable := slices.DeleteFunc(slices.Clone(catalog), isAbandoned)
	backup, err := usable.Pick(id, p.Target)
	if err != nil {
		// If an abandoned backup would have fitted, the error says so.
		backup, err = catalog.Pick(id, p.Target)
	}
	if err != nil {
		return barman.Backup{}, err
	}
	if isAbandoned(backup) {
		return barman.Backup{}, a.errAbandoned("the backup "+backup.ID, backup.Timeline)
	}
	for _, name := range backup.Tablespaces {
		if _, err := p.Volumes.TablespaceDir(name); err != nil {
			return barman.Backup{}, err
		}
	}
	return backup, waldump.CheckMajor(ctx, backup.Major)
}

// plan fails if the archive does not lead from the base to the target.
func (p Planner) plan(ctx context.Context, a *archive, base baseCopy) (Plan, error) {
	first, _ := base.segmentSize.Parse(base.firstSegment)
	a.startAt(first.Timeline, base.segmentSize)
	if wanted := p.targetTimeline(); wanted != 0 && wanted != a.history.Timeline {
		return Plan{}, job.Hopeless("targetTLI %d cannot be reached from the timeline %d: "+
			"it is older, or the archive %s lacks %s", wanted, first.Timeline, a.store, wal.HistoryFile(wanted))
	}
	unbroken := a.runFrom(first.Number)
	if err := a.checkBackupIsWhole(unbroken, base); err != nil {
		return Plan{}, err
	}
	reached, err := p.findReach(ctx, a, unbroken, base)
	if err != nil {
		return Plan{}, err
	}
	plan, err := reached.planFor(p.Target)
	if err != nil {
		return Plan{}, err
	}
	if reached.obstacle != "" {
		slog.Warn("the recovery goes on, because its target may come first", "obstacle", reached.obstacle)
	}
	plan.History = a.history
	plan.PartialOnly = unbroken.partialSegment()
	return plan, nil
}

// findReach reads the end of the unbroken WAL. It fails if the user has left the choice of a timeline to the Job,
// and an older timeline has later commits.
func (p Planner) findReach(ctx context.Context, a *archive, unbroken run, base baseCopy) (reach, error) {
	var abandoned []run
	if p.targetTimeline() == 0 && !StopsEarly(p.Target) && unbroken.missing == "" {
		abandoned = a.abandonedRuns()
	}
	findTimes := StopsEarly(p.Target) || len(abandoned) > 0
	reached, err := a.reachOf(ctx, unbroken, findTimes)
	if err != nil {
		return reach{}, err
	}
	reached.ExtendKnownUntil(base.ended)
	if reached.obstacle == "" {
		if err := a.refuseLaterCommits(ctx, abandoned, reached.KnownUntil); err != nil {
			return reach{}, err
		}
	}
	if base.ended.IsZero() && reached.LastCommit.IsZero() {
		// Nothing shows that a time is not before the snapshots' own last commit.
		reached.KnownUntil = time.Time{}
	}
	return reached, nil
}

// StopsEarly is false for a target that asks for all archived WAL.
func StopsEarly(target v1alpha1.RecoveryTarget) bool {
	return target.TargetTime != "" || target.TargetLSN != "" || target.TargetXID != "" || target.TargetName != "" ||
		target.TargetImmediate
}
