package instance

import (
	"context"

	"github.com/statehook/statehook/internal/contract"
)

// This file is about the cut-over of a major upgrade. The plan fences the primary that it names, so that this shuts
// down and keeps its role. But the hooks see a stale world, and another instance may have the role by now.

// stopsForUpgrade is true of whichever instance holds the Lease during a cut-over.
func (g goal) stopsForUpgrade() bool { return g.input.Plan.Upgrade.IsOn() && g.holdsLease() }

// upgradeReport is zero without a cut-over, and for as long as the server may still take a commit.
func (s *supervisor) upgradeReport() contract.UpgradeReport {
	order := s.goal.input.Plan.Upgrade
	mayWrite := s.server.started && (s.server.runsAsPrimary || s.server.promoting)
	if !order.IsOn() || mayWrite {
		return contract.UpgradeReport{}
	}
	control := s.observer.control
	report := contract.UpgradeReport{Obeys: order, WasPrimary: s.observer.facts.WasPrimary}
	switch {
	case s.server.started, !s.goal.holdsLease(), !report.WasPrimary, s.server.resignation != nil:
	case control.Clean():
		report.Final = contract.FinalCheckpoint{Timeline: control.Timeline(), LSN: control.Checkpoint()}
		queue, err := s.observer.wal().Queue()
		report.HasUnarchivedWAL = s.goal.hasArchive() && (err != nil || len(queue) > 0)
	default:
		report.Crashed = true
	}
	return report
}

// sendersOfUpgrade picks the WAL sender of the Job's copy. A shutdown must wait for it, as for a successor's.
func (o *observer) sendersOfUpgrade(order contract.UpgradePlan) (pids []int) {
	for name, sender := range o.senders {
		if order.IsOn() && contract.GenerationOf(name) == order.Generation {
			pids = append(pids, sender.pid)
		}
	}
	return pids
}

// checkpointForUpgrade comes before the shutdown. Clients can still write meanwhile, and the final one gets shorter.
func (s *supervisor) checkpointForUpgrade(ctx context.Context) {
	if s.goal.stopsForUpgrade() && s.observer.facts.AcceptsWrites {
		s.server.checkpoint(ctx, s.goal)
	}
}
