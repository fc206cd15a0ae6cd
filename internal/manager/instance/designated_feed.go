package instance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/site"
)

// This file is where a designated primary gets its WAL: from the source's server, from the source's archive, or from
// another instance that is ahead of it. PostgreSQL overwrites its own segment with what it receives, so each of them
// is first asked whether it has this database, with this history.

const (
	// These are the times between two looks: while all is well, while WAL does not flow, and during a cut-over.
	calmInterval     = 10 * time.Second
	troubledInterval = time.Second
	urgentInterval   = 200 * time.Millisecond
	// A look into the store costs more, and comes this many times less often.
	storeFactor = 5
	// receiverProbation is how long a receiver of WAL must last. One that is refused its WAL shows for a moment.
	receiverProbation = 500 * time.Millisecond
	// streamGrace is how long a stream may be broken before the Cluster counts as not following.
	streamGrace = 5 * time.Second
)

// feed is what a designated primary knows of the places that have WAL.
type feed struct {
	// of is the source that the rest is about.
	of       *v1alpha1.ExternalCluster
	source   site.Watch[site.Server]
	archive  site.Watch[site.Archive]
	siblings site.Watch[sibling]
	witness  site.Witness
	// The source's server and its archive are trusted from a look that has passed until one that finds them foreign.
	trustsSource, trustsArchive bool
	passfileFailure             error

	// upstream is the value of primary_conninfo. It leads to the instance named sibling, or else to the source.
	upstream, sibling string
	// turnedAt is when sibling last changed.
	turnedAt time.Time
	// receiver is the process that receives WAL, since receiverSince. streamedAt is when it last had the source's.
	receiver                  string
	receiverSince, streamedAt time.Time
	isStreaming               bool
	// replayed and received are the last positions, and replayedAt and receivedAt when they were first seen.
	replayed, received     uint64
	replayedAt, receivedAt time.Time

	nextSwitchover time.Time
}

// sibling is the instance that has the most WAL, of those that may have more than this one.
type sibling struct {
	name, address string
	lsn           uint64
}

func (f *feed) forget() {
	f.source.Forget()
	f.archive.Forget()
	f.siblings.Forget()
	*f = feed{nextSwitchover: f.nextSwitchover}
}

func (d *designated) own() site.Own {
	facts := d.observer.facts
	return site.Own{
		System:   facts.System,
		WAL:      d.observer.wal(),
		Timeline: facts.Timeline,
		Received: facts.LSN,
		Replayed: facts.Replayed,
	}
}

// watch takes in what the looks have found, and starts those that are due.
func (d *designated) watch(ctx context.Context, goal goal, replay recovery) {
	f, plan := &d.feed, goal.sitePlan()
	if !reflect.DeepEqual(f.of, plan.Source) {
		f.forget()
		f.of = plan.Source
	}
	d.noticeRequest(goal)
	f.noteProgress(d.own(), replay)
	if f.source.Collect() {
		f.trustsSource = isStillTrusted(f.trustsSource, f.source.Last.Err)
	}
	if f.archive.Collect() {
		f.trustsArchive = isStillTrusted(f.trustsArchive, f.archive.Last.Err)
	}
	f.siblings.Collect()
	f.witness.Observe(time.Now(), f.isStreaming, f.received, f.source.Last)

	// Until then, WAL on the volume may still take the replay past a fork.
	knowsItsEnd := replay.hasExhaustedVolume || replay.isDelayed || replay.isPaused || f.trustsSource || f.trustsArchive
	if !knowsItsEnd {
		return
	}
	d.askSource(ctx, goal)
	d.askArchive(ctx, goal)
	d.askSiblings(ctx, goal)
}

func isStillTrusted(wasTrusted bool, look error) bool {
	isForeign := site.DivergenceOf(look) != "" || errors.Is(look, site.ErrOtherDatabase)
	return look == nil || (wasTrusted && !isForeign)
}

func (f *feed) noteProgress(own site.Own, replay recovery) {
	now := time.Now()
	if replay.receiver != f.receiver {
		f.receiver = replay.receiver
		f.receiverSince = now
	}
	hasLasted := f.receiver != "" && now.Sub(f.receiverSince) >= receiverProbation
	f.isStreaming = hasLasted && f.upstream != "" && f.sibling == ""
	if f.isStreaming {
		f.streamedAt = now
	}
	if own.Replayed != f.replayed {
		f.replayed = own.Replayed
		f.replayedAt = now
	}
	if own.Received != f.received {
		f.received = own.Received
		f.receivedAt = now
	}
}

func (d *designated) lookInterval() time.Duration {
	switch {
	case d.promotion.isUrgent():
		return urgentInterval
	case d.promotion.epoch != 0 || d.found.Feed == "" || (d.feed.upstream != "" && !d.feed.isStreaming):
		return troubledInterval
	}
	return calmInterval
}

func (d *designated) askSource(ctx context.Context, goal goal) {
	plan := goal.sitePlan()
	if !plan.HasConnection() {
		return
	}
	d.feed.passfileFailure = d.layout.WritePassfile(plan.Source, goal.input.Files)
	connInfo, own := site.SourceConnInfo(d.layout, plan.Source), d.own()
	if d.promotion.isUrgent() && !d.feed.witness.DownSince.IsZero() {
		// Clients wait for this answer, and a Service without Pods may give none.
		connInfo += " connect_timeout=2"
	}
	d.feed.source.AskEvery(ctx, d.lookInterval(), d.server.mailbox.wakeSupervisor.send,
		func(ctx context.Context) (site.Server, error) { return site.AskServer(ctx, connInfo, own) })
}

func (d *designated) askArchive(ctx context.Context, goal goal) {
	spec, layout, own := goal.sitePlan().Archive(), d.layout, d.own()
	promotionNeedsIt := d.promotion.epoch != 0 && !d.feed.source.Last.Succeeded()
	if spec == nil || (d.feed.isStreaming && !promotionNeedsIt) {
		return
	}
	d.feed.archive.AskEvery(ctx, storeFactor*d.lookInterval()/2, d.server.mailbox.wakeSupervisor.send,
		func(ctx context.Context) (site.Archive, error) {
			store, err := barman.Open(layout, spec)
			if err != nil {
				return site.Archive{}, err
			}
			return site.AskArchive(ctx, store, own)
		})
}

// possiblyAhead lists the instances that are not known to have only WAL that this one has.
func (d *designated) possiblyAhead(goal goal) []string {
	return slices.DeleteFunc(slices.Clone(goal.input.Plan.Members), func(name string) bool {
		sender, streams := d.observer.senders[name]
		return name == d.layout.Instance || (streams && sender.flushed <= d.observer.facts.LSN)
	})
}

func (d *designated) askSiblings(ctx context.Context, goal goal) {
	names, own, layout, findAddress := d.possiblyAhead(goal), d.own(), d.layout, d.findAddress
	if len(names) == 0 {
		return
	}
	interval := max(troubledInterval, d.lookInterval()/2)
	d.feed.siblings.AskEvery(ctx, interval, d.server.mailbox.wakeSupervisor.send,
		func(ctx context.Context) (furthest sibling, err error) {
			for _, name := range names {
				address, err := findAddress(ctx, name)
				if err != nil || address == "" {
					continue
				}
				server, err := site.AskServer(ctx, layout.PeerConnInfo(address), own)
				if err == nil && server.InRecovery && server.LSN > furthest.lsn {
					furthest = sibling{name: name, address: address, lsn: server.LSN}
				}
			}
			return furthest, nil
		})
}

// siblingToCopy has no name unless another instance has WAL that the source does not offer.
func (d *designated) siblingToCopy() sibling {
	f := &d.feed
	ahead, source := f.siblings.Last, f.source.Last
	if ahead.Value.lsn <= f.received {
		return sibling{}
	}
	if !source.Succeeded() || source.Value.LSN <= f.received {
		return ahead.Value
	}
	// Both have more, but either may have removed what comes next. They take turns for as long as nothing arrives.
	isStalled := time.Since(latest(f.receivedAt, f.turnedAt)) > stuckAfter
	if isCopying := f.sibling != ""; isCopying != isStalled {
		return ahead.Value
	}
	return sibling{}
}

// steer chooses where the WAL comes from. It reports whether the settings must be written again for that.
func (d *designated) steer(ctx context.Context, goal goal, replay recovery) (hasChanged bool) {
	f := &d.feed
	ahead := d.siblingToCopy()
	if ahead.name != f.sibling && ahead.name != "" {
		slog.Info("copying WAL from an instance that is ahead", "instance", ahead.name)
	}
	if ahead.name != f.sibling {
		f.turnedAt = time.Now()
	}
	f.sibling = ahead.name
	switch {
	case ahead.name != "":
		f.upstream = d.layout.PeerConnInfo(ahead.address)
	case f.trustsSource:
		f.upstream = site.SourceConnInfo(d.layout, f.of)
	default:
		f.upstream = ""
	}

	if replay.receiver == "" {
		d.endHungReceiver(ctx)
	}
	// While its restore_command runs, a standby does not stream.
	streamGetsItsChance := f.upstream != "" && (replay.receiver != "" || time.Since(f.streamedAt) < diagnoseAfter)
	if f.trustsArchive && !streamGetsItsChance {
		d.restorer.AllowSource(f.archive.Last.Value.Partial)
	} else {
		d.restorer.Allow(false)
	}
	if d.found.Divergence != "" {
		if err := site.RemoveForeignHistories(d.observer.wal(), d.observer.facts.Timeline, f.replayed); err != nil {
			slog.WarnContext(ctx, "the source's timeline was not forgotten", "error", err)
		}
	}
	return !reflect.DeepEqual(d.parameters(goal), d.server.siteParameters)
}

// A receiver has no row in pg_stat_wal_receiver until it has logged in.
const hungReceiver = `SELECT pid FROM pg_stat_activity
WHERE backend_type = 'walreceiver' AND backend_start < now() - interval '10 seconds'
  AND NOT EXISTS (SELECT FROM pg_stat_wal_receiver)`

// endHungReceiver stands in for connect_timeout, which a receiver of WAL ignores. Behind a proxy that has taken its
// connection and says nothing, it would wait for ever, and keep the archive from being read too.
func (d *designated) endHungReceiver(ctx context.Context) {
	rows, _ := d.observer.query(ctx, hungReceiver)
	for _, row := range rows {
		if pid, err := strconv.Atoi(row[0]); err == nil {
			slog.Warn("ending a connection for WAL that has got no answer")
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
	}
}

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
