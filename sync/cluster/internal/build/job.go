package build

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

func job(cluster *observe.Cluster, wanted plan.Job) *batchv1.Job {
	origin := wanted.Origin
	template := jobTemplate(cluster, wanted.Instance, mainContainer{
		name:  origin.Role,
		args:  origin.Args,
		files: originFiles(origin, cluster.References),
	})
	template.Annotations[names.SpecHashAnnotation] = wanted.Hash
	main := &template.Spec.Containers[0]
	main.Env = slices.Concat(main.Env, progressEnv(origin.Role, cluster.Spec), origin.Env)

	metadata := *template.ObjectMeta.DeepCopy()
	metadata.Name = names.Job(wanted.Instance.Name, origin.Role)
	return &batchv1.Job{
		ObjectMeta: metadata,
		Spec: batchv1.JobSpec{
			Template: template,
			// Two attempts must never write to the volume at once.
			PodReplacementPolicy: new(batchv1.Failed),
			PodFailurePolicy:     FailWhenHopeless(origin.Role),
		},
	}
}

// jobTemplate sets the container's resources, and takes its name as the Job's role.
func jobTemplate(cluster *observe.Cluster, one *observe.Instance, main mainContainer) corev1.PodTemplateSpec {
	main.resources = ptr.Deref(cluster.Spec.JobResources, cluster.Spec.Resources)
	template := podTemplate(cluster, one, main)
	template.Labels[names.JobRoleLabel] = main.name
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return template
}

// originFiles mounts each key that only this Job reads. A file may be mounted only once.
func originFiles(origin *plan.Origin, references observe.References) []corev1.VolumeProjection {
	var files []corev1.VolumeProjection
	mounted := sets.New[string]()
	for _, ref := range references.Secrets(v1alpha1.UsedByInstances) {
		mounted.Insert(contract.SecretFile(ref))
	}
	for _, ref := range origin.Secrets {
		if file := contract.SecretFile(ref); !mounted.Has(file) {
			mounted.Insert(file)
			files = append(files, secretFiles(ref.Name, corev1.KeyToPath{Key: ref.Key, Path: file}))
		}
	}
	for _, ref := range origin.ConfigMaps {
		if file := contract.ConfigMapFile(ref); !mounted.Has(file) {
			mounted.Insert(file)
			files = append(files, configMapFiles(ref.Name, corev1.KeyToPath{Key: ref.Key, Path: file}))
		}
	}
	return files
}

// progressEnv tells a manager which Job to write its progress on. It is outside the Job's hash, so a Job without
// it runs on. A plain initdb is too short to be worth the writes.
func progressEnv(role string, spec *v1alpha1.ClusterSpec) []corev1.EnvVar {
	if role == names.JobInitDB && !spec.Bootstrap.FromOwnArchive {
		return nil
	}
	return []corev1.EnvVar{
		podspec.FieldEnv(contract.EnvJobName, "metadata.labels['"+batchv1.JobNameLabel+"']"),
		podspec.FieldEnv(contract.EnvJobUID, "metadata.labels['"+batchv1.ControllerUidLabel+"']"),
	}
}

// FailWhenHopeless makes a Job give up when the manager in a container exits with [contract.ExitHopeless].
func FailWhenHopeless(container string) *batchv1.PodFailurePolicy {
	return &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
		Action: batchv1.PodFailurePolicyActionFailJob,
		OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
			ContainerName: &container,
			Operator:      batchv1.PodFailurePolicyOnExitCodesOpIn,
			Values:        []int32{contract.ExitHopeless},
		},
	}}}
}
