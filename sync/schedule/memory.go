package schedule

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
)

const memoryKey = "memory.json"

// memory is what the schedule's ConfigMap holds. A run is known by the time at which it was due, and a drill by
// the time at which it began. What the pointers lead to is replaced, and never changed.
type memory struct {
	Runs   runs   `json:"runs,omitzero"`
	Drills drills `json:"drills,omitzero"`
}

// runs is what is remembered of the Backups, which may be dropped or deleted.
type runs struct {
	// Last is the newest run.
	Last time.Time `json:"last,omitzero"`
	// Open is set until its Backup has been seen to finish, and Opened is when it was set.
	Open   bool      `json:"open,omitempty"`
	Opened time.Time `json:"opened,omitzero"`
	// Good is the newest run that succeeded, and GoodEnded is when it ended.
	Good      time.Time `json:"good,omitzero"`
	GoodEnded time.Time `json:"goodEnded,omitzero"`
	// Chain counts the good runs from the last full one on.
	Chain int32 `json:"chain,omitempty"`
	// Failure is that of the newest run that has finished, or nil.
	Failure *runFailure `json:"failure,omitempty"`
}

type runFailure struct {
	Run   time.Time `json:"run"`
	Cause string    `json:"cause"`
}

// drills is what is remembered of the drills, whose Jobs go.
type drills struct {
	// Last is the newest drill, and Open is set until its end has been seen.
	Last drill `json:"last,omitzero"`
	Open bool  `json:"open,omitempty"`
	// Proof is that of the newest drill that passed.
	Proof *v1alpha1.Proof `json:"proof,omitempty"`
	// Failure is that of the newest drill that has ended, or nil.
	Failure *drillFailure `json:"failure,omitempty"`
}

type drill struct {
	Began time.Time `json:"began"`
	// Run is the one whose Backup it restores.
	Run time.Time `json:"run"`
	// SpecHash is the hash of spec.drill when it began.
	SpecHash string `json:"specHash"`
}

type drillFailure struct {
	// Run is the one whose Backup was drilled.
	Run    time.Time            `json:"run"`
	Ended  time.Time            `json:"ended"`
	Reason contract.DrillReason `json:"reason"`
	Cause  string               `json:"cause"`
}

// readMemory returns an empty memory for a ConfigMap that is nil, or that someone has damaged. The runs are then
// taken from the Backups.
func readMemory(configMap *corev1.ConfigMap) memory {
	var stored memory
	if configMap == nil || bounded.Unmarshal([]byte(configMap.Data[memoryKey]), &stored) != nil {
		return memory{}
	}
	if failure := stored.Drills.Failure; failure != nil && !failure.Reason.IsKnown() {
		// The API server would refuse the whole status for a reason that is no word.
		failure.Reason = contract.DrillInterrupted
	}
	return stored
}

func buildMemory(schedule *v1alpha1.ScheduledBackup, content memory) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: memoryName(schedule)},
		Data:       map[string]string{memoryKey: toJSON(content)},
	}
}

// toJSON is for types that JSON can hold.
func toJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
