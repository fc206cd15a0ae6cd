package contract

import (
	"encoding/json"
	"time"

	"github.com/statehook/statehook/api"
)

// A major upgrade makes a new generation, and never touches the volumes of the one that serves:
//
//  1. The Job of the staged generation's first instance copies the primary, follows it, and tries pg_upgrade.
//     It then sets [UpgradeJobReport.Checked].
//  2. The hooks set [Plan.Upgrade]. The primary shuts down, keeps its role, and reports its [FinalCheckpoint].
//  3. The Job reads that from the primary's Pod, makes sure that its copy ends there, and upgrades the copy.
//  4. The instance starts, still staged. Once it is a primary, its generation serves.
//
// If anything fails before that, the hooks discard the generation and take [Plan.Upgrade] back. The Job has one
// attempt: another one has another generation.

const (
	// EnvUpgrade is an [Upgrade], as JSON.
	EnvUpgrade = "STATEHOOK_UPGRADE"
	// OldPostgresMount is where the init container of the Job leaves the old image's PostgreSQL.
	OldPostgresMount = "/old-postgres"
	// StagedSpecFile takes the place of [SpecFile] for a staged generation of another major version.
	StagedSpecFile = "staged-spec.json"
	// UpgradeAnnotation on the Job holds an [UpgradeJobReport], as JSON.
	UpgradeAnnotation = api.KeyPrefix + "upgrade-report"
	// ArchiveAnnotation on a Job holds the serverName under which the data that it makes is to be archived. A Job sets
	// it only if that is not the spec's.
	ArchiveAnnotation = api.KeyPrefix + "archive"
)

// SpecFileFor names the file with a generation's spec, among those of the ConfigMap.
func SpecFileFor[Content string | []byte](generation Generation, files map[string]Content) string {
	if generation.IsStaged && len(files[StagedSpecFile]) > 0 {
		return StagedSpecFile
	}
	return SpecFile
}

// Upgrade is the work of the Job.
type Upgrade struct {
	// From and To are major versions of PostgreSQL.
	From int `json:"from"`
	To   int `json:"to"`
	// Primary is the host name of the primary that serves.
	Primary string `json:"primary"`
}

// UpgradeJobReport says how far the Job is.
type UpgradeJobReport struct {
	// Checked is set once the checks have passed and the copy has caught up, so that the primary may be shut down.
	Checked bool `json:"checked,omitempty"`
	// RehearsalSeconds is how long pg_upgrade took on the schema. The limit of the cut-over follows from it.
	RehearsalSeconds int `json:"rehearsalSeconds,omitempty"`
	// RebuildBytes is what the rebuilding of indexes will read and write. The rehearsal cannot time that.
	RebuildBytes int64 `json:"rebuildBytes,omitempty"`
	// Upgraded is where the copy ended when pg_upgrade began on it. It is set before the Job succeeds.
	Upgraded FinalCheckpoint `json:"upgraded,omitzero"`
}

// ReadUpgradeJobReport takes a Job's annotations. It returns an empty report for a Job that has none.
func ReadUpgradeJobReport(annotations map[string]string) UpgradeJobReport {
	var report UpgradeJobReport
	_ = json.Unmarshal([]byte(annotations[UpgradeAnnotation]), &report)
	return report
}

// String returns the value for [UpgradeAnnotation].
func (r UpgradeJobReport) String() string {
	encoded, _ := json.Marshal(r)
	return string(encoded)
}

// ExpectedTime is how long the Job should take during the downtime, within the limits of reason.
func (r UpgradeJobReport) ExpectedTime() time.Duration {
	const day, rebuiltPerSecond = 24 * 60 * 60, 25 << 20
	bounded := func(seconds int64) time.Duration { return time.Duration(min(max(seconds, 0), day)) * time.Second }
	return bounded(int64(r.RehearsalSeconds)) + bounded(r.RebuildBytes/rebuiltPerSecond)
}

// UpgradePlan orders the cut-over. While it is set, no instance of the serving generation accepts writes.
type UpgradePlan struct {
	// Generation is the staged one.
	Generation int `json:"generation"`
	// Primary is the instance that is to shut down, and to keep its role.
	Primary string `json:"primary"`
	// Token tells this order from an earlier one with the same values, whose answers may still be seen.
	Token string `json:"token,omitempty"`
}

// IsOn reports whether there is an order.
func (p UpgradePlan) IsOn() bool { return p.Primary != "" }

// UpgradeReport is an instance's answer to an [UpgradePlan].
type UpgradeReport struct {
	// Obeys is the order. The instance accepts no writes, and will not for as long as that stands.
	Obeys UpgradePlan `json:"obeys"`
	// WasPrimary is set if its data is a primary's.
	WasPrimary bool `json:"wasPrimary,omitempty"`
	// Final is set by the holder of the Lease, once it has shut down in good order.
	Final FinalCheckpoint `json:"final,omitzero"`
	// Crashed is set in its place if the holder has stopped in any other way.
	Crashed bool `json:"crashed,omitempty"`
	// HasUnarchivedWAL is set with Final while some WAL has yet to reach the archive.
	HasUnarchivedWAL bool `json:"hasUnarchivedWAL,omitempty"`
}

// FinalCheckpoint is the last record in the WAL of a primary that has shut down.
type FinalCheckpoint struct {
	Timeline uint64 `json:"timeline"`
	// LSN is pg_controldata's "Latest checkpoint location".
	LSN uint64 `json:"lsn"`
}

// IsKnown is false of the zero value.
func (c FinalCheckpoint) IsKnown() bool { return c.LSN != 0 }
