package history

import (
	"fmt"
	"strings"
)

// History is the name of a start, and then one action for each line.
type History []string

// Parse skips empty lines and comments.
func Parse(text string) (history History) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			history = append(history, line)
		}
	}
	return history
}

// String is the text that [Parse] reads.
func (h History) String() string { return strings.Join(h, "\n") + "\n" }

// Violation is a broken rule.
type Violation struct{ Rule, Detail string }

func (v *Violation) Error() string { return v.Rule + ": " + v.Detail }

// The rules that every history keeps.
const (
	RuleNothingLost       = "nothing is gone without a request"
	RuleFilledOnce        = "no volume is initialised twice"
	RuleReadyVolumes      = "no Pod starts on an unready volume"
	RuleRemoveAlone       = "no service-remove Job runs beside its process"
	RuleNotStranded       = "no backend detaches with volumes"
	RuleEveryPhase        = "no upgrade phase is skipped"
	RuleRunsAlone         = "no scheduled run overlaps or repeats another"
	RuleBounded           = "the list of Backups stays bounded"
	RuleOneGeneration     = "clients reach one generation, and no staged one"
	RuleServedVolumesStay = "no restore deletes volumes that have had clients"
	RuleRestoredOnce      = "a restore is carried out at most once"
	RuleServesWhatIsAsked = "a Ready Cluster serves the generation that its spec asks for"
	RuleArchiveStays      = "a Cluster with a plugin never loses its archive"
	RuleSecrecy           = "no secret is outside a Secret"
	RuleStoredFirst       = "a password is stored before it is used"
	RuleLeastAccess       = "a login gets no access that was not asked for"
	RuleAnswers           = "trouble is a hold"
	RuleRefusedByName     = "an invalid spec is refused"
	RuleTextStaysText     = "users' text stays text"
	RuleFunction          = "sync is a function of its request"
	RuleWellFormed        = "a response is well formed"
	RuleUpgradeIsGentle   = "upgrading statehook restarts nothing"
	RuleConverges         = "everything converges and goes quiet"
)

// What [Runner.Reached] counts. The rules about these say nothing unless histories get that far.
const (
	ReachedCutOver        = "a restore takes over"
	ReachedUndo           = "a restore is undone"
	ReachedRedo           = "an undo is taken back"
	ReachedCallOff        = "staged volumes are deleted"
	ReachedStagedFailover = "a staged primary fails over"
	ReachedStop           = "an instance stops for cold snapshots"
	ReachedReplicaBackup  = "a Backup is taken from a replica"
)

// verdict keeps the first rule that a history breaks.
type verdict struct {
	violation *Violation
	trace     func(format string, args ...any)
	// count is told what the history has reached.
	count func(what string)
}

func (v *verdict) fail(rule, format string, args ...any) {
	if v.violation == nil {
		v.violation = &Violation{Rule: rule, Detail: fmt.Sprintf(format, args...)}
		v.trace("BROKEN: %v", v.violation)
	}
}

func (v *verdict) failed() bool { return v.violation != nil }
