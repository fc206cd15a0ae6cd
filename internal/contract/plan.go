package contract

import (
	"slices"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
)

// Plan is what the hooks tell the managers beyond the spec. It names instances by their Pod's name.
type Plan struct {
	// Generation describes the instances that the rest of the plan is about.
	Generation Generation `json:"generation,omitzero"`
	// Staged is the plan of the generation that is to take their place, or nil.
	Staged *Plan `json:"staged,omitempty"`
	// Members are the instances that have their data, and Joining those that are getting it.
	Members []string `json:"members,omitempty"`
	Joining []string `json:"joining,omitempty"`
	// PendingTablespaces are not yet mounted everywhere. A replica that lacks one would fail on its creation.
	PendingTablespaces []string `json:"pendingTablespaces,omitempty"`
	// Restart is the instance whose turn it is to restart PostgreSQL, if its settings need that.
	Restart string `json:"restart,omitempty"`
	// Stay is a primary whose Pod is about to be replaced, and that is to keep its role.
	Stay string `json:"stay,omitempty"`
	// Switchover asks for another primary. The managers decide when that is safe.
	Switchover Switchover `json:"switchover,omitzero"`
	// Retiring are being given up. Each answers with [Report.Retired].
	Retiring []string `json:"retiring,omitempty"`
	// Stopped is the instance that is to keep PostgreSQL shut down for now, and to keep its role.
	Stopped Stop `json:"stopped,omitzero"`
	// Fenced are the instances that the user wants PostgreSQL stopped on. A primary among them keeps its role.
	Fenced []string `json:"fenced,omitempty"`
	// Hibernation is how far one has come. While it is on, no replica takes over.
	Hibernation Hibernation `json:"hibernation,omitzero"`
	// Site is zero for a Cluster that has never followed another.
	Site SitePlan `json:"site,omitzero"`
	// Upgrade is zero but during the cut-over of a major upgrade.
	Upgrade UpgradePlan `json:"upgrade,omitzero"`
	// Poolers is zero for a Cluster without any.
	Poolers PoolerPlan `json:"poolers,omitzero"`
	// DefaultTiming overrules spec.primaryLease, because some manager knows only the default timing.
	DefaultTiming bool `json:"defaultTiming,omitempty"`
	// Zones holds the zone of each instance for which that is known, if the spec has a constraint on zones.
	Zones map[string]string `json:"zones,omitempty"`
}

// Fences reports whether [Plan.Fenced] or [Plan.Upgrade] covers an instance.
func (p Plan) Fences(instance string) bool {
	if p.Upgrade.IsOn() && p.Upgrade.Primary == instance {
		return true
	}
	return slices.Contains(p.Fenced, instance) || slices.Contains(p.Fenced, v1alpha1.AllInstances)
}

// Hibernation lasts from the request until the primary serves again. It is zero at other times.
type Hibernation struct {
	// Since is when it began, or began to end.
	Since    time.Time `json:"since"`
	IsEnding bool      `json:"isEnding,omitempty"`
}

// IsOn reports whether the Pods are to be gone.
func (h Hibernation) IsOn() bool { return !h.Since.IsZero() && !h.IsEnding }

// AreApart reports whether two of [Plan.Zones] are known to differ.
func AreApart(zone, other string) bool { return zone != "" && other != "" && zone != other }

// Switchover names the present primary as well as its successor, so that a stale plan means nothing to a later
// primary.
type Switchover struct {
	From string `json:"from"`
	To   string `json:"to"`
	// CopiedSlots are the successor's [LogicalSlotReport.Copies]. The primary waits for the rest, for a limited time.
	CopiedSlots []string `json:"copiedSlots,omitempty"`
}

// Equal reports whether two switchovers are the same.
func (s Switchover) Equal(other Switchover) bool {
	return s.From == other.From && s.To == other.To && slices.Equal(s.CopiedSlots, other.CopiedSlots)
}
