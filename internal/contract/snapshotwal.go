package contract

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strconv"

	"github.com/statehook/statehook/internal/common/wal"
)

// SnapshotWAL is the WAL that a replay from a snapshot reads before its data is consistent.
type SnapshotWAL struct {
	// FirstWAL is the segment that holds Start.
	FirstWAL string `json:"firstWAL"`
	// Start and End are positions. End is just after Start if the snapshot does not say.
	Start uint64 `json:"start"`
	End   uint64 `json:"end"`
}

var labelStart = regexp.MustCompile(`START WAL LOCATION: ([0-9A-F]{1,8})/([0-9A-F]{1,8}) \(file ([0-9A-F]{24})\)`)

// ReadSnapshotWAL takes a VolumeSnapshot's annotations. ok is false unless they are those of a finished Backup.
func ReadSnapshotWAL(annotations map[string]string) (needed SnapshotWAL, ok bool) {
	if stoppedAt := annotations[SnapshotStopAnnotation]; stoppedAt != "" {
		err := json.Unmarshal([]byte(stoppedAt), &needed)
		return needed, err == nil && wal.IsSegment(needed.FirstWAL) && annotations[SnapshotFinishedAnnotation] != ""
	}
	label, _ := base64.StdEncoding.DecodeString(annotations[BackupLabelAnnotation])
	end, _ := strconv.ParseUint(annotations[SnapshotEndAnnotation], 10, 64)
	return ParseSnapshotWAL(label, end)
}

// ParseSnapshotWAL takes the Label and the EndLSN of a [BackupResult]. ok is false if the label names no start.
func ParseSnapshotWAL(label []byte, end uint64) (needed SnapshotWAL, ok bool) {
	match := labelStart.FindStringSubmatch(string(label))
	if match == nil {
		return SnapshotWAL{}, false
	}
	high, _ := strconv.ParseUint(match[1], 16, 32)
	low, _ := strconv.ParseUint(match[2], 16, 32)
	start := high<<32 | low
	return SnapshotWAL{FirstWAL: match[3], Start: start, End: max(start+1, end)}, true
}
