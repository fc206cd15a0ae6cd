package observe

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/podspec"
)

// PodSecurityContext is the spec's, with statehook's value in each field that is not set.
func PodSecurityContext(spec *v1alpha1.ClusterSpec) *corev1.PodSecurityContext {
	users := cmp.Or(spec.PodSecurityContext.DeepCopy(), &corev1.PodSecurityContext{})
	users.SeccompProfile = cmp.Or(users.SeccompProfile, spec.SeccompProfile)
	return podspec.PodSecurityOver(users, podspec.User{UID: *spec.PostgresUID, GID: *spec.PostgresGID})
}

// SecurityContext is [PodSecurityContext] for the containers.
func SecurityContext(spec *v1alpha1.ClusterSpec) *corev1.SecurityContext {
	merged := podspec.ContainerSecurityOver(spec.SecurityContext)
	merged.SeccompProfile = cmp.Or(merged.SeccompProfile, spec.SeccompProfile)
	return merged
}
