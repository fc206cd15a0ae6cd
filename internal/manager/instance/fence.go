package instance

import (
	"context"
	"errors"
	"time"

	"github.com/statehook/statehook/internal/manager/flow"
)

// This file is about the fence that a user puts up, to look at an instance's files while nothing writes to them.

func (s *supervisor) isFenced() bool { return s.goal.input.Plan.Fences(s.server.process.Instance) }

// prepareOrStayFenced keeps a fenced Pod alive although its data cannot be used, so that the user can mend that.
func (s *supervisor) prepareOrStayFenced(ctx context.Context) error {
	for {
		err := s.prepare(ctx)
		s.problems[startProblem] = err
		if err == nil || !s.isFenced() || errors.Is(err, errSetAside) {
			return err
		}
		s.readGoal()
		s.report()
		if flow.Pause(ctx, tickInterval) != nil {
			return err
		}
	}
}

// endFence reads the files again, since the user may have changed them.
func (s *supervisor) endFence(ctx context.Context) {
	if s.wasFenced {
		s.markers.read()
		s.server.noteStopped(ctx, s.goal)
		s.server.unsettledSince = time.Now()
	}
}

// noteFence takes whether PostgreSQL is stopped for the fence. The chronicle hears of the beginning alone.
func (s *supervisor) noteFence(isFenced bool) {
	if isFenced && !s.wasFenced {
		s.mailbox.chronicle.noteUsersFence()
	}
	s.wasFenced = isFenced
}
