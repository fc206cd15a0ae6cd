// Package history drives every kind through random histories of edits and faults in the simulator,
// and holds each write to statehook's promise. A history is plain text, so a failure is its own test.
package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// History is the name of a start, and then one action for each line.
type History []string

// Parse skips empty lines and comments.
func Parse(text string) (history History) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			history = append(history, line)
		}
	}
	return history
}

func (h History) String() string { return strings.Join(h, "\n") + "\n" }

// Violation is a broken rule.
type Violation struct{ Rule, Detail string }

func (v *Violation) Error() string { return v.Rule + ": " + v.Detail }

// The rules that every history keeps.
const (
	RuleNothingLost     = "nothing is gone without a request"
	RuleFilledOnce      = "no volume is initialised twice"
	RuleReadyVolumes    = "no Pod starts on an unready volume"
	RuleRemoveAlone     = "no service-remove Job runs beside its process"
	RuleEveryPhase      = "no upgrade phase is skipped"
	RuleSecrecy         = "no secret is outside a Secret"
	RuleStoredFirst     = "a password is stored before it is used"
	RuleAnswers         = "trouble is a hold"
	RuleRefusedByName   = "an invalid spec is refused"
	RuleTextStaysText   = "users' text stays text"
	RuleFunction        = "sync is a function of its request"
	RuleWellFormed      = "a response is well formed"
	RuleUpgradeIsGentle = "upgrading statehook restarts nothing"
	RuleConverges       = "everything converges and goes quiet"
)

// StartOf is the start of a seed's history.
func StartOf(seed uint64) string { return pickStart(rand.New(rand.NewPCG(seed, 0))) }

// Generate makes the history of a seed while it runs it. The error is a [*Violation].
func (r *Runner) Generate(seed uint64) (History, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	history := History{pickStart(random)}
	r.begin(history[0])
	add := func(action string) {
		if action != "" && r.violation == nil {
			history = append(history, action)
			r.act(action)
		}
	}
	if random.IntN(auditedOneIn) == 0 {
		add("audit")
	}
	for range 3 + random.IntN(7) {
		add(r.pickAction(random))
		for random.IntN(5) < 3 {
			add(pick(random, "step", "step", "step", "step", "step", "sync", "work", "settle"))
		}
	}
	return history, r.end()
}

// Replay runs a history. An action whose object does not exist does nothing.
func (r *Runner) Replay(history History) error {
	if len(history) == 0 || !slices.ContainsFunc(starts, func(s start) bool { return s.name == history[0] }) {
		return fmt.Errorf("a history must begin with the name of a start, not %q", history)
	}
	r.begin(history[0])
	for _, action := range history[1:] {
		r.act(action)
	}
	return r.end()
}

// Shrink takes actions out for as long as the same rule breaks. It returns what the shortest history does.
func (r *Runner) Shrink(history History) (History, *Violation) {
	_ = r.Replay(history)
	found := r.violation
	for i := len(history) - 1; i > 0 && found != nil; i-- {
		shorter := slices.Delete(slices.Clone(history), i, i+1)
		if r.Replay(shorter) != nil && r.violation.Rule == found.Rule {
			history, found, i = shorter, r.violation, len(shorter)
		}
	}
	return history, found
}

func pick[T any](random *rand.Rand, options ...T) (option T) {
	if len(options) == 0 {
		return option
	}
	return options[random.IntN(len(options))]
}
