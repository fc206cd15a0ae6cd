package podspec

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
)

// PodSecurityOver is a copy of a user's context, which may be nil, with [PodSecurity] in each field that is not set.
func PodSecurityOver(users *corev1.PodSecurityContext, user User) *corev1.PodSecurityContext {
	own := PodSecurity(user.UID, user.GID)
	merged := cmp.Or(users.DeepCopy(), &corev1.PodSecurityContext{})
	merged.RunAsNonRoot = cmp.Or(merged.RunAsNonRoot, own.RunAsNonRoot)
	merged.RunAsUser = cmp.Or(merged.RunAsUser, own.RunAsUser)
	merged.RunAsGroup = cmp.Or(merged.RunAsGroup, own.RunAsGroup)
	// Without a group on its volumes, a process could not read its own key.
	merged.FSGroup = cmp.Or(merged.FSGroup, own.FSGroup)
	merged.FSGroupChangePolicy = cmp.Or(merged.FSGroupChangePolicy, own.FSGroupChangePolicy)
	merged.SeccompProfile = cmp.Or(merged.SeccompProfile, own.SeccompProfile)
	return merged
}

// ContainerSecurityOver is [PodSecurityOver] for [ContainerSecurity].
func ContainerSecurityOver(users *corev1.SecurityContext) *corev1.SecurityContext {
	own := ContainerSecurity()
	merged := cmp.Or(users.DeepCopy(), &corev1.SecurityContext{})
	merged.RunAsNonRoot = cmp.Or(merged.RunAsNonRoot, own.RunAsNonRoot)
	merged.ReadOnlyRootFilesystem = cmp.Or(merged.ReadOnlyRootFilesystem, own.ReadOnlyRootFilesystem)
	merged.AllowPrivilegeEscalation = cmp.Or(merged.AllowPrivilegeEscalation, own.AllowPrivilegeEscalation)
	merged.Capabilities = cmp.Or(merged.Capabilities, own.Capabilities)
	return merged
}
