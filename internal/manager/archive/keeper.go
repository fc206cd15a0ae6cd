// Package archive keeps a Cluster's WAL archive free of holes, from inside each of its instances.
//
// An instance's queue is the files that PostgreSQL has marked as ready for the archive, and so does not recycle.
// Every instance keeps each file queued until it is settled: known to be in the archive, or not needed there. The
// primary uploads its queue. A replica looks the files up in the store, so it has all that is missing if it is
// promoted.
//
// A [Keeper] runs the workers that its instance's [Role] calls for:
//
//	uploader     upload.go  uploads the queue
//	holeFinder   holes.go   lists the archive, and queues again what it lacks
//	ownStore     store.go   tells other Clusters that the archive is in use
//	follower     follow.go  settles what the primary has uploaded
//	queueCopier  share.go   copies the primary's queue to a new replica
//
// The package talks to the store and to the primary, changes pg_wal, and listens on a socket in the scratch volume.
// It neither starts nor stops PostgreSQL. The workers have goroutines of their own, so the store never holds up a
// change of role.
package archive

import (
	"context"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Role is an instance's part in archiving.
type Role int

// The roles.
const (
	// Idle does nothing, as during an election or a rewind.
	Idle Role = iota
	// Lead uploads the queue, and searches the archive for holes.
	Lead
	// Follow waits for the primary's uploads, and makes only those that the primary has passed over.
	Follow
	// Leave uploads all that the archive lacks, because this instance's WAL may be about to go.
	Leave
)

// Task is what a [Keeper] is to do.
type Task struct {
	Role Role
	// Store has its ServerName set. It is nil for a Cluster without an archive.
	Store *v1alpha1.ObjectStore
	WAL   wal.Dir
	// Primary is this very instance under Lead.
	Primary postgres.Primary
	// Stopped is set while PostgreSQL does not run.
	Stopped bool
	// Generation is the instance's. A staged one keeps its queue, and leaves the store alone.
	Generation contract.Generation
	// IsRelayed is set in a replica cluster, where a new timeline can arrive before the task names it.
	IsRelayed bool
	// FinalSegment is the unfinished one in which a demoted Cluster's WAL ends, or "". It counts under Lead.
	FinalSegment string
}

// Keeper looks after one instance's queue. Assign, Pause and Flush are for one goroutine at a time.
type Keeper struct {
	layout   postgres.Layout
	state    *state
	position *position
	// requested wakes the uploader when PostgreSQL has a new file.
	requested chan struct{}
	// stopWorkers ends the present task's goroutines, and waits for them.
	stopWorkers func()
}

// NewKeeper returns an idle one.
func NewKeeper(layout postgres.Layout) *Keeper {
	return &Keeper{
		layout:      layout,
		state:       newState(),
		position:    &position{},
		requested:   make(chan struct{}, 1),
		stopWorkers: func() {},
	}
}

// Assign replaces the task, unless it is the same. Nothing of the earlier one still runs when it returns.
func (k *Keeper) Assign(task Task) {
	if reflect.DeepEqual(task, k.state.currentTask()) {
		return
	}
	k.stopWorkers()
	k.SetPosition(0)
	k.state.beginTask(task)
	if task.Store == nil || task.Role == Idle {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, work := range k.workersFor(task) {
		running.Go(func() { work(ctx) })
	}
	k.stopWorkers = func() {
		cancel()
		running.Wait()
	}
}

// worker runs until ctx ends, or until it has nothing left to do.
type worker func(ctx context.Context)

func (k *Keeper) workersFor(task Task) []worker {
	uploads := k.uploaderFor(task)
	follows := follower{uploader: uploads, primary: task.Primary, isLeaving: task.Role == Leave}
	copier := queueCopier{dir: task.WAL, primary: task.Primary, state: k.state, position: k.position}
	switch {
	case task.Generation.IsStaged && task.Role == Follow:
		return []worker{copier.run}
	case task.Generation.IsStaged:
		return nil
	case task.Role == Lead:
		holes := holeFinder{
			queue:    uploads.queue,
			store:    uploads.store,
			state:    k.state,
			position: k.position,
			timeline: task.Primary.Timeline,
		}
		upload := func(ctx context.Context) { uploads.run(ctx, task.Primary.Timeline, k.requested) }
		final := func(ctx context.Context) { uploads.uploadFinal(ctx, task) }
		return []worker{upload, holes.run, uploads.store.keepClaim, final}
	case task.Role == Follow:
		return []worker{follows.run, copier.run}
	}
	return []worker{follows.run}
}

func (k *Keeper) queueFor(task Task) queue {
	return queue{dir: task.WAL, isStopped: task.Stopped, isRelayed: task.IsRelayed, layout: k.layout, state: k.state}
}

func (k *Keeper) uploaderFor(task Task) uploader {
	store := &ownStore{layout: k.layout, spec: task.Store, generation: task.Generation, state: k.state}
	return uploader{queue: k.queueFor(task), store: store, state: k.state}
}

// Pause makes the keeper idle until the next [Keeper.Assign].
func (k *Keeper) Pause() {
	task := k.state.currentTask()
	k.Assign(Task{Role: Idle, Store: task.Store, WAL: task.WAL, Generation: task.Generation})
}

// A primary that exits may be the last instance of a Cluster that is being deleted. It goes on uploading this long.
const flushTimeout = 30 * time.Second

// Flush uploads a stopped primary's queue, as far as the store takes it at once. What is left stays queued.
func (k *Keeper) Flush(timeline uint64) {
	last := k.state.currentTask()
	task := Task{Role: Idle, Store: last.Store, WAL: last.WAL, Stopped: true, Generation: last.Generation}
	task.IsRelayed = last.IsRelayed
	k.Assign(task)
	if task.Store == nil || task.Generation.IsStaged {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	if err := k.uploaderFor(task).flush(ctx, timeline); err != nil {
		slog.Warn("some WAL stays queued for the archive", "error", err)
	}
}

// RequireShared fails while this instance has a segment that is neither in the archive nor in the primary's queue.
// Until then, its WAL must not be rewound or given up.
func (k *Keeper) RequireShared(ctx context.Context) error {
	task := k.state.currentTask()
	if task.Store == nil {
		return nil
	}
	return requireShared(ctx, k.queueFor(task), task.Primary)
}

// SetPosition is told how far a serving primary has written, or a streaming replica has received. Otherwise it is 0.
func (k *Keeper) SetPosition(lsn uint64) { k.position.lsn.Store(lsn) }

// SetShuttingDown makes the archive_command give up at once, so that a shutdown does not wait for the store.
func (k *Keeper) SetShuttingDown(shuttingDown bool) { k.state.setShuttingDown(shuttingDown) }

// HasUploadedFinal reports whether the archive has all WAL up to the end of the present [Task.FinalSegment].
func (k *Keeper) HasUploadedFinal() bool { return k.state.hasUploadedFinal() }

// Report is nil for a Cluster without an archive.
func (k *Keeper) Report() *contract.ArchiveReport { return k.state.report() }
