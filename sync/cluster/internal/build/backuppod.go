package build

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// HelperPod is the Pod of a Job that works for a Cluster without being one of its instances, as a Backup's does.
// It mounts no instance's volume, and runs on any node that the Cluster may use. instance may be empty.
func HelperPod(cluster *observe.Cluster, instance, container string, args []string) corev1.PodTemplateSpec {
	template := jobTemplate(cluster, &observe.Instance{Name: instance}, mainContainer{name: container, args: args})
	// It has none of the labels by which a Cluster finds its own Pods.
	template.Labels = map[string]string{}
	maps.Copy(template.Labels, cluster.Spec.InheritedMetadata.Labels)
	for _, key := range instanceAnnotations {
		delete(template.Annotations, key)
	}

	// The rules that keep instances apart could leave it without a node.
	spec := &template.Spec
	spec.Affinity.PodAffinity = nil
	spec.Affinity.PodAntiAffinity = nil
	spec.TopologySpreadConstraints = nil
	spec.Hostname = ""
	spec.Subdomain = ""

	main := &spec.Containers[0]
	main.Env = slices.Concat(main.Env, progressEnv(container, cluster.Spec))
	return template
}

// instanceAnnotations mean nothing on a Pod that is no instance's.
var instanceAnnotations = []string{names.SpecHashAnnotation, names.NodeSerialAnnotation, names.InstanceSerialAnnotation}
