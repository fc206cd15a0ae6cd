// Package backup decides which children a Backup has. A Job takes the backup, and a ConfigMap then
// records its result. Once that record exists, nothing runs again.
package backup

import (
	"context"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/foreign"
	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Type is the parent kind.
var Type = cluster.Backups

// Children and Related are the kinds that a Backup owns, and the others that it reads.
var (
	Children = []mc.Resource{
		mc.ConfigMaps.Resource, mc.ServiceAccounts.Resource, mc.Roles.Resource, mc.RoleBindings.Resource,
		mc.Jobs.Resource, foreign.Snapshots.Resource,
	}
	Related = []mc.Resource{cluster.Sources.Resource, mc.Pods.Resource, mc.Claims.Resource}
)

// The conditions of a Backup, beside the ones that every kind has.
const (
	ConditionCompleted        = "Completed"
	ConditionRetentionApplied = "RetentionApplied"
)

// Request is a hook call for a Backup.
type Request = mc.Request[*v1alpha1.Backup]

// Syncer answers for Backups.
type Syncer struct {
	// Clusters render the Job's Pod.
	Clusters cluster.Settings
}

// planner works out one response.
type planner struct {
	Syncer
	*mc.Observed
	res    *mc.Response
	backup *v1alpha1.Backup
	status v1alpha1.BackupStatus
}

// childName is that of every child but the snapshots.
func childName(backup *v1alpha1.Backup) string { return backup.Name + v1alpha1.BackupSuffix }

func jobPodLabels(backup *v1alpha1.Backup) map[string]string {
	return map[string]string{Type.ParentLabel(): mc.LabelValue(backup.Name)}
}

// Customize relates the Cluster with its Pods and claims, the Job's Pod, and the names that the Backup needs.
func (Syncer) Customize(backup *v1alpha1.Backup) []mc.Rule {
	name, namespace := childName(backup), backup.Namespace
	ofCluster := map[string]string{pgpod.ClusterLabel: mc.LabelValue(backup.Spec.Cluster.Name)}
	rules := []mc.Rule{
		cluster.Type.Named(namespace, backup.Spec.Cluster.Name),
		mc.Pods.Labelled(namespace, ofCluster),
		mc.Pods.Labelled(namespace, jobPodLabels(backup)),
		mc.Claims.Labelled(namespace, ofCluster),
		mc.ConfigMaps.Named(namespace, name),
		mc.Jobs.Named(namespace, name),
	}
	if backup.Spec.Method != v1alpha1.MethodSnapshot {
		return rules
	}
	return append(rules, mc.ServiceAccounts.Named(namespace, name), mc.Roles.Named(namespace, name), mc.RoleBindings.Named(namespace, name),
		foreign.Snapshots.Named(namespace, backup.Name, backup.Name+pgpod.WALSuffix))
}

// Sync takes a Backup one step further.
func (s Syncer) Sync(_ context.Context, req *Request, res *mc.Response) {
	p := &planner{Syncer: s, Observed: req.Observed, res: res, backup: req.Parent}
	p.status.Phase = v1alpha1.BackupPending
	p.advance()
	res.SetStatus(&p.status)
}

func (p *planner) advance() {
	if p.backup.Spec.Method == v1alpha1.MethodSnapshot && !p.keepSnapshots() {
		return
	}
	switch record, err := p.record(); {
	case err != nil:
		p.fail("RecordUnreadable", "The ConfigMap %s does not hold this Backup's result: %v. Restore it, or make another Backup.", childName(p.backup), err)
	case record != nil:
		p.finish(record)
	case mc.Jobs.Child(p.Observed, childName(p.backup)) != nil:
		p.followJob()
	default:
		p.startJob()
	}
}

func (p *planner) fail(reason, format string, args ...any) {
	p.status.Phase = v1alpha1.BackupFailed
	p.res.Stall(ConditionCompleted, reason, format, args...)
}
