package instance

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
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
