package hooks

import (
	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

// PretendManagers is a simulator actor that does what the managers in a Cluster's Pods would do.
func PretendManagers(world *simulator.World) {
	for _, pod := range world.List(mc.Pods.Resource) {
		if labels := pod.GetLabels(); labels[cluster.Type.ParentLabel()] != "" {
			labels[pgpod.RoleLabel], labels[pgpod.ShortRoleLabel] = pgpod.Primary, pgpod.Primary
			pod.SetLabels(labels)
			world.Update(pod)
		}
	}
}
