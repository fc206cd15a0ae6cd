package backup

import (
	"encoding/base64"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
)

// buildSnapshot returns one of a plan's snapshots, for the attempt of that Pod.
func buildSnapshot(
	backup *v1alpha1.Backup, plan *contract.BackupPlan, planned contract.PlannedSnapshot, pod types.UID,
) *foreign.VolumeSnapshot {
	options := &plan.SnapshotOptions
	snapshot := &foreign.VolumeSnapshot{}
	snapshot.Name = planned.Name
	snapshot.Labels = labels.Merge(options.Labels, labels.Set{
		contract.SnapshotOfLabel: backup.Spec.Cluster.Name,
		contract.VolumeRoleLabel: planned.Role,
	})
	if planned.Tablespace != "" {
		snapshot.Labels[contract.TablespaceLabel] = mc.LabelValue(planned.Tablespace)
	}
	snapshot.Annotations = labels.Merge(options.Annotations, labels.Set{
		contract.SnapshotAttemptAnnotation: string(pod),
		contract.SnapshotSystemAnnotation:  plan.System,
	})
	if fate := plannedFate(backup, options); fate != "" {
		snapshot.Annotations[deletedWithAnnotation] = fate
	}
	snapshot.Spec.Source.Claim = planned.Claim
	snapshot.Spec.Class = planned.Class
	return snapshot
}

// markFinished annotates a snapshot with all that a recovery needs, which then works without the Backup.
func markFinished(snapshot *foreign.VolumeSnapshot, record *record) {
	annotations := map[string]string{
		contract.SnapshotRecordAnnotation:   toJSON(record),
		contract.SnapshotArchiveAnnotation:  record.Plan.Store.Address(),
		contract.SnapshotFinishedAnnotation: record.Result.StoppedAt.UTC().Format(time.RFC3339),
		contract.BackupLabelAnnotation:      base64.StdEncoding.EncodeToString(record.Result.Label),
		contract.TablespaceMapAnnotation:    base64.StdEncoding.EncodeToString(record.Result.TablespaceMap),
	}
	if end := record.Result.EndLSN; end != 0 {
		annotations[contract.SnapshotEndAnnotation] = strconv.FormatUint(end, 10)
	}
	for key, value := range annotations {
		if value != "" {
			metav1.SetMetaDataAnnotation(&snapshot.ObjectMeta, key, value)
		}
	}
}
