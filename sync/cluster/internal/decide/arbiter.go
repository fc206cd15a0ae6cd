package decide

import (
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// disruption interrupts an instance that the Cluster needs.
//
// Giving up an instance is no disruption: it happens only to a replica that has no data yet, or while
// spec.instances others serve.
type disruption struct {
	kind     disruptionKind
	instance *observe.Instance
	// successor takes over in a switchover.
	successor *observe.Instance
	// stop is zero but for [stopPostgres].
	stop contract.Stop
}

// disruptionKind is also a priority: a later kind displaces an earlier one.
type disruptionKind int

const (
	noDisruption disruptionKind = iota
	// restartPostgres restarts the server in its Pod, for a setting that cannot be reloaded.
	restartPostgres
	// replacePod deletes an outdated Pod.
	replacePod
	// automaticSwitchover moves the role off a primary that is to be restarted or given up.
	automaticSwitchover
	// requestedSwitchover moves the role to the instance that the user has named.
	requestedSwitchover
	// stopPostgres keeps the server shut down for a Backup's cold snapshots.
	stopPostgres
)

// arbiter grants at most one disruption in a sync. Operations ask it, and never disrupt anything themselves:
// runPod and writeConfig come after them all, and carry out the one that was granted.
type arbiter struct {
	granted disruption
}

// request grants a disruption, unless one of the same or a higher priority has been granted. It displaces one of
// a lower priority, so a grant is final only after the last request of a sync.
func (a *arbiter) request(wanted disruption) {
	if wanted.kind > a.granted.kind {
		a.granted = wanted
	}
}

// isBusy reports whether any disruption has been granted.
func (a *arbiter) isBusy() bool { return a.granted.kind != noDisruption }

// replacesPodOf reports whether the instance's Pod is to be deleted.
func (a *arbiter) replacesPodOf(one *observe.Instance) bool {
	return a.granted.kind == replacePod && a.granted.instance == one
}

// restart names the instance whose manager is to restart PostgreSQL, or is "".
func (a *arbiter) restart() string {
	if a.granted.kind != restartPostgres {
		return ""
	}
	return a.granted.instance.Name
}

// switchover is the one that the managers are to carry out, or is zero.
func (a *arbiter) switchover() contract.Switchover {
	if a.granted.successor == nil {
		return contract.Switchover{}
	}
	return contract.Switchover{
		From:        a.granted.instance.Name,
		To:          a.granted.successor.Name,
		CopiedSlots: a.granted.successor.Report.LogicalSlots.Copies,
	}
}
