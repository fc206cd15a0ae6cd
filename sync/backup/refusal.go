package backup

import (
	"fmt"

	"github.com/statehook/statehook/api/v1alpha1"
)

// firstIncrementalVersion is the first major version of PostgreSQL that takes incremental backups.
const firstIncrementalVersion = 17

// refusal says why a Backup cannot be taken of a Cluster as that is now, and names the cure.
type refusal struct{ reason, message string }

func refuse(reason, format string, args ...any) *refusal {
	return &refusal{reason: reason, message: fmt.Sprintf(format, args...)}
}

// findRefusal returns nil if the Cluster has all that the Backup's spec needs.
func findRefusal(backup *v1alpha1.Backup, source *v1alpha1.Cluster) *refusal {
	if source.Spec.IsReplicaCluster() {
		return refuse("ReplicaCluster",
			"The Cluster %s is a replica cluster, so this Backup waits for its promotion. Back up its source instead.",
			source.Name)
	}
	if backup.Spec.Method == v1alpha1.MethodSnapshot {
		return findSnapshotRefusal(backup, source)
	}
	spec := &source.Spec
	switch {
	case !spec.HasArchive():
		return refuse("NoObjectStore",
			"The method %s needs an archive. Set spec.backup.barmanObjectStore or spec.plugins in the Cluster %s.",
			backup.Spec.Method, source.Name)
	case backup.Spec.Incremental && spec.MajorVersion() < firstIncrementalVersion:
		return refuse("IncrementalUnavailable",
			"spec.incremental needs PostgreSQL %d or later, and the Cluster %s runs %d. Remove spec.incremental.",
			firstIncrementalVersion, source.Name, spec.MajorVersion())
	case backup.Spec.Incremental && !spec.PostgreSQL.SummarizesWAL():
		return refuse("IncrementalUnavailable",
			`spec.incremental needs summarize_wal: "on" in spec.postgresql.parameters of the Cluster %s. `+
				"Set that, or remove spec.incremental.", source.Name)
	}
	return nil
}

func findSnapshotRefusal(backup *v1alpha1.Backup, source *v1alpha1.Cluster) *refusal {
	spec := &source.Spec
	hasSeveralVolumes := spec.WalStorage != nil || len(spec.Tablespaces) > 0
	isOwnedByCluster := spec.Backup.VolumeSnapshot.SnapshotOwnerReference == v1alpha1.SnapshotOwnerCluster
	isOnline := !isCold(backup, source)
	switch {
	case isOnline && backup.Spec.Target == v1alpha1.TargetPreferStandby:
		return refuse("TargetUnavailable",
			"Online snapshots are taken of the primary, so spec.target cannot be %s. "+
				"Remove it, or set spec.online to false.", backup.Spec.Target)
	case isOnline && hasSeveralVolumes && !spec.HasArchive():
		return refuse("NoWALArchive",
			"The Cluster %s has several volumes. Their snapshots are of different moments, and only archived WAL "+
				"makes them consistent. Set its spec.backup.barmanObjectStore.", source.Name)
	case isOwnedByCluster && backup.Name == source.Name:
		// Metacontroller tells the owners of an object apart by their names.
		return refuse("NamedLikeCluster",
			"With snapshotOwnerReference: cluster, a Backup cannot have its Cluster's name. Give it another.")
	}
	return nil
}
