package contract

import (
	"encoding/json"

	"github.com/statehook/statehook/api"
)

// Annotations of an instance's Pod.
const (
	// InputAnnotation is written by the hooks, and holds the [Input.Hash] that the Pod should have. Any change
	// of a Pod makes the kubelet refresh its volumes at once, which otherwise takes up to a minute.
	InputAnnotation = api.KeyPrefix + "input"
	// ReportAnnotation is written by the manager, and holds a [Report], as JSON.
	ReportAnnotation = api.KeyPrefix + "report"
)

// ProgressAnnotation on a Job holds its manager's words on how far it is. They are for people alone.
const ProgressAnnotation = api.KeyPrefix + "progress"

// Report is what a manager says about its instance. It stays the same while nothing happens.
type Report struct {
	// Protocol is always [Protocol], for the hooks of release 0.1.0.
	Protocol int `json:"protocol,omitempty"`
	// Capabilities tell the hooks what the manager can do. Read them with [Report.Can].
	Capabilities []Capability `json:"capabilities,omitempty"`
	// Applied is the [Input.Hash] that it last acted on.
	Applied string `json:"applied,omitempty"`
	// Spec is the [SpecHash] of that input. Unlike Applied, it stays the same when only the plan changes.
	Spec string `json:"spec,omitempty"`
	// Problem says what it could not do.
	Problem string `json:"problem,omitempty"`
	// System is the system identifier, which all copies of one database share.
	System string `json:"system,omitempty"`
	// Streaming is set while a replica follows the primary.
	Streaming bool `json:"streaming,omitempty"`
	// NeedsRestart is set while a setting waits for [Plan.Restart].
	NeedsRestart bool `json:"needsRestart,omitempty"`
	// LowersLimit is set with NeedsRestart if the setting lowers a limit such as max_connections. A replica
	// cannot do that before its primary has.
	LowersLimit bool `json:"lowersLimit,omitempty"`
	// Refused is set while it runs with earlier settings, because the spec's do not work.
	Refused bool `json:"refused,omitempty"`
	// Diverged is set for data that cannot follow the primary any more.
	Diverged bool `json:"diverged,omitempty"`
	// Retired is set for good once the instance is not the primary, and can never become it.
	Retired bool `json:"retired,omitempty"`
	// Stopped is set while PostgreSQL is shut down because of [Plan.Stopped].
	Stopped *StopReport `json:"stopped,omitempty"`
	// Fenced is set while PostgreSQL is shut down because of [Plan.Fenced].
	Fenced bool `json:"fenced,omitempty"`
	// Timeline is the one that a primary writes on. The managers of release 0.1.0 do not say.
	Timeline uint64 `json:"timeline,omitempty"`
	// Roster is the primary's list of the replicas that have caught up, and may succeed it.
	Roster []string `json:"roster,omitempty"`
	// TooSmall says which size of the spec would not hold the data. It is set only with spec.storage.replace.
	TooSmall string `json:"tooSmall,omitempty"`
	// Archive is nil for a Cluster without one, and from a manager without [ArchiveCheck].
	Archive *ArchiveReport `json:"archive,omitempty"`
	// SpaceWarning names a volume that is nearly full, and what fills it. It needs [DiskSpaceControl].
	SpaceWarning string `json:"spaceWarning,omitempty"`
	// Growth is zero while no volume needs to grow. It needs [VolumeGrowth].
	Growth GrowthReport `json:"growth,omitzero"`
	// LogicalSlots is zero for an instance without any. It needs [LogicalSlotFailover].
	LogicalSlots LogicalSlotReport `json:"logicalSlots,omitzero"`
	// UndoneParameters are those whose ALTER SYSTEM the manager has undone lately. It needs [ServerSettings].
	UndoneParameters []string `json:"undoneParameters,omitempty"`
	// SlotCopyFailure says why a replica has no copy of a user's physical slot. It needs [ServerSettings].
	SlotCopyFailure string `json:"slotCopyFailure,omitempty"`
	// RoleProblems say, by the role's name, what a primary could not do of [RequestedRolesFile].
	RoleProblems map[string]string `json:"roleProblems,omitempty"`
	// Logical is about Publications and Subscriptions. It needs [LogicalReplication].
	Logical LogicalReport `json:"logical,omitzero"`
	// Site is zero for an instance that has never been in a replica cluster. It needs [ReplicaCluster].
	Site SiteReport `json:"site,omitzero"`
	// Upgrade answers [Plan.Upgrade]. It needs [MajorUpgrade].
	Upgrade UpgradeReport `json:"upgrade,omitzero"`
	// Ballot is for the other managers, during an election.
	Ballot json.RawMessage `json:"ballot,omitempty"`
}

// ReadReport takes a Pod's annotations. It returns an empty report for a Pod that has none.
func ReadReport(annotations map[string]string) Report {
	var report Report
	_ = json.Unmarshal([]byte(annotations[ReportAnnotation]), &report)
	return report
}

// String returns the value for [ReportAnnotation].
func (r Report) String() string {
	encoded, _ := json.Marshal(r)
	return string(encoded)
}

// DiskFull starts the [Report.Problem] of an instance that has run out of space.
const DiskFull = "a volume is full"
