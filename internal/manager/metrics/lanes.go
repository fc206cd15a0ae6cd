package metrics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/manager/postgres"
)

// Queries run in two lanes, one at a time in each. Every query starts in the quick lane, which a scrape waits for.
// One that takes too long there moves to the slow lane, which no scrape waits for, until it is quick again.
const (
	quickLimit = time.Second
	slowLimit  = 30 * time.Second
	loginLimit = 2 * time.Second
)

var errTooSlow = fmt.Errorf("it has not ended within %s", slowLimit)

// startQuickLane needs the mutex. The channel is closed when the lane has nothing left to do.
func (s *scheduler) startQuickLane() <-chan struct{} {
	if s.quickLaneDone == nil {
		s.quickLaneDone = make(chan struct{})
		go s.runQuickLane()
	}
	return s.quickLaneDone
}

func (s *scheduler) runQuickLane() {
	began := time.Now()
	for tasks := s.nextQuickTasks(began); len(tasks) > 0; tasks = s.nextQuickTasks(began) {
		lane := quickLane{scheduler: s}
		for _, t := range tasks {
			lane.run(t)
		}
		lane.closeSession()
	}
}

// nextQuickTasks returns those that are wanted, by database. If there are none, it hands over to the slow lane.
func (s *scheduler) nextQuickTasks(laneBegan time.Time) []*task {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	tasks := s.wantedTasks(false)
	if len(tasks) > 0 {
		// The maintenance database has the collector's and the default queries, so it comes first.
		rank := func(t *task) float64 { return truth(t.database != postgres.MaintenanceDatabase) }
		slices.SortStableFunc(tasks, func(a, b *task) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.database, b.database))
		})
		return tasks
	}
	if s.cacheHits == 0 {
		s.lastRound = time.Since(laneBegan)
	}
	close(s.quickLaneDone)
	s.quickLaneDone = nil
	if !s.slowLaneRuns {
		s.slowLaneRuns = true
		go s.runSlowLane()
	}
	return nil
}

func (s *scheduler) wantedTasks(slow bool) []*task {
	var wanted []*task
	for _, t := range s.tasks {
		if !t.wantedAt.IsZero() && t.isSlow == slow {
			wanted = append(wanted, t)
		}
	}
	return wanted
}

// quickLane shares a session among the tasks of one database.
type quickLane struct {
	*scheduler
	session *session
	// refused is the last database that took no login, and refusal says why.
	refused string
	refusal error
}

func (l *quickLane) run(t *task) {
	if err := l.enter(t.database); err != nil {
		l.finish(t, result{}, 0, err)
		return
	}
	ctx, cancel := context.WithTimeout(l.ctx, quickLimit)
	defer cancel()
	began := time.Now()
	found, err := l.session.run(ctx, t.query, l.room(t))
	if err != nil && ctx.Err() != nil {
		l.moveToSlowLane(t)
		return
	}
	l.finish(t, found, time.Since(began), err)
}

// enter keeps no session for long, since DROP DATABASE waits only five seconds for one to end.
func (l *quickLane) enter(database string) error {
	if open := l.session; open != nil {
		if open.database == database && open.isUsable() && time.Since(open.openedAt) < quickLimit {
			return nil
		}
		l.closeSession()
	}
	if l.refusal != nil && l.refused == database {
		return l.refusal
	}
	ctx, cancel := context.WithTimeout(l.ctx, loginLimit)
	defer cancel()
	l.refused = database
	l.session, l.refusal = l.connector.connect(ctx, database)
	return l.refusal
}

func (l *quickLane) closeSession() {
	if l.session != nil {
		l.session.close()
		l.session = nil
	}
}

// moveToSlowLane leaves the task wanted.
func (s *scheduler) moveToSlowLane(t *task) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	t.isSlow = true
	t.took = quickLimit
	if t.ranAt.IsZero() {
		t.failure = "it is slow, and has no result yet"
	}
}

func (s *scheduler) runSlowLane() {
	for t := s.nextSlowTask(); t != nil; t = s.nextSlowTask() {
		began := time.Now()
		found, err := s.runSlowTask(t)
		s.finish(t, found, time.Since(began), err)
	}
}

// nextSlowTask prefers one that takes little time, but lets none wait for ever. It ends the lane if there is none.
func (s *scheduler) nextSlowTask() *task {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	tasks := s.wantedTasks(true)
	if len(tasks) == 0 {
		s.slowLaneRuns = false
		return nil
	}
	return slices.MinFunc(tasks, func(a, b *task) int { return a.wantedAt.Add(a.took).Compare(b.wantedAt.Add(b.took)) })
}

func (s *scheduler) runSlowTask(t *task) (result, error) {
	ctx, cancel := context.WithTimeoutCause(s.ctx, slowLimit, errTooSlow)
	defer cancel()
	session, err := s.connector.connect(ctx, t.database)
	if err != nil {
		return result{}, err
	}
	defer session.close()

	watched, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	go func() { interrupt(watch(watched, s.connector, session.conn.PID())) }()
	found, err := session.run(watched, t.query, s.room(t))
	if err != nil && watched.Err() != nil {
		return result{}, context.Cause(watched)
	}
	return found, err
}
