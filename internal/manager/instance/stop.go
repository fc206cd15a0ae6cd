package instance

import (
	"context"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
)

// isToStayStopped is true while a Backup takes cold snapshots of this instance. That ends by the clock too, so the
// instance comes back if the hooks do not.
func (s *supervisor) isToStayStopped() bool {
	stop := s.goal.input.Plan.Stopped
	return stop.Instance == s.server.process.Instance && stop.IsInForce(time.Now())
}

// stayStopped does not resign, so a primary keeps the Lease, as during a restart.
func (s *supervisor) stayStopped(ctx context.Context, cause string) {
	if s.server.started {
		slog.Info("stopping PostgreSQL, because " + cause)
		s.server.stopKeepingLease(ctx, s.goal)
	}
}

// stopReport is nil unless the data is at rest because the plan says so.
func (s *supervisor) stopReport() *contract.StopReport {
	control := s.observer.control
	if !s.isToStayStopped() || s.server.started || control.RedoSegment() == "" {
		return nil
	}
	start := wal.ParseLSN(control["Latest checkpoint's REDO location"])
	return &contract.StopReport{
		Stop: s.goal.input.Plan.Stopped,
		WAL:  contract.SnapshotWAL{FirstWAL: control.RedoSegment(), Start: start, End: consistentFrom(control)},
	}
}
