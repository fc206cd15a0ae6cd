package pause

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
)

const (
	// alertInterval is between two looks while clients wait, or are about to.
	alertInterval = 20 * time.Millisecond

	// A sample is one login through the Service. A Service picks at random, so only many show all that it leads to.
	sampleInterval = 2 * time.Second
	// After a stop, instances come and go, and the samples are taken more often for busyTime.
	busySampleInterval = 250 * time.Millisecond
	busyTime           = time.Minute
	// settleTime is how long all samples must be good before a redirection ends.
	settleTime = 10 * time.Second
)

// followService finds the instances that the Service leads to, and gives PgBouncer back to the Service once it can.
func (f *Follower) followService(ctx context.Context) {
	var sampledAt time.Time
	var lastFailed bool
	for ctx.Err() == nil {
		if time.Since(sampledAt) >= f.timeBetweenSamples() {
			sampledAt = time.Now()
			err := f.sample(ctx)
			isFailing := err != nil && !f.IsWatching() && !f.IsPaused()
			if isFailing && !lastFailed && ctx.Err() == nil {
				slog.Warn("no instance can be watched, so clients would notice a switchover", "error", err)
			}
			lastFailed = isFailing
		}
		f.endRedirection(ctx)
		_ = flow.Pause(ctx, busySampleInterval)
	}
}

func (f *Follower) timeBetweenSamples() time.Duration {
	f.routing.Lock()
	defer f.routing.Unlock()
	switch {
	case len(f.redirectedTo) > 0:
		return 0
	case f.needsPrimary() && f.known.anySuits():
		// There is no other to be found.
		return time.Hour
	case f.known.sinceLoss() < busyTime:
		return 0
	}
	return sampleInterval
}

func (f *Follower) sample(ctx context.Context) error {
	s, err := f.open(ctx, f.options.Service)
	f.judgeService(s)
	if err != nil {
		return err
	}
	if f.needsPrimary() && s.says == contract.ManagerServesAsReplica {
		// The Service lags. That replica's next stop is no reason to pause.
		s.close()
		return nil
	}
	f.adopt(ctx, s)
	return nil
}

// judgeService takes a sample, which is nil if the login failed.
func (f *Follower) judgeService(s *session) {
	f.routing.Lock()
	defer f.routing.Unlock()
	switch {
	case s == nil || !f.suits(s):
		f.doubtedAt = time.Now()
	case f.needsPrimary() && !slices.Contains(f.redirectedTo, s.run):
		// Of two primaries, as after a cut-over that could not stop the old one, the Service has the right one.
		f.doubtedAt = time.Time{}
	}
}

// endRedirection does not wait for the Service if an instance has gone without notice.
func (f *Follower) endRedirection(ctx context.Context) {
	f.routing.Lock()
	defer f.routing.Unlock()
	if f.isHolding || len(f.redirectedTo) == 0 {
		return
	}
	watched := f.known.watched()
	isLost := func(instance run) bool { return !slices.Contains(watched, instance) }
	if time.Since(f.doubtedAt) < settleTime && !slices.ContainsFunc(f.redirectedTo, isLost) {
		return
	}
	if err := f.redirect(ctx, nil); err != nil && ctx.Err() == nil {
		slog.Warn("PgBouncer cannot be given back to the Service", "error", err)
	}
}

// adopt takes the session over, and watches its instance unless another session does.
func (f *Follower) adopt(ctx context.Context, s *session) {
	if !f.known.add(s.run) {
		s.close()
		return
	}
	f.tasks.Go(func() {
		// That tells the manager that it may stop.
		defer s.close()
		defer f.known.remove(s.run)
		if f.awaitStop(ctx, s) == nil {
			f.leave(ctx, s)
		}
	})
}

// awaitStop returns once the manager asks for the clients to be taken off, or the session fails.
func (f *Follower) awaitStop(ctx context.Context, s *session) error {
	interval := contract.PoolerLookInterval
	isAvoided := false
	for {
		f.known.noteSuits(s.run, f.suits(s))
		if !isAvoided && f.options.Type == "ro" && s.says == contract.ManagerServesAsPrimary && f.known.anySuits() {
			isAvoided = true
			f.tasks.Go(func() { f.avoid(ctx, s.run, s.system) })
		}
		if s.isStopping() && interval != alertInterval {
			interval = alertInterval
			if err := s.sayAlert(ctx); err != nil {
				return err
			}
		}
		if s.says == contract.ManagerStops {
			return nil
		}
		if err := flow.Pause(ctx, interval); err != nil {
			return err
		}
		if err := s.look(ctx); err != nil {
			return err
		}
	}
}
