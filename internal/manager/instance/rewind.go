package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/chore/settings"
	"github.com/statehook/statehook/internal/manager/chore/space"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	rewindInterval = 300 * time.Millisecond
	// One failure proves nothing of the data: the network may have been down, and be back before we look.
	failureLimit = 10 * time.Second
	// Before PostgreSQL 16, no connection slot can be kept for pg_rewind. A new replica's copy needs none,
	// so the data is given up when the primary has refused pg_rewind for this long.
	refusalLimit = 2 * time.Minute
)

// rewinder runs pg_rewind, which makes stopped data a standby by discarding the WAL that the primary lacks.
type rewinder struct {
	process  *postgres.Server
	settings *settings.Settings
	keeper   *archive.Keeper
	mailbox  *mailbox
	markers  *markers

	nextTurn time.Time
	// failingSince is when dry runs began to fail, although the primary answers.
	failingSince time.Time
	// siteFailure is that of the last rewind from a replica cluster's source.
	siteFailure error
}

// takeTurn is false if the last attempt began only a moment ago.
func (r *rewinder) takeTurn() bool {
	if time.Now().Before(r.nextTurn) {
		return false
	}
	r.nextTurn = time.Now().Add(rewindInterval)
	return true
}

// prepare fails until a rewind is both possible and safe.
func (r *rewinder) prepare(
	ctx context.Context, source postgres.Primary, spec *v1alpha1.ClusterSpec, wasPrimary bool,
) error {
	if err := requireCheckpoint(ctx, source); err != nil {
		return err
	}
	control, err := postgres.ReadControl(ctx, r.process.DataDir)
	if err != nil {
		return err
	}
	if wasPrimary && !control.Clean() {
		if err := r.finishCrashRecovery(ctx, spec); err != nil {
			return err
		}
	}
	// pg_rewind replaces this instance's WAL and its queue with the primary's.
	return r.keeper.RequireShared(ctx)
}

// requireCheckpoint passes once the primary has a checkpoint on its timeline. Before that, pg_rewind would see no fork.
func requireCheckpoint(ctx context.Context, source postgres.Primary) error {
	primary, err := source.Connect(ctx)
	if err != nil {
		return err
	}
	defer primary.Close()
	timelines, err := primary.Column(ctx,
		"SELECT timeline_id FROM pg_control_checkpoint() WHERE NOT pg_is_in_recovery()")
	if err != nil {
		return err
	}
	if !slices.Contains(timelines, strconv.FormatUint(source.Timeline, 10)) {
		return errors.New("the primary has no checkpoint on its timeline yet")
	}
	return nil
}

// finishCrashRecovery does what pg_rewind would, but keeps the WAL that pg_rewind then needs.
func (r *rewinder) finishCrashRecovery(ctx context.Context, spec *v1alpha1.ClusterSpec) error {
	config := r.settings.LastWorking(spec)
	config.Managed = map[string]string{"wal_keep_size": "1TB", "archive_mode": "on", "archive_command": "false"}
	if err := r.process.Prepare(config); err != nil {
		return err
	}
	arguments := slices.Concat([]string{"--single"}, r.process.Arguments(), []string{"template1"})
	return postgres.RunProgram(ctx, "postgres", arguments...)
}

// rewind comes after [rewinder.prepare]. A failure that is not worth a retry means that the data has diverged.
func (r *rewinder) rewind(
	ctx context.Context, source postgres.Primary, volumes space.Volumes,
) (worthRetry bool, err error) {
	slog.Info("rewinding")
	// A dry run changes nothing, so most failures leave the data whole.
	connInfo := r.process.PeerConnInfo(source.Address)
	err = r.runPgRewind(ctx, connInfo, "--dry-run")
	if err != nil && r.isTemporary(ctx, err, source, volumes) {
		return true, err
	}
	r.failingSince = time.Time{}
	if err != nil {
		return false, err
	}
	ctx, cancel := r.untilAnotherPrimary(ctx, source)
	defer cancel()
	if err := r.rewindData(ctx, connInfo, func() error { return nil }); err != nil {
		return false, err
	}
	r.mailbox.chronicle.noteRewind(source.Timeline)
	return false, nil
}

var noConnectionSlot = regexp.MustCompile(`too many clients|remaining connection slots`)

// isTemporary reports whether the failure of a dry run may have a cause outside the data.
func (r *rewinder) isTemporary(
	ctx context.Context, failure error, source postgres.Primary, volumes space.Volumes,
) bool {
	limit := failureLimit
	if noConnectionSlot.MatchString(failure.Error()) {
		limit = refusalLimit
	} else if requireCheckpoint(ctx, source) != nil || volumes.RequireSpace() != nil {
		r.failingSince = time.Time{}
		return true
	}
	if r.failingSince.IsZero() {
		r.failingSince = time.Now()
	}
	return time.Since(r.failingSince) < limit
}

func (r *rewinder) runPgRewind(ctx context.Context, connInfo string, options ...string) error {
	arguments := []string{
		"--target-pgdata", r.process.DataDir,
		"--source-server", connInfo,
		"--no-ensure-shutdown",
	}
	return postgres.RunProgram(ctx, "pg_rewind", append(arguments, options...)...)
}

// rewindData calls finish after pg_rewind, while the data still counts as half rewound.
func (r *rewinder) rewindData(ctx context.Context, connInfo string, finish func() error, options ...string) error {
	// An upload would read a file that is being replaced.
	r.keeper.Pause()
	if err := r.markers.beginRewind(); err != nil {
		return err
	}
	if err := r.runPgRewind(ctx, connInfo, options...); err != nil {
		return err
	}
	if err := finish(); err != nil {
		return err
	}
	if err := removeSlots(r.process.DataDir); err != nil {
		return fmt.Errorf("removing the former primary's slots: %w", err)
	}
	if err := disk.Write(r.process.StandbySignal(), nil); err != nil {
		return fmt.Errorf("making the data a standby: %w", err)
	}
	return r.markers.endRewind()
}

// untilAnotherPrimary outlasts a shutdown and an election, since an interrupted rewind costs the data. But a source
// that has been succeeded may never answer again.
func (r *rewinder) untilAnotherPrimary(
	ctx context.Context, source postgres.Primary,
) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer cancel()
		for flow.Pause(ctx, tickInterval) == nil {
			order, _ := r.mailbox.readOrder()
			if order.Role == election.Follow && order.Address != source.Address {
				return
			}
		}
	}()
	return ctx, cancel
}

// removeSlots does what pg_rewind leaves out when there is nothing to rewind. No consumer comes back to a former
// primary, so its slots would only keep WAL.
func removeSlots(dataDir string) error {
	slots, err := postgres.ReadSlots(dataDir)
	for _, slot := range slots {
		slog.Info("removing a slot of the former primary", "slot", slot.Name)
		err = errors.Join(err, postgres.RemoveSlot(dataDir, slot.Name))
	}
	return err
}
