package cluster

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// BackupJobLabels let the named Cluster see a Backup's Job, so that its metrics tell of a failure.
func BackupJobLabels(cluster string) map[string]string { return observe.BackupJobLabels(cluster) }

// LostPodCause is the failure of a Job for which [HasLostItsPod] is true.
const LostPodCause = "its Pod was deleted and does not end, so its node may be down"

// HasLostItsPod is true once a Job's Pod has outlasted its deletion. On a node that is down, the Pod seems to run for
// ever, and Kubernetes does not fail the Job before the Pod has ended.
func HasLostItsPod(observed *mc.Observed, res *mc.Response, job *batchv1.Job) bool {
	return slices.ContainsFunc(observed.JobPods(job), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil && res.Overdue(pod.DeletionTimestamp.Time)
	})
}
