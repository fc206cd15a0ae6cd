package hooks

import (
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
)

// PretendSnapshotter is a simulator actor that makes every new VolumeSnapshot ready.
func PretendSnapshotter(world *simulator.World) {
	for key, snapshot := range world.All(foreign.Snapshots.Resource) {
		if snapshot.Object["status"] == nil {
			now := world.Now.UTC().Format(time.RFC3339)
			world.SetStatus(key, map[string]any{"readyToUse": true, "creationTime": now})
		}
	}
}

// PretendBackups is a simulator actor that does what the Pod of a Backup's Job would do.
func PretendBackups(world *simulator.World) {
	for _, job := range world.All(mc.Jobs.Resource) {
		var plan contract.BackupPlan
		err := json.Unmarshal([]byte(annotation(job, backup.PlanAnnotation)), &plan)
		if err != nil || job.GetDeletionTimestamp() != nil {
			continue
		}
		pod := world.JobPod(job)
		if phase := podPhase(pod); phase == corev1.PodSucceeded || phase == corev1.PodFailed {
			continue
		}
		world.SetStatus(simulator.KeyOf(pod), backupPodStatus(pod, pretendResult(world, pod, &plan)))
	}
}

// backupPodStatus shows a Pod that runs until it has a result, which is then its termination message.
func backupPodStatus(pod metav1.Object, result *contract.BackupResult) map[string]any {
	if result == nil {
		running := map[string]any{"startedAt": pod.GetCreationTimestamp().UTC().Format(time.RFC3339)}
		state := map[string]any{"running": running}
		container := map[string]any{"name": backup.Container, "ready": true, "state": state}
		return map[string]any{"phase": "Running", "containerStatuses": []any{container}}
	}
	message, _ := json.Marshal(result)
	container := map[string]any{
		"name":  backup.Container,
		"ready": false,
		"state": map[string]any{"terminated": map[string]any{"exitCode": int64(0), "message": string(message)}},
	}
	return map[string]any{"phase": "Succeeded", "containerStatuses": []any{container}}
}

// pretendResult is nil while the Pod would wait for a snapshot.
func pretendResult(world *simulator.World, pod metav1.Object, plan *contract.BackupPlan) *contract.BackupResult {
	result := &contract.BackupResult{
		StartedAt: pod.GetCreationTimestamp().UTC(),
		StoppedAt: world.Now.UTC().Truncate(time.Second),
	}
	if len(plan.Snapshots) == 0 {
		// That is how barman names a backup.
		result.ID = result.StartedAt.Format("20060102T150405")
		return result
	}
	uids := map[string]string{}
	for _, planned := range plan.Snapshots {
		snapshot := world.Peek(simulator.KeyFor(foreign.Snapshots.Resource, pod.GetNamespace(), planned.Name))
		if snapshot == nil || annotation(snapshot, contract.SnapshotAttemptAnnotation) != string(pod.GetUID()) {
			return nil
		}
		if text(snapshot, "status", "creationTime") == "" {
			return nil
		}
		uids[planned.Name] = string(snapshot.GetUID())
	}
	result.Cut = contract.SnapshotDigest(uids)
	if !plan.SnapshotOptions.Cold {
		result.Label = fmt.Appendf(nil, "LABEL: %s\n", plan.Name)
	}
	return result
}
