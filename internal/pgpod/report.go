package pgpod

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/statehook/statehook/api"
)

// Annotations of an instance's Pod.
const (
	// InputAnnotation is the hooks'. It holds the [Input.Hash] that the Pod should have. Any change of a
	// Pod makes the kubelet refresh its volumes at once, which otherwise takes up to a minute.
	InputAnnotation = api.KeyPrefix + "input"
	// ReportAnnotation is the manager's. It holds a [Report], as JSON.
	ReportAnnotation = api.KeyPrefix + "report"
)

// ProgressAnnotation on a Job holds its manager's words on how far it is. They are for people alone.
const ProgressAnnotation = api.KeyPrefix + "progress"

// Input is the content of an instance's files in [InputMount], by name.
type Input map[string][]byte

// Hash changes with any file. The private keys in it keep readers from testing guesses of a password.
func (i Input) Hash() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%x", map[string][]byte(i))))
}

// SpecHash stands for the content of [SpecFile].
func SpecHash(spec string) string { return Input{SpecFile: []byte(spec)}.Hash() }

// Plan is what the hooks have decided beyond the spec.
type Plan struct {
	// Members are the instances that have their data, and Joining those that are getting it.
	Members []string `json:"members,omitempty"`
	Joining []string `json:"joining,omitempty"`
	// PendingTablespaces are not yet mounted everywhere. A replica that lacks one would fail on its creation.
	PendingTablespaces []string `json:"pendingTablespaces,omitempty"`
	// Restart is the instance whose turn it is to restart PostgreSQL, if its settings need that.
	Restart string `json:"restart,omitempty"`
	// Stay is a primary whose Pod is about to be replaced, and that is to keep its role.
	Stay string `json:"stay,omitempty"`
	// Switchover is a wish. The managers decide when it is safe.
	Switchover Switchover `json:"switchover,omitzero"`
	// Retiring are being given up. Each answers with [Report.Retired].
	Retiring []string `json:"retiring,omitempty"`
}

// Switchover names its origin too, so that a stale plan means nothing to a later primary.
type Switchover struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Protocol is the present [Report.Protocol]. Managers that report none know nothing of synchronous
// replication, switchovers, retirement or the roster.
const Protocol = 1

// Report is what a manager says about its instance. It stays the same while nothing happens.
type Report struct {
	// Protocol tells the hooks what the manager can do.
	Protocol int `json:"protocol,omitempty"`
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
	// LowersLimit is set with it if the setting is one that replicas cannot have before their primary.
	LowersLimit bool `json:"lowersLimit,omitempty"`
	// Refused is set while it runs with earlier settings, because the spec's do not work.
	Refused bool `json:"refused,omitempty"`
	// Diverged is set for data that cannot follow the primary any more.
	Diverged bool `json:"diverged,omitempty"`
	// Retired is set for good once the instance is not the primary, and can never become it.
	Retired bool `json:"retired,omitempty"`
	// Roster is the primary's list of the replicas that have caught up, and may succeed it.
	Roster []string `json:"roster,omitempty"`
	// TooSmall says which size of the spec would not hold the data. It is set only with spec.storage.replace.
	TooSmall string `json:"tooSmall,omitempty"`
	// Ballot is for the other managers, during an election.
	Ballot json.RawMessage `json:"ballot,omitempty"`
}

// ReadReport returns an empty report for a Pod that has none.
func ReadReport(annotations map[string]string) (report Report) {
	_ = json.Unmarshal([]byte(annotations[ReportAnnotation]), &report)
	return report
}

func (r Report) String() string {
	encoded, _ := json.Marshal(r)
	return string(encoded)
}

// The metadata of the VolumeSnapshots of a finished Backup. The files are in standard base64.
const (
	// SnapshotOfLabel holds the name of the Cluster.
	SnapshotOfLabel = api.KeyPrefix + "snapshot-of"
	// SnapshotSystemAnnotation holds [Report.System].
	SnapshotSystemAnnotation = api.KeyPrefix + "system"
	// SnapshotArchiveAnnotation holds the address of the archive that has the WAL since.
	SnapshotArchiveAnnotation = api.KeyPrefix + "archive"
	// SnapshotFinishedAnnotation holds the end of the backup, in RFC 3339. It is on every snapshot, and only once all are usable.
	SnapshotFinishedAnnotation = api.KeyPrefix + "backup-finished"
	BackupLabelAnnotation      = "cnpg.io/backupLabelFile"
	TablespaceMapAnnotation    = "cnpg.io/backupTablespaceMapFile"
)

// These labels say which volume a PVC, or a snapshot of one, holds.
const (
	VolumeRoleLabel = "cnpg.io/pvcRole"
	TablespaceLabel = "cnpg.io/tablespaceName"

	DataVolume       = "PG_DATA"
	WALVolume        = "PG_WAL"
	TablespaceVolume = "PG_TABLESPACE"
)

// DiskFull starts the [Report.Problem] of an instance that has run out of space.
const DiskFull = "a volume is full"
