package build

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// oldPostgres names an init container, and the volume that it fills.
const oldPostgres = "old-postgres"

// upgradeJob runs pg_upgrade in the new image. That needs the old version's programs too, which a second init
// container copies out of the old image.
func upgradeJob(cluster *observe.Cluster, wanted plan.Job) *batchv1.Job {
	built := job(cluster, wanted)
	// The hooks decide about another attempt, and end the downtime first.
	built.Spec.BackoffLimit = new(int32(0))

	template, oldSpec := &built.Spec.Template, wanted.Origin.OldSpec
	pod := &template.Spec
	main := &pod.Containers[0]
	pod.Volumes = append(pod.Volumes, podspec.EmptyDir(oldPostgres))
	mount := corev1.VolumeMount{Name: oldPostgres, MountPath: contract.OldPostgresMount}
	main.VolumeMounts = append(main.VolumeMounts, mount)
	pod.InitContainers = append(pod.InitContainers, corev1.Container{
		Name:                     oldPostgres,
		Image:                    oldSpec.ImageName,
		ImagePullPolicy:          oldSpec.ImagePullPolicy,
		Command:                  []string{contract.Manager, "upgrade", "hand-over"},
		Env:                      oldSpec.Env,
		VolumeMounts:             []corev1.VolumeMount{{Name: scratchVolume, MountPath: contract.ScratchMount}, mount},
		Resources:                main.Resources,
		SecurityContext:          observe.SecurityContext(cluster.Spec),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	})

	for _, secret := range oldSpec.ImagePullSecrets {
		if ref := (corev1.LocalObjectReference{Name: secret.Name}); !slices.Contains(pod.ImagePullSecrets, ref) {
			pod.ImagePullSecrets = append(pod.ImagePullSecrets, ref)
		}
	}
	if profile := template.Annotations[names.AppArmorPrefix+main.Name]; profile != "" {
		template.Annotations[names.AppArmorPrefix+oldPostgres] = profile
	}
	return built
}
