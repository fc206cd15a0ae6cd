package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

const (
	// askInterval is between two looks at the copy, and at the instances' reports.
	askInterval = 150 * time.Millisecond
	// inspectInterval is between two searches for losses. One that meets the shutdown adds its time to the downtime.
	inspectInterval = time.Second
	// checkpointBytes is more than a checkpoint's record takes, with the header of a page. It is less than that and the
	// smallest transaction take together.
	checkpointBytes = 184
)

// getReady does all that would otherwise be done during the downtime.
func (a attempt) getReady(ctx context.Context, old *standby) error {
	if err := old.catchUp(ctx); err != nil {
		return err
	}
	progress.Say(ctx, "syncing the copy to disk")
	if _, err := old.rows(ctx, "postgres", "CHECKPOINT"); err != nil {
		return fmt.Errorf("having the copy write its buffers: %w", err)
	}
	if err := postgres.RunProgram(ctx, "initdb", "--pgdata", old.dataDir, "--sync-only"); err != nil {
		// The replay may remove a file meanwhile. The sync that counts comes at the end.
		slog.Warn("the copy is not all on disk yet", "error", err)
	}
	if err := old.catchUp(ctx); err != nil {
		return err
	}
	if err := old.inspectPrimary(ctx); err != nil {
		return err
	}
	return old.refuseLosses(ctx)
}

// cutOver follows the primary until that has shut down for the upgrade. It leaves the copy stopped, with all of the
// primary's commits.
func (a attempt) cutOver(ctx context.Context, old *standby) (contract.FinalCheckpoint, error) {
	progress.Say(ctx, "waiting for the primary to shut down")
	final, err := a.awaitFinalCheckpoint(ctx, old)
	if err != nil {
		return final, err
	}
	if err := old.replayPast(ctx, final.LSN); err != nil {
		return final, fmt.Errorf("the copy lacks the primary's last WAL, and is not upgraded: %w", err)
	}
	if err := old.stop(ctx); err != nil {
		return final, fmt.Errorf("stopping the copy: %w", err)
	}
	control, err := old.readControl(ctx)
	if err != nil {
		return final, err
	}
	// A standby that shuts down records the last checkpoint that it has replayed.
	reached := contract.FinalCheckpoint{Timeline: control.Timeline(), LSN: control.Checkpoint()}
	if reached != final || old.replayed > final.LSN+checkpointBytes {
		return final, fmt.Errorf("the copy is not upgraded, because it does not end with the primary's final "+
			"checkpoint at %s on timeline %d: its last one is at %s on timeline %d, and its WAL ends at %s",
			wal.FormatLSN(final.LSN), final.Timeline, wal.FormatLSN(reached.LSN), reached.Timeline,
			wal.FormatLSN(old.replayed))
	}
	return final, nil
}

// awaitFinalCheckpoint rides out restarts and changes of primary. Only a manager can say that a shutdown is the last.
func (a attempt) awaitFinalCheckpoint(ctx context.Context, old *standby) (contract.FinalCheckpoint, error) {
	var none contract.FinalCheckpoint
	var askErr error
	inspectedAt := time.Now()
	for {
		isStreaming, err := old.observe(ctx, stallLimit)
		if err != nil {
			return none, errors.Join(err, askErr)
		}
		if !isStreaming {
			var final contract.FinalCheckpoint
			if final, askErr = a.askInstances(ctx); final.IsKnown() {
				return final, nil
			}
		}
		if isStreaming && time.Since(inspectedAt) > inspectInterval {
			if err := old.refuseNewLosses(ctx); err != nil {
				return none, err
			}
			inspectedAt = time.Now()
		}
		if err := flow.Pause(ctx, askInterval); err != nil {
			return none, err
		}
	}
}

// refuseNewLosses has no other error than a refusal, because the primary may be going down.
func (s *standby) refuseNewLosses(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, inspectInterval)
	defer cancel()
	if err := s.inspectPrimary(ctx); errors.As(err, &contract.HopelessError{}) {
		return err
	}
	return nil
}

// askInstances returns the final checkpoint, if one of those that serve has reported it for this upgrade.
func (a attempt) askInstances(ctx context.Context) (contract.FinalCheckpoint, error) {
	// The members may have changed while the copy was made.
	input, err := a.layout.ReadInput()
	if err != nil {
		input = a.input
	}
	var serving contract.Plan
	errs := []error{json.Unmarshal(input.Files[contract.PlanFile], &serving)}
	for _, instance := range serving.Members {
		report, err := a.reportOf(ctx, instance)
		if err != nil {
			errs = append(errs, fmt.Errorf("reading the report of %s: %w", instance, err))
		}
		answer := report.Upgrade
		if answer.Obeys.Generation == contract.GenerationOf(a.layout.Instance) && answer.Final.IsKnown() {
			return answer.Final, nil
		}
	}
	return contract.FinalCheckpoint{}, errors.Join(errs...)
}

// replayPast waits until the copy has replayed the record at that position.
func (s *standby) replayPast(ctx context.Context, position uint64) error {
	s.followedAt = time.Now()
	for {
		if _, err := s.observe(ctx, finalLimit); err != nil || s.replayed > position {
			return err
		}
		if err := flow.Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
}
