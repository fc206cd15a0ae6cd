package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/site"
)

// urgency is how long a promotion is tried many times a second, after the request and after the source has stopped.
const urgency = 20 * time.Second

// promotion is a designated primary's work on one request. It is zero while there is none.
type promotion struct {
	epoch int64
	// askedAt is when this manager heard of the request, and acceptedAt of the user's word. stirredAt is the later
	// of those, or when the source stopped.
	askedAt, acceptedAt, stirredAt time.Time
	// endsDelay is set for good once the delayed WAL is to be replayed.
	endsDelay bool
	// sourceEnd and archiveEnd are what the source had at the first look after the user's word. It may go on writing.
	sourceEnd  uint64
	archiveEnd *site.Archive
	// standbyAt is that of the [site.Evidence].
	standbyAt uint64
	isProven  bool
}

func (p promotion) isUrgent() bool { return p.epoch != 0 && time.Since(p.stirredAt) < urgency }

// noticeRequest has everything asked anew when a promotion is requested, or the user's word arrives.
func (d *designated) noticeRequest(goal goal) {
	p, plan, now := &d.promotion, goal.sitePlan(), time.Now()
	if !goal.asksForPromotion() {
		*p = promotion{}
		return
	}
	isNew := p.epoch != plan.Epoch
	if isNew {
		slog.Info("a promotion is requested")
		*p = promotion{epoch: plan.Epoch, askedAt: now}
	}
	hasNewWord := plan.AcceptLoss && p.acceptedAt.IsZero()
	if hasNewWord {
		p.acceptedAt = now
	}
	if isNew || hasNewWord {
		p.stirredAt = now
		d.feed.source.Hurry()
		d.feed.archive.Hurry()
		d.feed.siblings.Hurry()
	}
	if down := d.feed.witness.DownSince; down.After(p.stirredAt) {
		p.stirredAt = down
	}
}

// decidePromotion tells the election whether the request may be granted, and the report why not.
func (d *designated) decidePromotion(ctx context.Context, goal goal, replay recovery) {
	p, plan := &d.promotion, goal.sitePlan()
	if p.epoch == 0 {
		return
	}
	// A request that is refused because the source goes on must not cost the delay.
	source := d.feed.source.Last
	isStandby := source.IsAfter(p.askedAt) && source.Succeeded() && source.Value.InRecovery
	if isStandby && p.standbyAt == 0 {
		p.standbyAt = source.Value.LSN
	}
	sourceMayBeDone := !plan.HasConnection() || isStandby || (source.IsAfter(p.askedAt) && site.IsAway(source.Err))
	p.endsDelay = p.endsDelay || plan.AcceptLoss || sourceMayBeDone
	if p.endsDelay && (replay.isPaused || replay.isBlocked) {
		unblockReplay(ctx, d.observer.query)
	}

	verdict := d.evidence(plan).Prove()
	if verdict == nil && d.siblingToCopy().name != "" {
		verdict = errors.New("it first copies the WAL that another instance has")
	}
	if verdict != nil && plan.AcceptLoss {
		verdict = d.drain(goal, replay)
	}
	if verdict == nil && !p.isProven {
		slog.Info("the promotion may go ahead", "withTheUsersWord", plan.AcceptLoss)
	}
	p.isProven = verdict == nil

	if unproven, isUnproven := errors.AsType[site.UnprovenError](verdict); isUnproven {
		d.found.Unproven = fmt.Sprintf("%.1000s", unproven)
	} else if verdict != nil {
		d.found.Problem = describeWait(verdict, d.found.Problem, d.feed.source.Last.Succeeded())
	} else {
		d.observer.facts.Designation.ProvenEpoch = p.epoch
	}
}

// describeWait adds what keeps WAL from arriving, if there is any to come.
func describeWait(wait error, feedProblem string, sourceAnswers bool) string {
	if feedProblem == "" || !sourceAnswers {
		return fmt.Sprintf("%.1000s", wait)
	}
	return fmt.Sprintf("%.1000s; %s", wait, feedProblem)
}

func (d *designated) evidence(plan contract.SitePlan) site.Evidence {
	own := d.own()
	evidence := site.Evidence{
		Now:         time.Now(),
		AskedAt:     d.promotion.askedAt,
		RequestedAt: plan.RequestedAt(),
		ReplayedAt:  latest(d.feed.replayedAt, d.promotion.askedAt),
		Own:         own,
		Final:       own.FinalCheckpoint(),
		Token:       plan.PromotionToken,
		Witness:     d.feed.witness,
		StandbyAt:   d.promotion.standbyAt,
	}
	if plan.HasConnection() {
		evidence.Source = &d.feed.source.Last
	}
	if plan.Archive() != nil {
		evidence.Archive = &d.feed.archive.Last
	}
	return evidence
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// drain returns nil once the instance has all the WAL that can be had. The promotion itself replays what is left of it.
func (d *designated) drain(goal goal, replay recovery) error {
	p, f, plan := &d.promotion, &d.feed, goal.sitePlan()
	source := f.source.Last
	if plan.HasConnection() && !source.IsAfter(p.acceptedAt) {
		return errors.New("it asks the source how far its WAL goes")
	}
	if p.sourceEnd == 0 && source.Succeeded() {
		p.sourceEnd = source.Value.LSN
	}
	// A replay that has more to do asks for no WAL meanwhile.
	isMoving := replay.isDelayed || time.Since(latest(latest(f.replayedAt, f.receivedAt), p.acceptedAt)) < stuckAfter
	switch {
	case source.Succeeded() && f.received < p.sourceEnd && isMoving:
		return errors.New("it first gets the WAL that the source has")
	case len(d.possiblyAhead(goal)) > 0 && !f.siblings.Last.IsAfter(p.acceptedAt):
		return errors.New("it asks the other instances how far their WAL goes")
	case f.siblings.Last.Value.lsn > f.received && isMoving:
		return fmt.Errorf("it first copies the WAL that %s has", f.siblings.Last.Value.name)
	case plan.Archive() == nil, plan.SkipArchive, p.sourceEnd != 0 && f.received >= p.sourceEnd:
		return nil
	}
	return d.drainArchive(plan)
}

// drainArchive never takes a store that fails for the end of the archive.
func (d *designated) drainArchive(plan contract.SitePlan) error {
	p, look := &d.promotion, d.feed.archive.Last
	const cure = "the promotion waits for it, unless you choose to skip the archive"
	switch {
	case !look.IsAfter(p.acceptedAt):
		return errors.New("it asks the source's archive how far its WAL goes")
	case site.DivergenceOf(look.Err) != "":
		// None of it can be replayed, as the report has said.
		return nil
	case look.Err != nil:
		return fmt.Errorf("%w; %s", d.checkArchive(plan), cure)
	}
	if p.archiveEnd == nil || p.archiveEnd.Missing != "" {
		p.archiveEnd = &look.Value
	}
	isReplayed := p.archiveEnd.IsReplayed(d.own(), d.restorer.LastRestored())
	switch {
	case !isReplayed && d.restorer.Failure() != "", isReplayed && p.archiveEnd.Missing != "":
		return fmt.Errorf("%w; %s", d.checkArchive(plan), cure)
	case !isReplayed:
		return errors.New("it first replays the source's archive")
	}
	return nil
}
