package cluster

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/handover"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/build"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/report"
)

// This file has what Backups, Databases and the installation's RBAC need to know of a Cluster's children.

// RoleAdopt is the role of the Job that hands an earlier Cluster's objects to a new one.
const RoleAdopt = names.JobAdopt

// WriteService is the name of the Service that leads to the primary.
func WriteService(cluster string) string { return names.WriteService(cluster) }

// AdminSecret is the name of the Secret with the login that makes Databases, and the authority as ca.crt.
func AdminSecret(cluster string) string { return names.AdminSecret(cluster) }

// ManagerRules are what the managers of the named Cluster may do. Metacontroller must hold them to grant them.
func ManagerRules(name string, pods []string) []rbacv1.PolicyRule {
	return build.ManagerRules([]string{name}, pods)
}

// AdoptionVerb is what the adoption Job does to an object of that kind. Metacontroller must hold it to grant it.
func AdoptionVerb(kind mc.Resource) string { return handover.Verb(kind) }

// MountedClaims returns the names of a Pod's claims.
func MountedClaims(pod *corev1.PodSpec) []string { return observe.MountedClaims(pod) }

// ImageSetting says where the image of a container in a Cluster's Pod or Job is chosen.
func ImageSetting(container string) string { return condition.ImageSetting(container) }

// FailWhenHopeless makes a Job give up when its manager says that another attempt cannot help.
func FailWhenHopeless(container string) *batchv1.PodFailurePolicy {
	return build.FailWhenHopeless(container)
}

// BackupPod is the [Settings.JobPod] of a backup of that instance. Its container is named backup.
func (s Settings) BackupPod(cluster *v1alpha1.Cluster, instance string, args ...string) corev1.PodTemplateSpec {
	source := observe.NewCluster(cluster, observe.Settings(s))
	return build.HelperPod(&source, instance, "backup", args)
}

// JobPod runs `manager ARGS...` in the named container, with the Cluster's image, input and ServiceAccount. It mounts
// no instance's volume, and has none of the labels by which a Cluster finds its own Pods. Its manager writes its
// progress on the Job, if [GrantProgress] lets it.
func (s Settings) JobPod(cluster *v1alpha1.Cluster, container string, args ...string) corev1.PodTemplateSpec {
	source := observe.NewCluster(cluster, observe.Settings(s))
	return build.HelperPod(&source, "", container, args)
}

// GrantProgress returns a Role and its binding, named like the Job, with which a [Settings.JobPod] annotates that Job.
func GrantProgress(namespace string, job *batchv1.Job) []mc.Object {
	rule := rbacv1.PolicyRule{
		APIGroups:     []string{batchv1.GroupName},
		Resources:     []string{mc.Jobs.Plural},
		ResourceNames: []string{job.Name},
		Verbs:         []string{"patch"},
	}
	account := job.Spec.Template.Spec.ServiceAccountName
	role, binding := podspec.Grant(metav1.ObjectMeta{Name: job.Name}, namespace, account, rule)
	return []mc.Object{role, binding}
}

// JobProgress returns a sentence, after a space, on how far a Job's manager says that it is. It is "" until it does.
func JobProgress(job *batchv1.Job) string {
	return report.JobProgress(observe.Instances{{Jobs: []observe.Job{{Job: job}}}})
}
