package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
)

// BackupPod runs `manager ARGS...` in a container named backup, with an instance's volumes read-only.
// The caller puts it on that instance's node. It has none of the labels by which a Cluster finds its own.
func (s Settings) BackupPod(cluster *v1alpha1.Cluster, instance string, args ...string) corev1.PodTemplateSpec {
	p := &planner{Settings: s, cluster: cluster}
	template := p.jobTemplate(newInstance(cluster, serialOf(cluster.Name, instance)), "backup", args)
	template.Labels = map[string]string{}
	maps.Copy(template.Labels, cluster.Spec.InheritedMetadata.Labels)
	pod := &template.Spec
	pod.Affinity, pod.TopologySpreadConstraints, pod.Hostname, pod.Subdomain = nil, nil, "", ""
	for _, volume := range pod.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			claim.ReadOnly = true
			mounts := pod.Containers[0].VolumeMounts
			mounts[slices.IndexFunc(mounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name })].ReadOnly = true
		}
	}
	return template
}
