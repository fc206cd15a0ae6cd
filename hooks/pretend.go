package hooks

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/schedule"
)

// PretendEverything returns the simulator actors under which every child succeeds.
func PretendEverything(world *simulator.World) []func(*simulator.World) {
	// The Jobs of Backups, of drills and of major upgrades have actors of their own.
	hasOwnActor := func(key simulator.Key) bool {
		if key.Kind != mc.Jobs.Kind {
			return false
		}
		job := world.Peek(key)
		return annotation(job, backup.PlanAnnotation) != "" || annotation(job, schedule.DrillAnnotation) != "" ||
			IsUpgradeJob(job)
	}
	return []func(*simulator.World){
		PretendDrains,
		simulator.Succeed(hasOwnActor),
		PretendManagers,
		PretendPoolers,
		PretendBackups,
		PretendDrills,
		PretendSnapshotter,
		PretendOperators,
	}
}

// text returns the string at a path of an object, or "".
func text(object *simulator.Object, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

func annotation(object *simulator.Object, key string) string {
	return text(object, "metadata", "annotations", key)
}

func podPhase(pod *simulator.Object) corev1.PodPhase {
	return corev1.PodPhase(text(pod, "status", "phase"))
}
