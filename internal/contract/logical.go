package contract

import "github.com/statehook/statehook/api/v1alpha1"

// LogicalFile is a [LogicalInput], as JSON. It is absent for a Cluster that has never had a Publication or a
// Subscription. It needs [LogicalReplication].
const LogicalFile = "logical.json"

// LogicalInput is what the Cluster's Publications and Subscriptions ask for.
type LogicalInput struct {
	Requests []LogicalRequest `json:"requests,omitempty"`
	// Publishers names the external clusters whose Secrets the managers get. One stays listed for as long as the spec
	// has it, because a subscription that was retained still needs them.
	Publishers []string `json:"publishers,omitempty"`
}

// LogicalOrder is what one parent asks for. It has either a publication or a subscription.
type LogicalOrder struct {
	Publication  *v1alpha1.PublicationSpec  `json:"publication,omitempty"`
	Subscription *v1alpha1.SubscriptionSpec `json:"subscription,omitempty"`
	// Adopt takes over an object that lacks the parent's mark.
	Adopt bool `json:"adopt,omitempty"`
	// Drop asks for the object to be dropped, if it has the parent's mark.
	Drop bool `json:"drop,omitempty"`
}

// Object says where the publication or the subscription is.
func (o LogicalOrder) Object() v1alpha1.LogicalObject {
	switch {
	case o.Publication != nil:
		return o.Publication.LogicalObject
	case o.Subscription != nil:
		return o.Subscription.LogicalObject
	}
	return v1alpha1.LogicalObject{}
}

// LogicalRequest is a [LogicalOrder] that the Cluster has accepted.
type LogicalRequest struct {
	LogicalOrder
	// Version changes with the order. It is the key of its [LogicalOutcome].
	Version string       `json:"version"`
	Owner   LogicalOwner `json:"owner"`
}

// LogicalOwner is a parent, as an ownership mark names it.
type LogicalOwner struct {
	Installation string `json:"installation"`
	Namespace    string `json:"namespace"`
	Name         string `json:"name"`
	UID          string `json:"uid"`
}

// IsNamesake reports whether both are one parent, or the one has been made again as the other.
func (o LogicalOwner) IsNamesake(other LogicalOwner) bool {
	other.UID = o.UID
	return o == other
}

// LogicalReport says what has become of the Publications and Subscriptions. Only a primary that serves fills it in.
type LogicalReport struct {
	// Outcomes has the [LogicalRequest.Version] as its key. It lacks a request until that has been worked on.
	Outcomes map[string]LogicalOutcome `json:"outcomes,omitempty"`
}

// LogicalOutcome is what has become of a [LogicalRequest].
type LogicalOutcome struct {
	Reason string `json:"reason"`
	// Message has whole sentences, and no figure that moves.
	Message string `json:"message,omitempty"`
	// Applied is set if PostgreSQL has the object as declared, whether or not it replicates.
	Applied bool `json:"applied,omitempty"`
}

// The reasons of a [LogicalOutcome] that has done what was asked.
const (
	LogicalApplied        = "Applied"
	LogicalReplicating    = "Replicating"
	LogicalDropped        = "Dropped"
	LogicalNothingDropped = "NothingDropped"
)

// The reasons of one that is on its way.
const (
	LogicalStarting = "Starting"
	LogicalCopying  = "Copying"
)

// The reasons of one whose trouble may pass.
const (
	LogicalRefused              = "RefusedByPostgreSQL"
	LogicalDatabaseMissing      = "DatabaseMissing"
	LogicalTableMissing         = "TableMissing"
	LogicalExternalMissing      = "ExternalClusterMissing"
	LogicalPublisherUnavailable = "PublisherUnavailable"
	LogicalPublicationMissing   = "PublicationMissing"
	LogicalWALLevelTooLow       = "WALLevelTooLow"
	LogicalSlotNotCreated       = "SlotNotCreated"
	LogicalSlotInUse            = "SlotInUse"
	LogicalCopyFailing          = "CopyFailing"
	LogicalApplyFailing         = "ApplyFailing"
	LogicalNotAdvancing         = "NotAdvancing"
)

// The reasons of one that needs a person.
const (
	LogicalNotOurs       = "NotOurs"
	LogicalUnknownMark   = "UnknownMark"
	LogicalCannotApply   = "CannotApply"
	LogicalSlotTaken     = "SlotTaken"
	LogicalSlotMissing   = "SlotMissing"
	LogicalTableNotEmpty = "TableNotEmpty"
	LogicalDisabled      = "Disabled"
	LogicalDetached      = "Detached"
)
