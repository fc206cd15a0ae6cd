package archive

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
)

// A call about one segment that takes longer is reported, although it may still succeed.
const slowAfter = 30 * time.Second

// state is all that the workers, the archive_command and the instance's report share. It is for any goroutine.
type state struct {
	mutex sync.Mutex
	// changed is closed and replaced at each change of what follows.
	changed chan struct{}

	task     Task
	findings findings
	// settled holds the queued files that the archive has, or does not need.
	settled      map[string]bool
	shuttingDown bool
	// failedFile is the last one whose failure PostgreSQL was told of.
	failedFile string
}

// findings are what the workers of the present task have to report.
type findings struct {
	// queueFailure is the last result of the uploader or the follower.
	queueFailure error
	// claimFailure is the last result of the primary's claim, which it repeats also while it has nothing to upload.
	claimFailure error
	// checkFailure is the last result of the holeFinder or the queueCopier, and checked is set by its first success.
	checkFailure error
	checked      bool
	coverage     coverage
	// calls has the time at which each running call to the store began, and uploadedAt is when the last file arrived.
	calls      []*time.Time
	uploadedAt time.Time
	// hasFinal is set once the archive has the task's FinalSegment.
	hasFinal bool
}

func newState() *state {
	return &state{changed: make(chan struct{}), settled: map[string]bool{}}
}

// update makes a change, and wakes whoever waits for one.
func (s *state) update(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *state) currentTask() Task {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.task
}

func (s *state) beginTask(task Task) {
	s.update(func() {
		if task.Store.Address() != s.task.Store.Address() {
			clear(s.settled)
		}
		s.task = task
		s.findings = findings{}
	})
}

func (s *state) setShuttingDown(shuttingDown bool) {
	s.update(func() { s.shuttingDown = shuttingDown })
}

func (s *state) markSettled(name string) {
	s.update(func() { s.settled[name] = true })
}

func (s *state) markUnsettled(name string) {
	s.update(func() { delete(s.settled, name) })
}

// pruneSettled forgets the files that have left the queue, and returns the settled ones that are still in it.
func (s *state) pruneSettled(queued wal.Listing) map[string]bool {
	var settled map[string]bool
	s.update(func() {
		maps.DeleteFunc(s.settled, func(name string, _ bool) bool { return !queued.Has(name) })
		settled = maps.Clone(s.settled)
	})
	return settled
}

// timeCall lets the report say that the store is slow, until the returned function is called.
func (s *state) timeCall() (done func()) {
	began := new(time.Now())
	s.update(func() { s.findings.calls = append(s.findings.calls, began) })
	return func() {
		isThisCall := func(call *time.Time) bool { return call == began }
		s.update(func() { s.findings.calls = slices.DeleteFunc(s.findings.calls, isThisCall) })
	}
}

// noteUpload keeps a long batch from counting as slow while its files arrive.
func (s *state) noteUpload() {
	s.update(func() { s.findings.uploadedAt = time.Now() })
}

func (s *state) hasUploadedFinal() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.findings.hasFinal
}

func (f findings) isStoreSlow() bool {
	return len(f.calls) > 0 && time.Since(*f.calls[0]) > slowAfter && time.Since(f.uploadedAt) > slowAfter
}

func (s *state) noteQueueResult(ctx context.Context, err error) {
	s.noteResult(ctx, &s.findings.queueFailure, err)
}

func (s *state) noteCheckFailure(ctx context.Context, err error) {
	s.noteResult(ctx, &s.findings.checkFailure, err)
}

func (s *state) noteCheckSuccess(found coverage) {
	s.update(func() {
		s.findings.checkFailure = nil
		s.findings.checked = true
		s.findings.coverage = found
	})
}

// noteResult logs a failure unless it repeats the last one. It ignores one that the end of the task has caused.
func (s *state) noteResult(ctx context.Context, last *error, err error) {
	if ctx.Err() != nil {
		return
	}
	s.update(func() {
		previous := *last
		if err != nil && (previous == nil || previous.Error() != err.Error()) {
			slog.Warn("archiving fails", "error", err)
		}
		*last = err
	})
}

func (s *state) report() *contract.ArchiveReport {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.task.Store == nil {
		return nil
	}
	found := s.findings
	report := found.coverage.report()
	report.Checked = found.checked
	failure := cmp.Or(found.queueFailure, found.claimFailure, found.checkFailure)
	switch {
	case failure != nil:
		report.Failure = fmt.Sprintf("%.500s", failure)
	case found.isStoreSlow():
		report.Failure = fmt.Sprintf("%s has not answered for more than %s", s.task.Store.Address(), slowAfter)
	}
	return report
}

// awaitSettled returns nil once the archive has a file or does not need it, or else the archive_command's error.
func (s *state) awaitSettled(ctx context.Context, name string) error {
	for {
		retryWhen, err := s.answer(name)
		if retryWhen == nil {
			return err
		}
		select {
		case <-retryWhen:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// answer returns the archive_command's result for a file. While there is none, it returns a channel to wait on.
func (s *state) answer(name string) (retryWhen <-chan struct{}, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.task.Store == nil, s.settled[name], s.task.WAL.IsDone(name):
		return nil, nil
	case s.shuttingDown:
		return nil, ErrShuttingDown
	case s.task.Role == Lead && s.findings.queueFailure != nil && s.failedFile != name:
		// One failure shows in pg_stat_archiver. After three, PostgreSQL would not ask again for a minute.
		s.failedFile = name
		return nil, s.findings.queueFailure
	}
	return s.changed, nil
}

// position is how far the instance's WAL goes. It is 0 unless the instance serves or streams.
type position struct{ lsn atomic.Uint64 }

// await returns the position once it is known. It fails only when ctx ends.
func (p *position) await(ctx context.Context) (uint64, error) {
	for ctx.Err() == nil {
		if lsn := p.lsn.Load(); lsn != 0 {
			return lsn, nil
		}
		_ = flow.Pause(ctx, 100*time.Millisecond)
	}
	return 0, ctx.Err()
}
