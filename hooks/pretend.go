package hooks

import (
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

// PretendManagers is a simulator actor that does what the managers in a Cluster's Pods would do.
func PretendManagers(world *simulator.World) {
	pretendInstances(world)
	pretendAdoption(world)
}

// pretendInstances lets a primary stay one. A Cluster without one gets its first instance as that.
func pretendInstances(world *simulator.World) {
	pods := slices.DeleteFunc(world.List(mc.Pods.Resource), func(pod *simulator.Object) bool { return pod.GetAnnotations()[pgpod.InputAnnotation] == "" })
	clusterOf := func(pod *simulator.Object) string {
		return pod.GetNamespace() + "/" + pod.GetLabels()[pgpod.ClusterLabel]
	}
	primaries := map[string]string{}
	for _, pod := range pods {
		if primaries[clusterOf(pod)] == "" || pod.GetLabels()[pgpod.RoleLabel] == pgpod.Primary {
			primaries[clusterOf(pod)] = pod.GetName()
		}
	}
	for _, pod := range pods {
		labels, annotations, role := pod.GetLabels(), pod.GetAnnotations(), pgpod.Replica
		if primaries[clusterOf(pod)] == pod.GetName() {
			role = pgpod.Primary
		}
		labels[pgpod.RoleLabel], labels[pgpod.ShortRoleLabel] = role, role
		annotations[pgpod.ReportAnnotation] = pgpod.Report{Applied: annotations[pgpod.InputAnnotation], System: "1", Streaming: role == pgpod.Replica}.String()
		pod.SetLabels(labels)
		pod.SetAnnotations(annotations)
		world.Update(pod)
	}
}

// pretendAdoption labels whatever an adoption Job names.
func pretendAdoption(world *simulator.World) {
	for _, job := range world.List(mc.Jobs.Resource) {
		containers, _, _ := unstructured.NestedSlice(job.Object, "spec", "template", "spec", "containers")
		main, _ := containers[0].(map[string]any)
		objects, _, _ := unstructured.NestedStringSlice(main, "args")
		for _, resource := range cluster.Children {
			for _, object := range world.List(resource) {
				if main["name"] == cluster.RoleAdopt && object.GetNamespace() == job.GetNamespace() &&
					slices.Contains(objects, path.Join(resource.APIVersion, resource.Plural, object.GetName())) {
					labels := object.GetLabels()
					labels[mc.ControllerUIDLabel] = job.GetLabels()[mc.ControllerUIDLabel]
					object.SetLabels(labels)
					world.Update(object)
				}
			}
		}
	}
}
