package backup

import (
	"context"
	"encoding/json"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Type is the parent kind.
var Type = cluster.Backups

// Children are the kinds that a Backup owns.
var Children = []mc.Resource{
	mc.ConfigMaps.Resource,
	// Only a Job of release 0.1.0 has a ServiceAccount of its own.
	mc.ServiceAccounts.Resource,
	mc.Roles.Resource,
	mc.RoleBindings.Resource,
	mc.Jobs.Resource,
	foreign.Snapshots.Resource,
}

// Related are the other kinds that it reads. Clusters come only under the rules of an earlier statehook,
// which Metacontroller may have cached.
var Related = []mc.Resource{mc.Pods.Resource, cluster.Sources.Resource}

// The conditions of a Backup, beside the ones that every kind has.
const (
	ConditionCompleted        = "Completed"
	ConditionRetentionApplied = "RetentionApplied"
	// ConditionJobCreated is present while the API server has not taken the Job.
	ConditionJobCreated = "JobCreated"
	// ConditionIncremental says whether a Backup that was to be incremental is. It has no bearing on Ready.
	ConditionIncremental = "Incremental"
)

// Request is a hook call for a Backup.
type Request = mc.Request[*v1alpha1.Backup]

// Syncer answers for Backups.
type Syncer struct {
	// Clusters render the Job's Pod.
	Clusters cluster.Settings
}

// childName is that of every child but the snapshots and the request.
func childName(backup *v1alpha1.Backup) string { return backup.Name + v1alpha1.BackupSuffix }

// Customize relates the Job's Pod, the Cluster's answer and catalog, and the names that the Backup needs. Once the
// Backup has finished, only the catalog changes, whatever happens to the Cluster.
func (Syncer) Customize(backup *v1alpha1.Backup) []mc.Rule {
	namespace, name := backup.Namespace, childName(backup)
	catalog := cluster.BackupCatalogName(backup.Spec.Cluster.Name)
	rules := []mc.Rule{
		cluster.BackupSourceRule(Type.Resource, backup),
		mc.Pods.Labelled(namespace, jobPodLabels(backup)),
		mc.ConfigMaps.Named(namespace, name, requestName(backup), catalog),
		mc.Jobs.Named(namespace, name),
		mc.Roles.Named(namespace, name),
		mc.RoleBindings.Named(namespace, name),
	}
	if backup.Spec.Method != v1alpha1.MethodSnapshot {
		return rules
	}
	return append(rules, foreign.Snapshots.Named(namespace, backup.Name, backup.Name+contract.WALSuffix))
}

// Sync takes a Backup one step further.
func (s Syncer) Sync(_ context.Context, req *Request, res *mc.Response) {
	seen := observe(req)
	out := newOutcome(res, seen)
	s.advance(seen, out)
	res.SetStatus(&out.status)
}

// advance runs the stage that the Backup is in.
func (s Syncer) advance(seen *observation, out *outcome) {
	snapshots := newSnapshots(out.res, seen.Observed, seen.backup)
	if seen.backup.Spec.Method == v1alpha1.MethodSnapshot {
		if !snapshots.keep() {
			return
		}
	}

	record, err := seen.record()
	switch {
	case err != nil:
		out.fail("RecordUnreadable",
			"The ConfigMap %s does not hold this Backup's result: %v. Restore it, or make another Backup.",
			childName(seen.backup), err)
	case record != nil:
		finish(seen, out, snapshots, record)
	case seen.job != nil:
		followJob(seen, out, snapshots)
	default:
		startJob(seen, out, s.Clusters)
	}
}

// toJSON is for types that JSON can hold.
func toJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
