package chore

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore/logical"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	// checkInterval is the time between two passes over an object at rest, or in trouble.
	checkInterval = 5 * time.Second
	// busyInterval is that for one which is on its way.
	busyInterval = time.Second
	// startsPerRun spreads the passes over many objects, each of which takes a connection.
	startsPerRun = 4
	// roomForOutcomes keeps the report, which is an annotation, small.
	roomForOutcomes = 64 << 10
)

// logicalObjects keeps the Cluster's Publications and Subscriptions. A run only starts passes, and does not wait for
// them. So a publisher that hangs holds up neither another object, nor the report that a change has been applied. It
// has no problem to report: each object has its own outcome.
type logicalObjects struct {
	layout postgres.Layout

	inputHash  string
	generation int
	// passes ends when the instance stops being the primary that serves.
	passes context.Context
	cancel context.CancelFunc

	// mutex guards the rest, which the passes and the report share.
	mutex   sync.Mutex
	objects []*logicalObject
	// busy has the objects with a pass, which may still be that of an earlier request.
	busy map[logical.Key]bool
}

// logicalObject is one request.
type logicalObject struct {
	request contract.LogicalRequest
	keeper  *logical.Keeper
	due     time.Time
	outcome contract.LogicalOutcome
}

func (*logicalObjects) Schedule() Schedule {
	return Schedule{
		Name:     "looking after the Publications and Subscriptions",
		Interval: busyInterval / 2,
		Deadline: 10 * time.Second,
	}
}

func (l *logicalObjects) Do(ctx context.Context, state State) Result {
	// A staged generation has the same input, and must leave the slots to the one that serves.
	serves := state.AcceptsWrites && state.Input.HasPlan && !state.Input.Plan.Generation.IsStaged
	if l.cancel != nil && (!serves || l.generation != state.Generation) {
		l.stop()
	}
	begins := serves && l.cancel == nil
	if begins {
		l.generation = state.Generation
		l.passes, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	}
	if begins || l.inputHash != state.Input.Hash {
		l.inputHash = state.Input.Hash
		input := logical.ReadInput(&state.Input)
		l.writePassfiles(input.Publishers, &state.Input)
		if serves {
			l.takeRequests(input.Requests)
		}
	}
	l.startPasses(&state.Input)
	return Result{Report: l.report}
}

func (l *logicalObjects) stop() {
	l.cancel()
	l.cancel = nil
	l.takeRequests(nil)
}

// writePassfiles also runs on a replica, whose subscriptions start as soon as it is promoted.
func (l *logicalObjects) writePassfiles(publishers []string, input *postgres.Input) {
	for _, name := range publishers {
		external := input.Spec.ExternalCluster(name)
		if external == nil {
			continue
		}
		// Each pass over a Subscription tries again, and reports a failure.
		if err := l.layout.WritePassfile(external, input.Files); err != nil {
			slog.Warn("a publisher's password cannot be used", "error", err)
		}
	}
}

// takeRequests keeps what is known of those that have not changed. All are due, since their publisher may have.
func (l *logicalObjects) takeRequests(requests []contract.LogicalRequest) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	earlier := l.objects
	l.objects = nil
	for _, request := range requests {
		isSame := func(object *logicalObject) bool { return object.request.Version == request.Version }
		object := &logicalObject{request: request, keeper: logical.NewKeeper(l.layout, request)}
		if i := slices.IndexFunc(earlier, isSame); i >= 0 {
			object = earlier[i]
			object.due = time.Now()
		}
		l.objects = append(l.objects, object)
	}
}

func (l *logicalObjects) startPasses(input *postgres.Input) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.busy == nil {
		l.busy = map[logical.Key]bool{}
	}
	slices.SortStableFunc(l.objects, func(a, b *logicalObject) int { return a.due.Compare(b.due) })
	started := 0
	for _, object := range l.objects {
		key := logical.KeyOf(object.request)
		if started < startsPerRun && !l.busy[key] && !object.due.After(time.Now()) {
			started++
			l.busy[key] = true
			go l.pass(l.passes, object, input)
		}
	}
}

func (l *logicalObjects) pass(ctx context.Context, object *logicalObject, input *postgres.Input) {
	outcome := object.keeper.Keep(ctx, input)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.busy, logical.KeyOf(object.request))
	if outcome.Reason != object.outcome.Reason && ctx.Err() == nil {
		slog.Info(outcome.Message, "parent", object.request.Owner.Name, "reason", outcome.Reason)
	}
	object.outcome = outcome
	object.due = time.Now().Add(checkInterval)
	if outcome.Reason == contract.LogicalStarting || outcome.Reason == contract.LogicalCopying {
		object.due = time.Now().Add(busyInterval)
	}
}

func (l *logicalObjects) report(report *contract.Report) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, object := range l.objects {
		outcome := object.outcome
		if outcome.Reason == "" {
			continue
		}
		if report.Logical.Outcomes == nil {
			report.Logical.Outcomes = map[string]contract.LogicalOutcome{}
		}
		outcome.Message = contract.Shorten(outcome.Message, roomForOutcomes/len(l.objects))
		report.Logical.Outcomes[object.request.Version] = outcome
	}
}
