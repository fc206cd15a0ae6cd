package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// Settings reports on those of the server, the roles and the Pods. A condition shows one report, so the warnings for
// SafeSettings are joined, and none hides another. The reason is that of the first.
func Settings(state *observe.State, lineup plan.Lineup, conditions condition.Reporter) {
	unsafe := &unsafeSettings{Reporter: conditions}
	serverSettings(state, lineup, unsafe)
	managedRoles(state, unsafe)
	ownerLogin(state, unsafe)
	podSettings(state, lineup, unsafe)
	if len(unsafe.warnings) > 0 {
		conditions.Warn(condition.SafeSettings, unsafe.reason, "%s", strings.Join(unsafe.warnings, " "))
	}
}

// unsafeSettings collects the warnings for SafeSettings, and passes all else on.
type unsafeSettings struct {
	condition.Reporter
	reason   string
	warnings []string
}

func (u *unsafeSettings) Warn(name, reason, format string, args ...any) {
	if name != condition.SafeSettings {
		u.Reporter.Warn(name, reason, format, args...)
		return
	}
	u.reason = cmp.Or(u.reason, reason)
	u.warnings = append(u.warnings, fmt.Sprintf(format, args...))
}
