package hooks

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/schedule"
)

// PretendDrills is a simulator actor under which every restore drill passes.
func PretendDrills(world *simulator.World) {
	for _, job := range world.All(mc.Jobs.Resource) {
		if annotation(job, schedule.DrillAnnotation) == "" || job.GetDeletionTimestamp() != nil {
			continue
		}
		pod := world.JobPod(job)
		if phase := podPhase(pod); phase == corev1.PodSucceeded || phase == corev1.PodFailed {
			continue
		}
		result, _ := json.Marshal(contract.DrillResult{RestoreSeconds: 1, CheckedWith: "pg_amcheck"})
		ended := map[string]any{
			"exitCode":   int64(0),
			"message":    string(result),
			"finishedAt": world.Now.UTC().Format(time.RFC3339),
		}
		container := map[string]any{"name": cluster.DrillContainer, "state": map[string]any{"terminated": ended}}
		status := map[string]any{"phase": "Succeeded", "containerStatuses": []any{container}}
		world.SetStatus(simulator.KeyOf(pod), status)
	}
}
