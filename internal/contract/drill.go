package contract

import (
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
)

// EnvDrill is a [DrillPlan], as JSON. The drill's Job also has [EnvRecovery].
const EnvDrill = "STATEHOOK_DRILL"

// DrillPlan is what a drill's Job is to check.
type DrillPlan struct {
	// FromSnapshots is set if the volumes were made from snapshots. Label and TablespaceMap are then the backup's.
	FromSnapshots bool   `json:"fromSnapshots,omitempty"`
	Label         []byte `json:"label,omitempty"`
	TablespaceMap []byte `json:"tablespaceMap,omitempty"`

	Amcheck        bool                  `json:"amcheck,omitempty"`
	Checks         []v1alpha1.DrillCheck `json:"checks,omitempty"`
	TimeoutSeconds int64                 `json:"timeoutSeconds"`
}

// DrillResult is the termination message of a drill that passed, as JSON.
type DrillResult struct {
	// RestoreSeconds is at least 1.
	RestoreSeconds int64 `json:"restoreSeconds"`
	// CheckedWith is [v1alpha1.Proof.CheckedWith].
	CheckedWith string `json:"checkedWith,omitempty"`
}

// DrillReason says why a drill has failed. It becomes the reason of a condition.
type DrillReason string

// These are verdicts on the backup.
const (
	DrillRestoreFailed DrillReason = "RestoreFailed"
	DrillDataCorrupt   DrillReason = "DataCorrupt"
	DrillCheckFailed   DrillReason = "CheckFailed"
)

// These say nothing about the backup.
const (
	DrillStoreUnavailable   DrillReason = "StoreUnavailable"
	DrillVolumeFull         DrillReason = "DrillVolumeFull"
	DrillTimedOut           DrillReason = "DrillTimedOut"
	DrillAmcheckUnavailable DrillReason = "AmcheckUnavailable"
	DrillInterrupted        DrillReason = "DrillInterrupted"
	// DrillCannotStart is found by the hooks, and never by the Job.
	DrillCannotStart DrillReason = "DrillCannotStart"
)

// IsVerdict reports whether the reason blames the backup.
func (r DrillReason) IsVerdict() bool {
	return r == DrillRestoreFailed || r == DrillDataCorrupt || r == DrillCheckFailed
}

// MayPass reports whether the trouble may go away by itself.
func (r DrillReason) MayPass() bool {
	return r == DrillStoreUnavailable || r == DrillInterrupted || r == DrillCannotStart
}

// IsKnown reports whether the reason is one of those above.
func (r DrillReason) IsKnown() bool {
	return r.IsVerdict() || r.MayPass() || r == DrillVolumeFull || r == DrillTimedOut || r == DrillAmcheckUnavailable
}

// DrillError is the failure of a drill. Its text is the Job's termination message.
type DrillError struct {
	Reason DrillReason
	Cause  string
}

func (e *DrillError) Error() string { return string(e.Reason) + ": " + e.Cause }

// ReadDrillError takes any other message, as that of a Pod that was evicted, for an interruption.
func ReadDrillError(message string) DrillError {
	prefix, cause, _ := strings.Cut(message, ": ")
	if reason := DrillReason(prefix); reason.IsKnown() {
		return DrillError{Reason: reason, Cause: cause}
	}
	return DrillError{Reason: DrillInterrupted, Cause: message}
}
