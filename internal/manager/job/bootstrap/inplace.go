package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/setup"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

// A restore in place is a recovery from the Cluster's own archive, with these differences:
//
//  1. The primary, if there is one, first archives its latest commits, so that a recent target can be reached.
//  2. The restored data keeps the identity of the archive's writer, and so may go on in that archive.
//  3. It is promoted to a timeline far enough above the serving one, which may still change meanwhile.
//  4. Its subscriptions are disabled.

// succession is what restored data needs in order to take the serving data's place.
type succession struct {
	identity string
	// newestTimeline is the highest that is known to be in use.
	newestTimeline uint64
}

// prepareSuccession comes before the recovery is planned.
func (a attempt) prepareSuccession(ctx context.Context, from origin) (*succession, error) {
	store := from.store
	identity, err := store.WritersIdentity(ctx)
	if err != nil {
		return nil, err
	}
	primary, err := a.askPrimary(ctx, from.primaryHost)
	switch {
	case errors.Is(err, postgres.ErrPrimaryUnreachable):
		// Only its primary could have shown that the archive is this Cluster's. At least no other may be using it.
		progress.Say(ctx, "there is no primary; waiting %s to see whether the archive is in use", barman.AnswerLimit())
		if err := store.RequireUnused(ctx); err != nil {
			return nil, fmt.Errorf("this Cluster has no primary, and %w", err)
		}
	case err != nil:
		return nil, err
	case primary.identity != identity:
		return nil, job.Hopeless("%s is not this Cluster's archive, so it cannot be restored in place", store)
	default:
		if err := awaitTarget(ctx, store, primary, a.target()); err != nil {
			return nil, err
		}
	}

	listing, err := store.ListWAL(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the WAL of %s: %w", store, err)
	}
	return &succession{identity: identity, newestTimeline: max(newestTimeline(listing), primary.timeline)}, nil
}

// servingPrimary is what the Cluster's primary has said.
type servingPrimary struct {
	identity string
	timeline uint64
	now      time.Time
	// lastSegment has a commit from after that moment. It is "" if the segment could not be closed.
	lastSegment string
}

// askPrimary waits long enough for a failover.
func (a attempt) askPrimary(ctx context.Context, host string) (servingPrimary, error) {
	progress.Say(ctx, "having the primary archive its latest commits")
	deadline := time.Now().Add(limits.Failover)
	for {
		primary, err := readPrimary(ctx, postgres.Primary{Layout: a.layout, Address: host})
		if !errors.Is(err, postgres.ErrPrimaryUnreachable) || time.Now().After(deadline) {
			return primary, err
		}
		if err := flow.Pause(ctx, time.Second); err != nil {
			return servingPrimary{}, err
		}
	}
}

// describePrimary gives four rows: the system identifier, the lineage, the present segment, and the time.
const describePrimary = `SELECT unnest(ARRAY[
  (SELECT system_identifier::text FROM pg_control_system()),
  coalesce(encode(pg_read_binary_file('` + barman.LineageFile + `', 0, 1024, true), 'escape'), ''),
  pg_walfile_name(pg_current_wal_insert_lsn()),
  (extract(epoch FROM clock_timestamp()) * 1000000)::bigint::text])`

// commitNow leaves a commit in the WAL, which shows a recovery that it has passed any earlier time.
const commitNow = "SET synchronous_commit = local; SELECT txid_current()"

func readPrimary(ctx context.Context, server postgres.Primary) (servingPrimary, error) {
	session, err := server.Connect(ctx)
	if err != nil {
		return servingPrimary{}, err
	}
	defer session.Close()
	facts, err := session.Column(ctx, describePrimary)
	if err != nil {
		return servingPrimary{}, fmt.Errorf("asking the primary which database it is: %w", err)
	}
	microseconds, _ := strconv.ParseInt(facts[3], 10, 64)
	primary := servingPrimary{
		identity: barman.Identity(facts[0], facts[1]),
		timeline: wal.TimelineOf(facts[2]),
		now:      time.UnixMicro(microseconds),
	}

	// An older target may be reachable without these, as on a full disk.
	_, commitErr := session.Column(ctx, commitNow)
	closed, switchErr := session.Column(ctx, "SELECT pg_walfile_name(pg_switch_wal())")
	if err := errors.Join(commitErr, switchErr); err != nil {
		slog.Warn("the primary's latest commits may not be in the archive", "error", err)
		return primary, nil
	}
	primary.lastSegment = closed[0]
	return primary, nil
}

// awaitTarget waits for the archive to get the primary's latest commits. If it does not, the plan of the replay finds
// out whether the target needs them.
func awaitTarget(ctx context.Context, store *barman.Store, primary servingPrimary, target v1alpha1.RecoveryTarget) error {
	if moment, isTimed := target.Time(); isTimed && moment.After(primary.now) {
		return job.Hopeless("spec.restore asks for %s, which has yet to come: the primary's time is %s",
			target.TargetTime, primary.now.UTC().Format(time.RFC3339))
	}
	if primary.lastSegment == "" || target.TargetImmediate {
		return nil
	}
	deadline := time.Now().Add(limits.LatestWAL)
	for time.Now().Before(deadline) {
		archived, err := store.ListWALFrom(ctx, primary.lastSegment)
		if err != nil {
			return fmt.Errorf("listing the WAL of %s: %w", store, err)
		}
		if archived.Has(primary.lastSegment) {
			return nil
		}
		if err := flow.Pause(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
	if target == (v1alpha1.RecoveryTarget{}) {
		return fmt.Errorf("the primary has not archived %s within %s, so its latest commits would be missing; "+
			"see the condition ContinuousArchiving, or name a targetTime", primary.lastSegment, limits.LatestWAL)
	}
	slog.Warn("the primary has not archived its latest commits", "segment", primary.lastSegment)
	return nil
}

// applyTo changes stopped data that has yet to replay its WAL. It does nothing for a nil succession.
func (s *succession) applyTo(ctx context.Context, dataDir string) error {
	if s == nil {
		return nil
	}
	if err := barman.ContinueLineage(ctx, dataDir, s.identity); err != nil {
		return err
	}
	control, err := postgres.ReadControl(ctx, dataDir)
	if err != nil {
		return err
	}
	// PostgreSQL finds the history files that the archive lacks in pg_wal. An earlier number may lack one too.
	dir := wal.In(dataDir, control.SegmentSize())
	return postgres.SkipTimelines(dir, control.Timeline(), s.newestTimeline+contract.TimelineGap)
}

// disableSubscriptions keeps restored data from taking changes away from the serving data. A publisher sends each
// change only once, and has moved on since the target.
func disableSubscriptions(ctx context.Context, server setup.Server) error {
	// ALTER SUBSCRIPTION would need a session in each database, also in those that allow none.
	return server.Execute(ctx, setup.MaintenanceDatabase, "UPDATE pg_catalog.pg_subscription SET subenabled = false")
}
