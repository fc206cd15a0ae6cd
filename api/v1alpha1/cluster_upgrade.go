package v1alpha1

import "github.com/statehook/statehook/api"

// A higher major version in a Cluster's spec starts an upgrade. These annotations of the Cluster steer it, and the
// condition Upgraded says when one is needed.
const (
	// UpgradeAnnotation asks for the upgrade, with any text. A new text tries again after a refusal. It is also needed
	// for a version that an earlier statehook has refused.
	UpgradeAnnotation = api.KeyPrefix + "upgrade"
	// CutOverAnnotation lets the primary be shut down, if primaryUpdateStrategy is supervised. It holds the name of the
	// instance that is to take over.
	CutOverAnnotation = api.KeyPrefix + "cut-over"
	// DiscardWritesAnnotation undoes an upgrade, together with the former image. It holds the time of that upgrade, so
	// it never counts for a later one.
	DiscardWritesAnnotation = api.KeyPrefix + "discard-writes-since"
)

// UpgradeStatus is the part of a Cluster's status that is about major upgrades.
type UpgradeStatus struct {
	// ArchiveServerName is the folder of the store that the Cluster archives to. After a major upgrade, that is another
	// one than the spec names.
	// +optional
	ArchiveServerName string `json:"archiveServerName,omitempty"`
}
