package instance

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/site"
)

// This file says whether a designated primary follows its source, and how far behind it is.

// describeFeed says whether the Cluster follows its source, or why not.
func (d *designated) describeFeed(goal goal, replay recovery) contract.SiteReport {
	f := &d.feed
	var report contract.SiteReport
	if !f.isStreaming || !f.trustsSource {
		report.Divergence = cmp.Or(site.DivergenceOf(f.source.Last.Err), site.DivergenceOf(f.archive.Last.Err))
	}
	feed, err := d.checkFeed(goal.sitePlan(), replay)
	if err != nil {
		report.Problem = fmt.Sprintf("%.1000s", err)
	}
	report.Feed = feed
	d.measureLag(replay, err == nil)
	report.LagBytes = coarsely(d.lag.bytes, 64<<20)
	report.LagSeconds = coarsely(uint64(d.lag.seconds), 64)
	return report
}

func (d *designated) checkFeed(plan contract.SitePlan, replay recovery) (contract.Feed, error) {
	switch {
	case plan.Source == nil:
		return "", errors.New("this instance has not been told of a source")
	case replay.isPaused:
		return "", errors.New("the replay is paused: by pg_wal_replay_pause, " +
			"or until a restart because the source has raised a limit such as max_connections")
	case !plan.HasConnection():
		if err := d.checkArchive(plan); err != nil {
			return "", err
		}
		return contract.FeedArchive, nil
	}
	streamErr := d.checkStream(plan, replay)
	if streamErr == nil {
		return contract.FeedStreaming, nil
	}
	if errors.Is(streamErr, errDelayed) {
		return contract.FeedDelayed, nil
	}
	if plan.Archive() == nil || d.feed.source.Last.AskedAt.IsZero() || site.DivergenceOf(streamErr) != "" {
		return "", streamErr
	}
	if err := d.checkArchive(plan); err != nil {
		return "", fmt.Errorf("%w; and %w", streamErr, err)
	}
	return "", fmt.Errorf("%w; meanwhile it replays the source's archive", streamErr)
}

var errDelayed = errors.New("it connects again only when it has replayed all the delayed WAL that it has")

func (d *designated) checkStream(plan contract.SitePlan, replay recovery) error {
	f, name := &d.feed, plan.Source.Name
	source := f.source.Last
	switch {
	case f.trustsSource && time.Since(f.streamedAt) < streamGrace:
		return nil
	case source.AskedAt.IsZero():
		return errors.New("it replays the WAL on its volume, and then asks the source")
	case site.DivergenceOf(source.Err) != "":
		return fmt.Errorf("it cannot follow the source %s: %w", name, source.Err)
	case source.Err != nil:
		return errors.Join(fmt.Errorf("the source %s %w", name, source.Err), f.passfileFailure)
	case f.sibling != "":
		return fmt.Errorf("it first copies the WAL that %s has", f.sibling)
	case replay.isDelayed:
		return errDelayed
	case source.Value.InRecovery && source.Value.LSN < f.received:
		return fmt.Errorf("the source %s is a standby that has less WAL than this instance", name)
	}
	complaint := d.server.process.StreamingComplaint()
	if complaint == "" || time.Since(f.receivedAt) < streamGrace {
		return fmt.Errorf("it does not stream from the source %s yet", name)
	}
	return fmt.Errorf("the source %s answers, but sends no WAL: %s", name, complaint)
}

func (d *designated) checkArchive(plan contract.SitePlan) error {
	look, failure := d.feed.archive.Last, d.restorer.Failure()
	name := "the source's archive " + plan.Archive().Address()
	switch {
	case look.AskedAt.IsZero():
		return fmt.Errorf("%s has not answered yet", name)
	case look.Err != nil:
		return fmt.Errorf("%s cannot be followed: %w", name, look.Err)
	case look.Value.Successor != "":
		return fmt.Errorf("%s has ended with a major upgrade of the source; make this Cluster anew, with the source's "+
			"new image and the serverName %s", name, look.Value.Successor)
	case failure != "":
		return fmt.Errorf("%s cannot be read: %s", name, failure)
	case look.Value.Missing != "":
		return fmt.Errorf("%s lacks the segment %s, so its later WAL cannot be replayed", name, look.Value.Missing)
	case look.Value.IsBehind:
		return fmt.Errorf("%s has no WAL that leads to this instance's position", name)
	}
	return nil
}

// lag is how far the replay is behind the newest WAL that the source is known to have.
type lag struct {
	bytes   uint64
	seconds float64
	// caughtUpAt is when the instance last followed, and had replayed everything.
	caughtUpAt time.Time
}

func (d *designated) measureLag(replay recovery, follows bool) {
	f, own := &d.feed, d.own()
	end := max(own.Received, replay.sendersEnd)
	if f.source.Last.Succeeded() {
		end = max(end, f.source.Last.Value.LSN)
	}
	if stored := f.archive.Last.Value; !stored.IsReplayed(own, d.restorer.LastRestored()) || replay.isDelayed {
		end = max(end, own.WAL.Start(stored.Last+1))
	}
	d.lag.bytes = end - min(end, own.Replayed)
	if (follows && d.lag.bytes == 0) || (d.lag.caughtUpAt.IsZero() && replay.lastCommit.IsZero()) {
		d.lag.caughtUpAt = time.Now()
	}
	// After a quiet time at the source, the last commit is old although nothing was missing until now.
	d.lag.seconds = max(0, min(time.Since(d.lag.caughtUpAt), time.Since(replay.lastCommit)).Seconds())
	if follows && d.lag.bytes == 0 {
		d.lag.seconds = 0
	}
}

// coarsely keeps a figure that moves from changing the report all the time.
func coarsely(value, least uint64) uint64 {
	if value < least {
		return 0
	}
	return 1 << (bits.Len64(value) - 1)
}
