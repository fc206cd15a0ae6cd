package record

import (
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
)

// Major is the image's major version of PostgreSQL, or 0 if that is unknown.
func (i Image) Major() int {
	spec := v1alpha1.ClusterSpec{ImageName: i.Name, PostgresMajorVersion: i.MajorVersion}
	return spec.MajorVersion()
}

// ImageOf takes a spec whose catalog has been resolved.
func ImageOf(spec *v1alpha1.ClusterSpec) Image {
	return Image{Name: spec.ImageName, MajorVersion: spec.PostgresMajorVersion}
}

// Edition is what sets a generation apart from those on the other side of a major upgrade.
type Edition struct {
	// Image is one that can run its data. The spec's counts instead, as long as it has the same major version.
	Image Image `json:"image,omitzero"`
	// Archive is the serverName under which it archives. It counts as long as the spec's has the same base.
	Archive string `json:"archive,omitempty"`
}

// Stop is the shutdown of the primary whose copy is upgraded.
type Stop struct {
	Primary string `json:"primary"`
	// Deadline is when the attempt is given up.
	Deadline time.Time `json:"deadline"`
}

// Upgrade is a major upgrade that was carried out.
type Upgrade struct {
	At time.Time `json:"at"`
	// Before is the generation that it has set aside, and Former that one's edition.
	Before int     `json:"before"`
	Former Edition `json:"former"`
	// Primary is the last one of that generation. Its volumes are kept.
	Primary string `json:"primary"`
	// UndoneAt is zero unless the former version serves again.
	UndoneAt time.Time `json:"undoneAt,omitzero"`
}

// IsInForce is false of the zero value, and once the upgrade has been undone.
func (u Upgrade) IsInForce() bool { return !u.At.IsZero() && u.UndoneAt.IsZero() }

// FailedUpgrade is about the attempts at one request.
type FailedUpgrade struct {
	// Request is as in [Staging].
	Request  string `json:"request"`
	Attempts int    `json:"attempts"`
	// At and Cause are those of the last failure. IsRefusal is set if another attempt would meet the same.
	At        time.Time `json:"at"`
	Cause     string    `json:"cause"`
	IsRefusal bool      `json:"isRefusal,omitempty"`
}

// IsUpgrade is false of nil, of a restore, and of an undo.
func (s *Staging) IsUpgrade() bool { return s.ChangesVersion() && s.Request != "" }

// ChangesVersion is true of an upgrade, and of the undoing of one. The receiver may be nil.
func (s *Staging) ChangesVersion() bool { return s != nil && s.Edition.Image.Name != "" }
