package contract

import (
	"time"

	"github.com/statehook/statehook/api"
)

// A Backup with cold snapshots asks its Cluster for a [Stop]. The Cluster puts that into the plan, and passes the
// manager's [StopReport] back. Only then does the Backup ask for its snapshots.

const (
	// StopLimit is the time from the start of a Backup's Job to the end of its [Stop].
	StopLimit = 10 * time.Minute
	// StopMargin allows for clocks that differ. The Job takes no snapshot for good that is cut so close to the end.
	StopMargin = time.Minute

	// StopAnnotation on a Backup's request holds a [Stop], as JSON.
	StopAnnotation = api.KeyPrefix + "stop"
	// SnapshotStopAnnotation on a cold snapshot holds [StopReport.WAL], as JSON.
	SnapshotStopAnnotation = api.KeyPrefix + "stopped-at"
)

// Stop keeps one instance's PostgreSQL shut down.
type Stop struct {
	Instance string `json:"instance"`
	// Until is when the manager ends the stop by itself, whatever has become of the Backup and the hooks.
	Until time.Time `json:"until"`
}

// Equal reports whether two stops are the same.
func (s Stop) Equal(other Stop) bool {
	return s.Instance == other.Instance && s.Until.Equal(other.Until)
}

// IsInForce is false of a stop that has ended, and of one that would last longer than any may.
func (s Stop) IsInForce(now time.Time) bool {
	return now.Before(s.Until) && s.Until.Sub(now) <= StopLimit+StopMargin
}

// StopReport says that PostgreSQL is shut down.
type StopReport struct {
	Stop
	// WAL says where the stopped data stands.
	WAL SnapshotWAL `json:"wal"`
}
