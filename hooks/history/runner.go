package history

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/service/manifest"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// Runner runs one history after another. It is for one goroutine.
type Runner struct {
	// Sabotage, if set, stands between Metacontroller and the hooks.
	Sabotage func(Call) (mc.Answer, error)
	// Trace, if set, is told of every action, and of all that Metacontroller does.
	Trace func(line string)
	// Calls counts the sync and finalize calls so far.
	Calls int
	// Reached has what the last history has reached after its start, such as [ReachedCutOver].
	Reached map[string]bool

	world   world
	ledger  *ledger
	verdict *verdict

	picker      *picker
	interpreter *interpreter
	user        *user
	healer      *healer

	// empty is the state before any start. Each start is made once, and then kept by its name.
	empty  checkpoint
	starts map[string]checkpoint
}

// checkpoint is a state that a runner can go back to.
type checkpoint struct {
	world  simulator.State
	ledger ledger
}

var startTime = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// NewRunner returns a runner for all of statehook's kinds.
func NewRunner(ctx context.Context) *Runner {
	r := &Runner{ledger: newLedger(), starts: map[string]checkpoint{}, Reached: map[string]bool{}}
	r.verdict = &verdict{trace: r.trace, count: func(what string) { r.Reached[what] = true }}

	sql := &sqlServer{ledger: r.ledger, verdict: r.verdict}
	service := &hookService{
		releases:  newReleases(sql),
		ledger:    r.ledger,
		verdict:   r.verdict,
		intercept: r.intercept,
		calls:     &r.Calls,
	}
	r.world = newWorld(service.kinds())
	// The world needs the hooks, which need the SQL server, so that gets the world last.
	sql.world = r.world

	disks := &disks{world: r.world, ledger: r.ledger}
	node := &node{world: r.world, disks: disks, requests: &r.ledger.requests, verdict: r.verdict}
	node.backends = backends{world: r.world, ledger: r.ledger, verdict: r.verdict}
	driver := &driver{ctx: ctx, world: r.world, actors: node.actors(), verdict: r.verdict}
	checker := newWriteChecker(r.world, disks, r.ledger, r.verdict)
	service.restores = checker.restores
	r.world.Admit = admit
	r.world.OnWrite = func(before, after *object) { checker.check(newWrite(driver.writer, before, after)) }

	r.user = &user{world: r.world, disks: disks, requests: &r.ledger.requests, schema: &r.ledger.schema}
	r.healer = &healer{world: r.world, driver: driver, user: r.user, ledger: r.ledger, verdict: r.verdict}
	r.healer.ready = readyChecker{world: r.world, ledger: r.ledger, restores: checker.restores, verdict: r.verdict}
	r.picker = &picker{world: r.world, requests: &r.ledger.requests}
	r.interpreter = &interpreter{
		world:   r.world,
		driver:  driver,
		user:    r.user,
		node:    node,
		healer:  r.healer,
		ledger:  r.ledger,
		verdict: r.verdict,
	}
	r.empty = r.save()
	return r
}

// Generate makes the history of a seed while it runs it. The error is a [*Violation].
func (r *Runner) Generate(seed uint64) (History, error) {
	random := randomOf(seed)
	first := pickStart(seed, random)
	history := History{first.name}
	r.begin(first)
	add := func(action string) {
		if action != "" && !r.verdict.failed() {
			history = append(history, action)
			r.interpreter.perform(action)
		}
	}
	if random.IntN(auditedOneIn) == 0 {
		add("audit")
	}
	for _, action := range first.opening {
		add(action)
	}
	// There are three to nine actions. After each, the cluster gets a few turns, or none.
	for range 3 + random.IntN(7) {
		switch {
		case usesArchive(seed) && random.IntN(2) == 0:
			add(r.picker.pickArchiveAction(random))
			add(pickAwait(random))
		case first.pickOwn != nil && random.IntN(2) == 0:
			add(first.pickOwn(r.picker, random))
		default:
			add(r.picker.pickAction(random))
		}
		for random.IntN(5) < 3 {
			add(pickProgress(random))
		}
	}
	return history, r.end()
}

// Replay runs a history. An action whose object does not exist does nothing.
func (r *Runner) Replay(history History) error {
	first, found := findStart(history)
	if !found {
		return fmt.Errorf("a history must begin with the name of a start, not %q", history)
	}
	r.begin(first)
	for _, action := range history[1:] {
		r.interpreter.perform(action)
	}
	return r.end()
}

// Shrink takes actions out for as long as the same rule breaks. It returns the shortest history, and its violation.
func (r *Runner) Shrink(history History) (History, *Violation) {
	found := r.violationOf(history)
	if found == nil {
		return history, nil
	}
	// The first line is the start, which stays.
	for i := len(history) - 1; i > 0; i-- {
		shorter := slices.Delete(slices.Clone(history), i, i+1)
		violation := r.violationOf(shorter)
		if violation != nil && violation.Rule == found.Rule {
			history = shorter
			found = violation
			// An action that was needed before may not be now, so begin again at the end.
			i = len(history)
		}
	}
	return history, found
}

func (r *Runner) violationOf(history History) *Violation {
	violation, _ := errors.AsType[*Violation](r.Replay(history))
	return violation
}

func (r *Runner) begin(s start) {
	if _, made := r.starts[s.name]; !made {
		r.starts[s.name] = r.makeStart(s)
	}
	r.load(r.starts[s.name], s.name)
}

func (r *Runner) end() error {
	r.healer.heal()
	if r.verdict.failed() {
		return r.verdict.violation
	}
	return nil
}

// makeStart is neither sabotaged nor traced, since later histories share its result.
func (r *Runner) makeStart(s start) checkpoint {
	sabotage, trace := r.Sabotage, r.Trace
	defer func() { r.Sabotage, r.Trace = sabotage, trace }()
	r.Sabotage, r.Trace = nil, nil

	r.load(r.empty, "")
	r.create(s.manifests)
	for name, volumes := range s.volumes {
		r.ledger.backends[name] = backend{volumes: volumes}
	}
	if s.settled {
		r.healer.heal()
	}
	r.create(s.later)
	for _, action := range s.actions {
		r.interpreter.perform(action)
	}
	if r.verdict.failed() {
		panic(fmt.Sprintf("the start %q breaks a rule: %v", s.name, r.verdict.violation))
	}
	return r.save()
}

func (r *Runner) create(manifests string) {
	if manifests == "" {
		return
	}
	objects, err := manifest.Read(strings.NewReader(manifests))
	if err != nil {
		panic(fmt.Sprintf("reading the manifests of a start: %v", err))
	}
	for _, one := range objects {
		r.user.create(one)
	}
}

func (r *Runner) save() checkpoint {
	return checkpoint{world: r.world.Save(), ledger: r.ledger.clone()}
}

// load seeds the hooks' randomness by the start's name, so that a history does not repeat its start's passwords.
func (r *Runner) load(saved checkpoint, startName string) {
	r.world.Load(saved.world)
	r.world.Rand = rand.NewChaCha8([32]byte{byte(len(startName))})
	r.world.Refuse = nil
	// The parts point into the ledger, so it is overwritten in place.
	*r.ledger = saved.ledger.clone()
	r.verdict.violation = nil
	clear(r.Reached)
}

func (r *Runner) intercept(call Call) (mc.Answer, error) {
	if r.Sabotage == nil {
		return call.Forward(call.Body)
	}
	return r.Sabotage(call)
}

func (r *Runner) trace(format string, args ...any) {
	if r.Trace != nil {
		r.Trace(fmt.Sprintf(format, args...))
	}
}
