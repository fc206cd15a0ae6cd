package site

import (
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/version"
	"github.com/statehook/statehook/internal/common/wal"
)

// The layout of the WAL, which is the same in every supported version. Records begin at multiples of wordBytes.
const (
	wordBytes          = 8
	pageBytes          = 8192
	pageHeaderBytes    = 24
	segmentHeaderBytes = 40
	// maxCheckpointBytes is well above the length of a checkpoint's record.
	maxCheckpointBytes = 256

	// These are offsets in that record. Its kind and its resource manager are both 0 for a shutdown.
	kindOffset     = 16
	managerOffset  = 17
	redoOffset     = 26
	timelineOffset = redoOffset + 8
	timeOffset     = redoOffset + 64
)

// Checkpoint is the record with which a primary has ended a clean shutdown.
type Checkpoint struct {
	Timeline, LSN uint64
	Time          time.Time
}

// FinalCheckpoint returns the last record that the instance has replayed, if that is a shutdown's checkpoint and it has
// received nothing since. Otherwise it returns nil.
func (o Own) FinalCheckpoint() *Checkpoint {
	history, err := o.WAL.History(o.Timeline)
	if err != nil || o.Replayed < o.Received {
		return nil
	}
	// A record has no pointer to its start at its end, so each possible start is tried.
	var record []byte
	for start := o.Replayed - wordBytes; len(record) < maxCheckpointBytes && start < o.Replayed; start -= wordBytes {
		offset := start % uint64(o.WAL.SegmentSize)
		if offset < segmentHeaderBytes || offset%pageBytes < pageHeaderBytes {
			continue
		}
		word, err := readWord(o.WAL.File(history.Segment(o.WAL.Number(start))), offset)
		if err != nil {
			return nil
		}
		record = slices.Concat(word, record)
		if checkpoint := parseShutdown(record, start); checkpoint != nil {
			return checkpoint
		}
	}
	return nil
}

func readWord(path string, offset uint64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	word := make([]byte, wordBytes)
	_, err = file.ReadAt(word, int64(offset))
	return word, err
}

// parseShutdown knows the record by its redo position, which is its own.
func parseShutdown(record []byte, start uint64) *Checkpoint {
	if len(record) < timeOffset+8 {
		return nil
	}
	padding := len(record) - int(binary.NativeEndian.Uint32(record))
	isShutdown := record[managerOffset] == 0 && record[kindOffset]>>4 == 0
	if padding < 0 || padding >= wordBytes || !isShutdown || binary.NativeEndian.Uint64(record[redoOffset:]) != start {
		return nil
	}
	return &Checkpoint{
		Timeline: uint64(binary.NativeEndian.Uint32(record[timelineOffset:])),
		LSN:      start,
		Time:     time.Unix(int64(binary.NativeEndian.Uint64(record[timeOffset:])), 0).UTC(),
	}
}

// Segment names the file in which the checkpoint begins.
func (c Checkpoint) Segment(size wal.SegmentSize) string {
	return size.Name(wal.Segment{Timeline: c.Timeline, Number: size.Number(c.LSN)})
}

// Token is the demotion token of the database that has written the checkpoint.
func (c Checkpoint) Token(own Own) string {
	return v1alpha1.DemotionToken{
		SystemID:       own.System,
		Timeline:       strconv.FormatUint(c.Timeline, 10),
		RedoLSN:        wal.FormatLSN(c.LSN),
		RedoWALFile:    c.Segment(own.WAL.SegmentSize),
		CheckpointTime: c.Time.Format(time.ANSIC),
		Version:        version.Version,
	}.Encode()
}
