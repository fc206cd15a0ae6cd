package backup

import (
	batchv1 "k8s.io/api/batch/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// buildRBAC lets a Job read its own snapshots or, for an upload, report its progress. The Job keeps the Cluster's
// ServiceAccount, which may be its identity at the store.
func buildRBAC(backup *v1alpha1.Backup, plan *contract.BackupPlan, job *batchv1.Job) []mc.Object {
	if len(plan.Snapshots) == 0 {
		return cluster.GrantProgress(backup.Namespace, job)
	}
	rule := rbacv1.PolicyRule{
		APIGroups: []string{foreign.Snapshots.Group()},
		Resources: []string{foreign.Snapshots.Plural},
		Verbs:     []string{"get"},
	}
	for _, snapshot := range plan.Snapshots {
		rule.ResourceNames = append(rule.ResourceNames, snapshot.Name)
	}
	metadata := metav1.ObjectMeta{Name: childName(backup)}
	role, binding := podspec.Grant(metadata, backup.Namespace, job.Spec.Template.Spec.ServiceAccountName, rule)
	return []mc.Object{role, binding}
}
