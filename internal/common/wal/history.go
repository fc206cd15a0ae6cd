package wal

import (
	"fmt"
	"strings"
)

const historySuffix = ".history"

// MaxHistoryBytes is the most that a history file may have. That is enough for about 100,000 promotions.
const MaxHistoryBytes = 4 << 20

// HistoryFile is the name of a timeline's history file. The first timeline has none.
func HistoryFile(timeline uint64) string { return fmt.Sprintf("%08X%s", timeline, historySuffix) }

// History is the chain of timelines that leads to one of them.
type History struct {
	SegmentSize
	Timeline uint64
	// Ancestors are the earlier timelines, the oldest first.
	Ancestors []Ancestor
}

// Ancestor is a timeline that a promotion has ended.
type Ancestor struct {
	Timeline uint64
	// End is the position at which the next timeline forked off.
	End uint64
}

// ParseHistory reads a timeline's history file. That of the first timeline is empty.
func ParseHistory(timeline uint64, content []byte, size SegmentSize) (History, error) {
	if len(content) > MaxHistoryBytes {
		return History{}, fmt.Errorf("%s has more than %d bytes", HistoryFile(timeline), MaxHistoryBytes)
	}
	history := History{SegmentSize: size, Timeline: timeline}
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		// A line has a timeline, the LSN at which that was left, and a reason.
		var ancestor, high, low uint64
		if _, err := fmt.Sscanf(line, "%d %X/%X", &ancestor, &high, &low); err != nil {
			return History{}, fmt.Errorf("reading the line %.200q of %s: %w", line, HistoryFile(timeline), err)
		}
		history.Ancestors = append(history.Ancestors, Ancestor{Timeline: ancestor, End: high<<32 | low})
	}
	return history, nil
}

// Segment names the file that a replay along this history reads for a segment number. A promotion
// copies the segment in which it happens, so that segment belongs to the newer timeline.
func (h History) Segment(number uint64) string {
	for _, ancestor := range h.Ancestors {
		if number < h.Number(ancestor.End) {
			return h.Name(Segment{Timeline: ancestor.Timeline, Number: number})
		}
	}
	return h.Name(Segment{Timeline: h.Timeline, Number: number})
}

// Includes reports whether a replay along this history reads the segment.
func (h History) Includes(name string) bool {
	segment, ok := h.Parse(name)
	return ok && h.Segment(segment.Number) == name
}

// Abandons reports whether the file is a segment that no replay along this history reads, or the history file of a
// later timeline.
func (h History) Abandons(name string) bool {
	if IsHistory(name) {
		return TimelineOf(name) > h.Timeline
	}
	return IsSegment(name) && !h.Includes(name)
}

// Passes reports whether a server at that position of that timeline can follow this history.
func (h History) Passes(timeline, lsn uint64) bool {
	for _, ancestor := range h.Ancestors {
		if ancestor.Timeline == timeline {
			return lsn <= ancestor.End
		}
	}
	return timeline == h.Timeline
}

// SkippedTimeline is the content of the history file of a timeline that was never written on. PostgreSQL searches for
// the newest timeline by counting up until a history file is absent, so such a file takes it past that number.
const SkippedTimeline = "# skipped by statehook\n"
