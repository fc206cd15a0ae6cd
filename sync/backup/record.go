package backup

import (
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
)

const recordKey = "record.json"

// record is all that is remembered of a Job that succeeded.
type record struct {
	Plan   contract.BackupPlan   `json:"plan"`
	Result contract.BackupResult `json:"result"`
}

func parseRecord(text string) (*record, error) {
	var parsed record
	err := json.Unmarshal([]byte(text), &parsed)
	if err != nil || parsed.Result.StoppedAt.IsZero() {
		return nil, errors.New(recordKey + " is not as it was written")
	}
	return &parsed, nil
}

func buildRecord(backup *v1alpha1.Backup, record *record) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: childName(backup)},
		Immutable:  new(true),
		Data:       map[string]string{recordKey: toJSON(record)},
	}
}
