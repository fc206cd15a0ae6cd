package hooks

import (
	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// PretendManagers is a simulator actor that does what the managers in a Cluster's Pods would do.
func PretendManagers(world *simulator.World) {
	for _, pod := range world.List(mc.Pods.Resource) {
		if labels := pod.GetLabels(); labels[pgpod.ClusterLabel] != "" {
			labels[pgpod.RoleLabel], labels[pgpod.ShortRoleLabel] = pgpod.Primary, pgpod.Primary
			pod.SetLabels(labels)
			annotations := pod.GetAnnotations()
			if annotations != nil {
				annotations[pgpod.AppliedAnnotation] = annotations[pgpod.InputAnnotation]
				pod.SetAnnotations(annotations)
			}
			world.Update(pod)
		}
	}
}
