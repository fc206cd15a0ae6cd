package schedule

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	// timeInName is in UTC, so that the names sort by time.
	timeInName = "20060102150405"
	// maxPrefix leaves room for a dash and the time in the 56 characters of a Backup's name.
	maxPrefix = 56 - 1 - len(timeInName)
)

// prefix starts the names of all children. It is the schedule's name, or a shorter one that is as distinct.
func prefix(schedule *v1alpha1.ScheduledBackup) string {
	name := schedule.Name
	if len(name) <= maxPrefix {
		return name
	}
	hash := fmt.Sprintf("-%.4x", sha256.Sum256([]byte(name)))
	return strings.TrimRight(name[:maxPrefix-len(hash)], ".-") + hash
}

func memoryName(schedule *v1alpha1.ScheduledBackup) string { return prefix(schedule) + "-schedule" }

// backupName is that of the run which was due at that time.
func backupName(schedule *v1alpha1.ScheduledBackup, due time.Time) string {
	return prefix(schedule) + "-" + due.UTC().Format(timeInName)
}

// dueTimeOf reverses [backupName]. It is zero for any other name.
func dueTimeOf(schedule *v1alpha1.ScheduledBackup, backup string) time.Time {
	text, isOwn := strings.CutPrefix(backup, prefix(schedule)+"-")
	due, err := time.Parse(timeInName, text)
	if !isOwn || err != nil {
		return time.Time{}
	}
	return due
}

// drillName is that of the Job of the drill which began at that time.
func drillName(schedule *v1alpha1.ScheduledBackup, began time.Time) string {
	return prefix(schedule) + "-drill-" + began.UTC().Format(timeInName)
}

// parentLabel is on every child, and on the Pods of drills.
func parentLabel(schedule *v1alpha1.ScheduledBackup) map[string]string {
	return map[string]string{Type.ParentLabel(): mc.LabelValue(schedule.Name)}
}
