package pause

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/statehook/statehook/internal/contract"
)

var errStopsToo = errors.New("that instance is stopping too")

// leave takes the clients off an instance that is about to stop. It returns once they are, or have had their time.
func (f *Follower) leave(ctx context.Context, stopping *session) {
	f.routing.Lock()
	defer f.routing.Unlock()
	f.known.leave(stopping.run)
	f.doubtedAt = time.Now()
	if f.isHolding {
		return
	}
	draining, cancel := context.WithTimeout(ctx, contract.PoolerDrainLimit)
	defer cancel()
	others := addresses(f.known.watched())
	if !f.needsPrimary() && f.detour(ctx, others, stopping.system) {
		slog.Info("an instance is stopping, so its clients go to the others", "instance", stopping.address)
		logDrain(f.bouncer.awaitObsoleteServers(draining))
		return
	}

	slog.Info("pausing, because an instance is stopping", "instance", stopping.address)
	f.isHolding = true
	began := time.Now()
	err := f.bouncer.setPaused(ctx, byFollower, true)
	if err == nil {
		err = f.bouncer.awaitAllServers(draining)
	}
	logDrain(err)
	hosts := slices.Concat(stopping.successors, others, []string{stopping.address})
	slices.Sort(hosts)
	f.tasks.Go(func() { f.resume(ctx, began, slices.Compact(hosts), stopping.system) })
}

// avoid takes the clients of a Pooler of the type ro off a replica that was promoted. PgBouncer would keep using the
// connections that it has.
func (f *Follower) avoid(ctx context.Context, promoted run, system string) {
	f.routing.Lock()
	defer f.routing.Unlock()
	if !f.isHolding && f.detour(ctx, addresses(f.known.watched()), system) {
		slog.Info("a replica was promoted, so its clients go to the others", "instance", promoted.address)
		f.doubtedAt = time.Now()
	}
}

func logDrain(err error) {
	if err != nil {
		slog.Warn("the instance stops although clients may still be using it", "cause", err)
	}
}

// detour redirects PgBouncer to those of the hosts that suit. It needs the routing mutex.
func (f *Follower) detour(ctx context.Context, hosts []string, system string) bool {
	looking, cancel := context.WithTimeout(ctx, directTimeout)
	defer cancel()
	found := make([]run, len(hosts))
	var looks sync.WaitGroup
	for i, host := range hosts {
		looks.Go(func() {
			s, err := f.open(looking, host)
			if err != nil {
				return
			}
			defer s.close()
			if s.system == system && f.suits(s) {
				found[i] = s.run
			}
		})
	}
	looks.Wait()
	found = slices.DeleteFunc(found, func(instance run) bool { return instance == run{} })
	return len(found) > 0 && f.redirect(ctx, found) == nil
}

// resume ends the pause: once an instance serves, at the limit, or when ctx ends.
func (f *Follower) resume(ctx context.Context, began time.Time, hosts []string, system string) {
	waiting, cancel := context.WithDeadline(ctx, began.Add(f.options.Limit))
	defer cancel()
	for {
		found := f.awaitInstance(waiting, hosts, system)
		err := f.resumeOn(ctx, found)
		if errors.Is(err, errStopsToo) {
			continue
		}
		if err != nil {
			slog.Info("waiting for the Service, because PgBouncer cannot be redirected", "cause", err)
			hosts = nil
			continue
		}
		if took := time.Since(began).Round(time.Millisecond).String(); found != nil {
			slog.Info("resumed", "instance", found.address, "pause", took)
		} else {
			slog.Warn("resumed, although no instance serves", "pause", took)
		}
		return
	}
}

// resumeOn takes nil if no instance was found. It then never fails. A failure leaves the pause on.
func (f *Follower) resumeOn(ctx context.Context, found *session) error {
	f.routing.Lock()
	defer f.routing.Unlock()
	var target []run
	if found != nil {
		if f.known.hasLeft(found.run) {
			found.close()
			return errStopsToo
		}
		if found.isDirect {
			target = []run{found.run}
		}
		// The instance must know of us before it has our clients.
		f.adopt(ctx, found)
	}
	// If it is the way back to the Service that fails, [Follower.endRedirection] tries again.
	if err := f.redirect(ctx, target); err != nil && target != nil {
		return err
	}
	f.bouncer.release(ctx, byFollower)
	f.isHolding = false
	f.doubtedAt = time.Now()
	return nil
}

// redirect takes nil for the Service. It needs the routing mutex.
func (f *Follower) redirect(ctx context.Context, target []run) error {
	if len(target) == 0 && len(f.redirectedTo) == 0 {
		return nil
	}
	err := f.Reload(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, consoleTimeout)
		defer cancel()
		return f.options.Redirect(ctx, addresses(target))
	})
	// A reload that has not answered may have taken effect, and must then be undone too.
	if err == nil || len(target) > 0 {
		f.redirectedTo = target
	}
	return err
}
