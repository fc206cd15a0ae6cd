package schedule

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
)

// buildBackup returns the Backup of the last run. It has the second owner from the start.
func buildBackup(seen *observation, known runs) *v1alpha1.Backup {
	spec := &seen.schedule.Spec
	backup := &v1alpha1.Backup{
		ObjectMeta: metav1.ObjectMeta{Name: backupName(seen.schedule, known.Last), OwnerReferences: seen.secondOwners},
		Spec:       spec.BackupSpec(),
	}
	// The first is a full one, so that the length of every chain is known.
	backup.Spec.Incremental = spec.Incremental && known.Chain > 0 && known.Chain < *spec.FullEvery
	if failure := seen.memory.Drills.Failure; failure != nil && failure.Reason == contract.DrillRestoreFailed {
		// It would build on what cannot be restored.
		backup.Spec.Incremental = false
	}
	return backup
}
