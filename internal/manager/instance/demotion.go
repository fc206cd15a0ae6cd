package instance

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/site"
)

// A demotion has no memory of its own. The Lease forbids writes before it begins, and each step follows from the
// files, so any holder can finish it: a clean shutdown, a start as a standby, the last upload, and the token.

// finalUploadLimit is how long the token waits for the Cluster's own archive. The uploads go on after that.
const finalUploadLimit = 30 * time.Second

// demotion is zero unless the WAL ends with this Cluster's own last checkpoint.
type demotion struct {
	// final is that checkpoint, which was found at foundAt, when the replay stood at end.
	final   *site.Checkpoint
	foundAt time.Time
	end     uint64
}

// demote does nothing for a standby. It leaves any other data stopped, and ready to start as one.
func (d *designated) demote(ctx context.Context, goal goal) error {
	if d.server.started && d.server.runsAsPrimary {
		slog.Info("demoting")
		d.server.stopKeepingLease(ctx, goal)
	}
	if !d.observer.facts.WasPrimary {
		return becomeOrdinaryStandby(d.layout)
	}
	return d.rewinder.makeStandby(ctx, goal, d.server, true)
}

// makeStandby is for a stopped primary's data, and discards none of it. With mayWrite, data that has crashed first gets
// the checkpoint that a clean shutdown would have written.
func (r *rewinder) makeStandby(ctx context.Context, goal goal, server *server, mayWrite bool) error {
	if mayWrite && !server.observer.control.Clean() {
		done := r.mailbox.explainIfSlow("it is being demoted, and first recovers from a crash")
		err := r.finishCrashRecovery(ctx, goal.spec())
		done()
		if err != nil {
			return fmt.Errorf("finishing the former primary's WAL: %w", err)
		}
	}
	if err := disk.Write(r.process.StandbySignal(), nil); err != nil {
		return fmt.Errorf("making the data a standby: %w", err)
	}
	server.noteStopped(ctx, goal)
	r.mailbox.chronicle.noteDemotion()
	return nil
}

// finishDemotion reports the token once the archive has the checkpoint, or has had its time.
func (d *designated) finishDemotion(goal goal) {
	own := d.own()
	if own.Timeline != goal.duties.Site.DemotedOn || d.found.Divergence != "" {
		d.demotion = demotion{}
		return
	}
	if own.Replayed != d.demotion.end {
		d.demotion = demotion{final: own.FinalCheckpoint(), foundAt: time.Now(), end: own.Replayed}
	}
	if d.demotion.final == nil {
		return
	}
	if d.awaitsFinalUpload(goal) {
		d.found.Phase = contract.SiteDemoting
		d.found.Feed = ""
		d.found.Problem = "it uploads its last WAL to the archive"
		return
	}
	d.found.DemotionToken = d.demotion.final.Token(own)
}

func (d *designated) awaitsFinalUpload(goal goal) bool {
	isDue := d.demotion.final != nil && goal.hasArchive() && !d.server.keeper.HasUploadedFinal()
	return isDue && time.Since(d.demotion.foundAt) < finalUploadLimit
}

// finalSegment is the [archive.Task]'s.
func (d *designated) finalSegment() string {
	if d.demotion.final == nil {
		return ""
	}
	return d.demotion.final.Segment(d.observer.segmentSize)
}
