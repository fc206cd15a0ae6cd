package instance

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"
)

const (
	// A switchover begins only when its successor has no more than this left to replay, since writes wait for that.
	maxReplayLag = 256 << 20
	// If the role comes back after a switchover, the successor has failed. Another try at once would stop writes again.
	switchoverPause = 30 * time.Second
)

// failedShutdown is that of a switchover which ran into spec.switchoverDelay. Each attempt costs a crash recovery,
// so it is not repeated with the same successor and limit.
type failedShutdown struct {
	successor string
	limit     time.Duration
	err       error
}

// switchOver hands the role to the replica that the plan names, once that one could take it.
func (p *primary) switchOver(ctx context.Context, goal goal) error {
	wanted := goal.switchover(p.layout.Instance)
	if wanted.From != p.layout.Instance {
		p.failedShutdown = failedShutdown{}
	}
	limit := goal.spec().SwitchoverLimit()
	if failed := p.failedShutdown; failed.err != nil && failed.successor == wanted.To && failed.limit == limit {
		return fmt.Errorf("the switchover to %s was called off: %w; raise spec.switchoverDelay", wanted.To, failed.err)
	}
	if wanted.From != p.layout.Instance || time.Now().Before(p.nextSwitchover) {
		p.logical.forgetSwitchover()
		return nil
	}
	facts := p.observer.facts
	if !slices.Contains(facts.StreamingAmong(goal.duties.Roster), wanted.To) {
		return nil
	}
	// A primary that no client reaches does not wait for slots.
	if goal.rescuer == "" && p.logical.delaySwitchover(ctx, time.Now(), wanted) {
		// The hooks know as much, and say so.
		return nil
	}
	if p.observer.senders[wanted.To].replayed+maxReplayLag < facts.LSN {
		return fmt.Errorf("the switchover waits until %s has less than %d MiB of WAL left to replay; "+
			"a query there may hold the replay up", wanted.To, maxReplayLag>>20)
	}
	slog.Info("switching over", "successor", wanted.To)
	// Clients can still write during this checkpoint, which shortens the final one.
	_ = p.layout.Execute(ctx, "CHECKPOINT")
	if ctx.Err() != nil {
		return nil //nolint:nilerr // A new order or a shutdown has taken the switchover's place.
	}
	began := time.Now()
	err := p.server.shutDown(ctx, goal, wanted.To)
	p.nextSwitchover = time.Now().Add(switchoverPause)
	if time.Since(began) > limit {
		p.failedShutdown = failedShutdown{successor: wanted.To, limit: limit, err: err}
	}
	return err
}
