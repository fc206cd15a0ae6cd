package status

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/plugin/terminal"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/schedule"
)

// shownBackups keeps a long history on one screen.
const shownBackups = 5

// Print writes the screen.
func (s *Status) Print(out io.Writer) error {
	var page terminal.Page
	page.Line("Cluster\t%s, in the namespace %s", s.Name, s.Namespace)
	page.Line("State\t%s", s.state())
	page.Line("Image\t%s", cmp.Or(s.Image, "-"))
	if s.Replica != nil {
		page.Line("Site\t%s", s.site())
	}
	page.Line("Archive\t%s", s.archive())
	if s.Archive != nil && s.Archive.Archiver != nil {
		page.Line("Last WAL\t%s", s.lastWAL())
	}
	if s.Archive != nil {
		page.Line("Recoverable\t%s", s.recoverable())
	}
	s.addInstances(&page)
	s.addBackups(&page)
	s.addSchedules(&page)
	addList(&page, "Awaited or wrong", s.trouble())
	addList(&page, "Unknown", s.Unknown)
	return page.Print(out)
}

func (s *Status) state() string {
	ready := meta.FindStatusCondition(s.Conditions, api.ConditionReady)
	switch {
	case s.Outdated:
		return "Unknown: statehook has not answered for the present spec"
	case s.Ready && s.hasSilentInstance():
		return "Ready at the last report, but an instance does not answer"
	case s.Ready:
		return "Ready"
	case meta.IsStatusConditionTrue(s.Conditions, api.ConditionStalled):
		return fmt.Sprintf("Stalled (%s), and needs a person", ready.Reason)
	}
	return fmt.Sprintf("Not ready for %s (%s)", s.age(ready.LastTransitionTime.Time), ready.Reason)
}

func (s *Status) hasSilentInstance() bool {
	for _, one := range s.Instances {
		if one.State == "NoAnswer" {
			return true
		}
	}
	return false
}

// site is about a replica cluster. Its status has the lag only roughly, and not at all while that is small.
func (s *Status) site() string {
	replica := s.Replica
	if replica.Source == "" {
		return string(replica.Role)
	}
	line := fmt.Sprintf("%s, with the source %s", replica.Role, replica.Source)
	switch {
	case replica.LagSeconds == nil:
		return line + ", not following"
	case replica.Streaming:
		line += ", streaming"
	default:
		line += ", from its archive"
	}
	switch {
	case *replica.LagSeconds == 0 && replica.Streaming:
		return line + ", at most about a minute behind"
	case *replica.LagSeconds == 0:
		return line + ", behind by what the source has not archived yet"
	}
	return fmt.Sprintf("%s, at least %s behind", line, time.Duration(*replica.LagSeconds)*time.Second)
}

func (s *Status) archive() string {
	if s.Archive == nil {
		return "none"
	}
	condition := meta.FindStatusCondition(s.Conditions, cluster.ConditionContinuousArchiving)
	switch {
	case s.Archive.Working:
		return s.Archive.Location + ", working"
	case condition != nil && condition.Status != metav1.ConditionTrue:
		return s.Archive.Location + ", " + condition.Reason
	}
	return s.Archive.Location + ", not checked"
}

func (s *Status) lastWAL() string {
	archiver := s.Archive.Archiver
	if archiver.LastWAL == "" {
		return fmt.Sprintf("none from this primary yet, %d waiting", archiver.WaitingWAL)
	}
	return fmt.Sprintf("%s, %s ago, %d waiting", archiver.LastWAL, s.age(archiver.LastWALTime), archiver.WaitingWAL)
}

func (s *Status) recoverable() string {
	if s.RecoverableFrom == nil || s.RecoverableUntil == nil {
		return "no range is known; that takes a backup, and a primary that has checked the archive"
	}
	return fmt.Sprintf("%s to %s (%s)", stamp(s.RecoverableFrom), stamp(s.RecoverableUntil), s.ago(s.RecoverableUntil))
}

func (s *Status) addInstances(page *terminal.Page) {
	if len(s.Instances) == 0 {
		return
	}
	page.Line("")
	page.Row("INSTANCE", "ROLE", "STATE", "NODE", "LSN", "REPLICATION", "LAG", "RESTARTS", "AGE")
	for _, one := range s.Instances {
		page.Row(one.Name, one.Role, one.State, one.Node, one.LSN, one.Replication, one.lag(),
			strconv.Itoa(int(one.Restarts)), s.age(one.Created.Time))
	}
}

// lag has a time only while there is something to replay. PostgreSQL keeps the last one for a while after that.
func (i *Instance) lag() string {
	switch {
	case i.LagBytes == nil:
		return ""
	case *i.LagBytes == 0 || i.LagSeconds == nil:
		return size(*i.LagBytes)
	}
	lag := time.Duration(*i.LagSeconds * float64(time.Second))
	return size(*i.LagBytes) + ", " + lag.Round(time.Millisecond).String()
}

func size(bytes uint64) string {
	switch {
	case bytes >= 1<<30:
		return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	case bytes >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%d B", bytes)
}

func (s *Status) addBackups(page *terminal.Page) {
	if len(s.Backups) == 0 {
		return
	}
	page.Line("")
	page.Row("BACKUP", "METHOD", "PHASE", "INSTANCE", "ENDED", "TOOK")
	for _, one := range s.Backups[:min(len(s.Backups), shownBackups)] {
		var took string
		if one.StartedAt != nil && one.StoppedAt != nil {
			took = duration.HumanDuration(one.StoppedAt.Sub(one.StartedAt.Time))
		}
		page.Row(one.Name, one.Method, one.Phase, one.Instance, s.ago(one.StoppedAt), took)
	}
	if older := len(s.Backups) - shownBackups; older > 0 {
		page.Line("and %d older", older)
	}
}

func (s *Status) addSchedules(page *terminal.Page) {
	if len(s.Schedules) == 0 {
		return
	}
	page.Line("")
	page.Row("SCHEDULE", "WHEN", "NEXT", "LAST GOOD", "DRILL")
	for _, one := range s.Schedules {
		next := stamp(one.NextScheduleTime)
		if one.Suspended {
			next = "suspended"
		}
		page.Row(one.Name, one.Schedule, next, s.ago(one.LastSuccessfulTime), s.drill(one))
	}
}

func (s *Status) drill(one Schedule) string {
	proven := meta.FindStatusCondition(one.Conditions, schedule.ConditionProven)
	switch {
	case !one.HasDrill:
		return ""
	case one.LastProof == nil:
		return "none has passed"
	case proven != nil && proven.Status != metav1.ConditionTrue:
		return proven.Reason + ", last passed " + s.ago(&one.LastProof.Time)
	}
	return "passed " + s.ago(&one.LastProof.Time)
}

// trouble has a line for each false condition of the Cluster and its schedules, and for each Backup that is unfinished
// or is the newest and has failed.
func (s *Status) trouble() []string {
	lines := falseConditions("", s.Conditions)
	for i, one := range s.Backups {
		isOver := one.Phase == v1alpha1.BackupCompleted || one.Phase == v1alpha1.BackupPruned ||
			(one.Phase == v1alpha1.BackupFailed && i > 0)
		if !isOver {
			lines = append(lines, falseConditions("Backup "+one.Name+": ", one.Conditions)...)
		}
	}
	for _, one := range s.Schedules {
		lines = append(lines, falseConditions("Schedule "+one.Name+": ", one.Conditions)...)
	}
	return lines
}

// falseConditions starts with Ready, which repeats the worst of the others, and says no cause twice.
func falseConditions(prefix string, conditions []metav1.Condition) (lines []string) {
	said := map[string]bool{}
	for _, condition := range conditions {
		if cause := terminal.Cause(condition); condition.Status == metav1.ConditionFalse && !said[cause] {
			said[cause] = true
			lines = append(lines, prefix+cause)
		}
	}
	return lines
}

func addList(page *terminal.Page, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	page.Line("\n%s:", title)
	for _, line := range lines {
		page.Line("  %s", line)
	}
}

// age is "" for the zero time. A clock that is ahead of ours gives 0s.
func (s *Status) age(since time.Time) string {
	if since.IsZero() {
		return ""
	}
	return duration.HumanDuration(max(s.Time.Sub(since), 0))
}

func (s *Status) ago(moment *metav1.Time) string {
	if moment == nil {
		return ""
	}
	return s.age(moment.Time) + " ago"
}

// stamp has the form that a restore's --time takes.
func stamp(moment *metav1.Time) string {
	if moment == nil {
		return ""
	}
	return moment.UTC().Format(time.RFC3339)
}
