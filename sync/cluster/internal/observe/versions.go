package observe

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// A generation's data has one major version for good, whatever the spec asks for. So each generation gets a spec of its
// own: the user's, with an image that can run its data, and with the name under which it archives. All that follows
// goes by that spec, and only the upgrade itself looks at the user's.

// VersionFault refuses a major version that neither the data has, nor an upgrade or its undoing is to bring.
func VersionFault(parent *v1alpha1.Cluster, objects *mc.Observed, memory Memory) field.ErrorList {
	restores := readRestores(objects, memory)
	present, wanted := imageSoFar(objects, memory).Major(), parent.Spec.MajorVersion()
	isUndo := restores.LastUpgrade.IsInForce() && wanted == restores.LastUpgrade.Former.Image.Major()
	if !hasData(objects, memory) || present == 0 || wanted == present || isUndo {
		return nil
	}
	path := parent.Spec.MajorVersionPath()
	switch {
	case wanted < present:
		return forbidden(path, "the data is of PostgreSQL %d, and cannot go back to %d", present, wanted)
	case !upgradesByImage(parent, objects):
		return forbidden(path, "the data is of PostgreSQL %d, and an earlier statehook has refused %d. "+
			"To upgrade it now, annotate the Cluster with %s=%[2]d", present, wanted, v1alpha1.UpgradeAnnotation)
	}
	return nil
}

func forbidden(path *field.Path, format string, args ...any) field.ErrorList {
	return field.ErrorList{field.Forbidden(path, fmt.Sprintf(format, args...))}
}

// upgradesByImage is false while the version in the spec may date from a release that refused it. Obeying it would
// upgrade a Cluster merely because statehook was upgraded. The PVCs stand in for a ConfigMap that is lost.
func upgradesByImage(parent *v1alpha1.Cluster, objects *mc.Observed) bool {
	if parent.Annotations[v1alpha1.UpgradeAnnotation] != "" {
		return true
	}
	if config := mc.ConfigMaps.Child(objects, names.ConfigMap(parent.Name)); config != nil {
		return config.Annotations[names.UpgradesAnnotation] != ""
	}
	return slices.ContainsFunc(mc.Claims.Children(objects), func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.Annotations[names.UpgradesAnnotation] != ""
	})
}

// servingParent has the spec of the generation that serves.
func servingParent(req Request, restores record.Restores) *v1alpha1.Cluster {
	if req.SpecInvalid {
		// The last valid spec is that already.
		return req.Parent
	}
	edition := record.Edition{Archive: restores.Serving.Edition.Archive}
	if hasData(req.Objects, req.Memory) {
		edition.Image = imageSoFar(req.Objects, req.Memory)
	}
	return withEdition(req.Parent, edition, req.Memory)
}

func withEdition(parent *v1alpha1.Cluster, edition record.Edition, memory Memory) *v1alpha1.Cluster {
	if major := edition.Image.Major(); major != 0 && major != parent.Spec.MajorVersion() {
		parent = withOtherVersion(parent, edition.Image, memory.LastValid(parent))
	}
	store := parent.Spec.Backup.BarmanObjectStore.Named(parent.Name)
	if store == nil || contract.ArchiveBase(edition.Archive) != contract.ArchiveBase(store.ServerName) {
		return parent
	}
	renamed := *parent
	renamed.Spec.Backup.BarmanObjectStore = new(*store)
	renamed.Spec.Backup.BarmanObjectStore.ServerName = edition.Archive
	return &renamed
}

// withOtherVersion also holds back the settings that may have been written for the spec's version. last may be nil.
func withOtherVersion(parent *v1alpha1.Cluster, image record.Image, last *v1alpha1.Cluster) *v1alpha1.Cluster {
	other := *parent
	other.Spec.ImageName = image.Name
	other.Spec.PostgresMajorVersion = image.MajorVersion
	if last != nil && last.Spec.MajorVersion() == image.Major() {
		other.Spec.PostgreSQL.Extensions = last.Spec.PostgreSQL.Extensions
		other.Spec.ReplicationSlots.HighAvailability.SynchronizeLogicalDecoding =
			last.Spec.ReplicationSlots.HighAvailability.SynchronizeLogicalDecoding
		heldBack := other
		heldBack.Spec.PostgreSQL.Parameters = last.Spec.PostgreSQL.Parameters
		heldBack.Spec.PostgreSQL.SharedPreloadLibraries = last.Spec.PostgreSQL.SharedPreloadLibraries
		// The rest of the spec may need its own parameters, as more instances need more WAL senders.
		if len(heldBack.ValidateRunnable()) == 0 {
			return &heldBack
		}
	}
	if len(other.ValidateRunnable()) > 0 {
		// This version is too old for them.
		other.Spec.PostgreSQL.Extensions = nil
		other.Spec.ReplicationSlots.HighAvailability.SynchronizeLogicalDecoding = nil
	}
	return &other
}

// withFoundArchive is for a Cluster whose first Job has found that its own archive has gone on under another name.
func withFoundArchive(restores record.Restores, objects *mc.Observed) record.Restores {
	if restores.HighestGeneration > 0 {
		return restores
	}
	for _, job := range mc.Jobs.Children(objects) {
		if found := ArchiveOfJob(job); found != "" && found != restores.Serving.Edition.Archive {
			restores.Version++
			restores.Serving.Edition.Archive = found
			break
		}
	}
	return restores
}

// ArchiveOfJob is the serverName that a Job has chosen or found, or "". Whoever may edit the Job can write anything.
func ArchiveOfJob(job *batchv1.Job) string {
	const maxLength = 1024
	if name := job.Annotations[contract.ArchiveAnnotation]; contract.ArchiveMajor(name) != 0 && len(name) <= maxLength {
		return name
	}
	return ""
}

// ArchiveName is the serverName under which the generation archives, or "".
func (c *Cluster) ArchiveName() string {
	if store := c.Spec.Backup.BarmanObjectStore.Named(c.Name); store != nil {
		return store.ServerName
	}
	return ""
}

// For returns the Cluster with the spec of an instance's generation.
func (c *Cluster) For(one *Instance) *Cluster {
	if c.otherVersion != nil && one.Generation() == c.Restores.Staged.Generation {
		return c.otherVersion
	}
	return c
}

// IsSpare reports whether an instance was a replica before the last upgrade. The last primary has all of its data.
func (s *State) IsSpare(one *Instance) bool {
	last := s.Restores.LastUpgrade
	return last.IsInForce() && one.Generation() == last.Before && one.Name != last.Primary && one.Phase != Detached
}

// RunningBackup names the Job of a Backup that has not ended, or is "".
func (s *State) RunningBackup() string {
	for _, job := range mc.Jobs.AllRelated(s.Objects, s.Namespace, BackupJobLabels(s.Name)) {
		if ended := ReadJob(job, s.Objects); !ended.Succeeded && !ended.Failed && job.DeletionTimestamp == nil {
			return job.Name
		}
	}
	return ""
}
