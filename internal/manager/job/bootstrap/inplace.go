package bootstrap

import (
	"cmp"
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
	"github.com/statehook/statehook/internal/manager/job/bootstrap/replay"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

// A restore in place is a recovery from the Cluster's own archive, with these differences:
//
//  1. The primary, if there is one, first archives its latest commits, so that a recent target can be reached.
//  2. The restored data keeps the identity of the archive's writer, and so may go on in that archive.
//  3. It is promoted to a timeline far enough above the serving one, which may still change meanwhile.
//  4. Its subscriptions are detached, as those of any copy are.

func (a attempt) isInPlace() bool { return a.recovery.Primary != "" }

// succession is what restored data needs in order to take the serving data's place.
type succession struct {
	identity string
	// newestTimeline is the highest that is known to be in use.
	newestTimeline uint64
}

// prepareSuccession comes before the recovery is planned.
func (a attempt) prepareSuccession(ctx context.Context, store *barman.Store) (*succession, error) {
	identity, err := store.WritersIdentity(ctx)
	if err != nil {
		return nil, err
	}
	primary, err := a.askPrimary(ctx)
	switch {
	case errors.Is(err, postgres.ErrPrimaryUnreachable):
		if err := requireNoOtherWriter(ctx, store); err != nil {
			return nil, err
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
		return nil, err
	}
	return &succession{identity: identity, newestTimeline: max(newestTimeline(listing), primary.timeline)}, nil
}

// requireNoOtherWriter is for a Cluster without a primary that could show that the archive is its own. A manager of
// the Cluster may still answer for it, as on a full volume.
func requireNoOtherWriter(ctx context.Context, store *barman.Store) error {
	progress.Say(ctx, "there is no primary; waiting %s to see whether the archive is in use", barman.AnswerLimit())
	question, err := store.Ask(ctx)
	if err != nil {
		return err
	}
	defer question.Withdraw(ctx)
	if err := question.AwaitSilence(ctx); err != nil && !errors.Is(err, barman.ErrInOwnUse) {
		return fmt.Errorf("this Cluster has no primary, and %w", err)
	}
	return nil
}

// servingPrimary is what the Cluster's primary has said.
type servingPrimary struct {
	identity string
	timeline uint64
	now      time.Time
	// lastSegment has a commit from after that moment, unless closeErr says why it could not be closed.
	lastSegment string
	closeErr    error
}

// askPrimary waits long enough for a failover.
func (a attempt) askPrimary(ctx context.Context) (servingPrimary, error) {
	progress.Say(ctx, "having the primary archive its latest commits")
	deadline := time.Now().Add(limits.Failover)
	for {
		primary, err := readPrimary(ctx, postgres.Primary{Layout: a.layout, Address: a.recovery.Primary})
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
	primary.closeErr = cmp.Or(commitErr, switchErr)
	if primary.closeErr == nil {
		primary.lastSegment = closed[0]
	}
	return primary, nil
}

// awaitTarget waits for the archive to get the primary's latest commits. If it does not, the plan of the replay finds
// out whether the target needs them.
func awaitTarget(
	ctx context.Context, store *barman.Store, primary servingPrimary, target v1alpha1.RecoveryTarget,
) error {
	if moment, isTimed := target.Time(); isTimed && moment.After(primary.now) {
		return job.Hopeless("spec.restore asks for %s, which has yet to come: the primary's time is %s",
			target.TargetTime, primary.now.UTC().Format(time.RFC3339))
	}
	if target.TargetImmediate {
		return nil
	}
	err := primary.closeErr
	if err == nil {
		err = awaitArchived(ctx, store, primary.lastSegment)
	}
	if err == nil {
		return nil
	}
	if !replay.StopsEarly(target) {
		return fmt.Errorf("the primary's latest commits would be missing; a targetTime can do without them: %w", err)
	}
	slog.Warn("the primary's latest commits are not in the archive", "error", err)
	return nil
}

func awaitArchived(ctx context.Context, store *barman.Store, segment string) error {
	deadline := time.Now().Add(limits.LatestWAL)
	for time.Now().Before(deadline) {
		archived, err := store.ListWALFrom(ctx, segment)
		if err != nil || archived.Has(segment) {
			return err
		}
		if err := flow.Pause(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s was not archived within %s; see the condition ContinuousArchiving", segment, limits.LatestWAL)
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
