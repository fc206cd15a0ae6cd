package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// Restore asks for a restore in place.
type Restore struct {
	// Backup names a completed Backup of this Cluster. Without a recoveryTarget, the data is restored as it was at the
	// end of that Backup.
	// +optional
	Backup *api.LocalRef `json:"backup,omitempty"`
	// RecoveryTarget is the point that the data is taken back to. An empty one, {}, asks for all that the archive has.
	// +optional
	RecoveryTarget *RecoveryTarget `json:"recoveryTarget,omitempty"`
	// ID is any text. Change it to carry out the same request once more.
	// +optional
	ID string `json:"id,omitempty"`
	// Undo goes back to the volumes that this restore has set aside, and sets the restored ones aside in turn. It also
	// calls off a restore that has not finished.
	// +optional
	Undo bool `json:"undo,omitempty"`
}

// validateOwnArchive checks the two fields that recover from the Cluster's own archive.
func (s *ClusterSpec) validateOwnArchive(path *field.Path) field.ErrorList {
	errs := s.validateRestore(path.Child("restore"))
	if !s.Bootstrap.FromOwnArchive {
		return errs
	}
	path = path.Child("bootstrap", "fromOwnArchive")
	recovery := s.Bootstrap.Recovery
	// Such objects go with their namespace, and the Cluster would wait for them although it has an archive.
	needsObjects := recovery != nil && (recovery.Backup != nil || recovery.VolumeSnapshots != nil)
	return slices.Concat(errs,
		valid.If(s.HasArchive(), path, true, "needs an archive, as in spec.backup.barmanObjectStore"),
		valid.If(!needsObjects, path, true, "excludes recovery.backup and recovery.volumeSnapshots"))
}

func (s *ClusterSpec) validateRestore(path *field.Path) field.ErrorList {
	r := s.Restore
	if r == nil {
		return nil
	}
	asRecovery := Recovery{Backup: r.Backup, RecoveryTarget: r.RecoveryTarget}
	return slices.Concat(
		valid.If(s.HasArchive(), path, valid.Omitted, "needs an archive, as in spec.backup.barmanObjectStore"),
		valid.If(r.Backup != nil || r.RecoveryTarget != nil, path, valid.Omitted, "needs backup or recoveryTarget"),
		valid.Ref(path.Child("backup"), r.Backup),
		asRecovery.validateTarget(path.Child("recoveryTarget")))
}
