package backup

import (
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	// MaxAttempts is how many Jobs a Backup makes before it fails. Their pauses add up to a quarter of an hour.
	MaxAttempts = 8

	firstPause   = 10 * time.Second
	longestPause = 5 * time.Minute

	failuresKey = "failures.json"
)

// requestName names the ConfigMap that asks the Cluster for its [cluster.BackupSource], and holds the [failures].
func requestName(backup *v1alpha1.Backup) string { return childName(backup) + "-request" }

func buildRequest(backup *v1alpha1.Backup, failed failures) *corev1.ConfigMap {
	labels := cluster.BackupRequestLabels(backup.Spec.Cluster.Name)
	if backup.Spec.Method == v1alpha1.MethodSnapshot {
		labels[cluster.TakesSnapshotsLabel] = "true"
	}
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: requestName(backup), Labels: labels},
		Data:       map[string]string{failuresKey: toJSON(failed)},
	}
}

// failures is what an unfinished Backup remembers of its failed attempts.
type failures struct {
	Count int `json:"count"`
	// Cause and At are those of the last one.
	Cause string    `json:"cause,omitempty"`
	At    time.Time `json:"at,omitzero"`
}

// readFailures returns none for a request that is nil, or that someone has damaged.
func readFailures(request *corev1.ConfigMap) failures {
	if request == nil {
		return failures{}
	}
	var failed failures
	err := json.Unmarshal([]byte(request.Data[failuresKey]), &failed)
	if err != nil || failed.Count < 0 || failed.Count >= MaxAttempts {
		return failures{}
	}
	return failed
}

// nextAttempt is when the pause after the last failure ends. The pause doubles with each failure.
func (f failures) nextAttempt() time.Time {
	if f.Count == 0 {
		return time.Time{}
	}
	pause := firstPause << (f.Count - 1)
	return f.At.Add(min(pause, longestPause))
}

// messageSuffix is a sentence about the last failure for the messages of a later attempt, or "".
func (f failures) messageSuffix() string {
	if f.Count == 0 {
		return ""
	}
	return fmt.Sprintf(" Attempt %d of %d failed: %s.", f.Count, MaxAttempts, f.Cause)
}
