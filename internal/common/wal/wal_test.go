package wal

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const usual SegmentSize = 16 << 20

// thirdTimeline forked from the first inside segment 3, and from the second at the very start of segment 5.
func thirdTimeline(t *testing.T) History {
	t.Helper()
	file := []byte("1\t0/30000A0\tno recovery target specified\n\n# a comment\n2\t0/5000000\t\n")
	history, err := ParseHistory(3, file, usual)
	require.NoError(t, err)
	return history
}

func TestNamesFollowTheSegmentSize(t *testing.T) {
	for size, number := range map[SegmentSize]uint64{usual: 2*256 + 3, 1 << 20: 2*4096 + 3, 1 << 30: 2*4 + 3} {
		segment, ok := size.Parse("0000000A0000000200000003")
		require.True(t, ok)
		assert.Equal(t, Segment{Timeline: 10, Number: number}, segment)
		assert.Equal(t, "0000000A0000000200000003", size.Name(segment))
	}
	_, ok := usual.Parse("0000000A0000000200000003.partial")
	assert.False(t, ok)
}

func TestTheSegmentOfAForkBelongsToTheNewTimeline(t *testing.T) {
	history := thirdTimeline(t)
	for name, abandoned := range map[string]bool{
		"000000010000000000000002": false, "000000010000000000000003": true, "000000020000000000000003": false,
		"000000020000000000000005": true, "000000030000000000000005": false, "000000040000000000000009": true,
		"00000002.history": false, "00000004.history": true, "000000010000000000000003.partial": false,
	} {
		assert.Equal(t, abandoned, history.Abandons(name), name)
	}
	assert.True(t, history.Passes(1, 0x30000A0))
	assert.False(t, history.Passes(1, 0x30000A8))
	assert.False(t, history.Passes(4, 0))

	_, err := ParseHistory(2, []byte("<html>"), usual)
	require.ErrorContains(t, err, "00000002.history")
}

func TestAnAbandonedOrPartialSegmentFillsNoHole(t *testing.T) {
	history := thirdTimeline(t)
	listing := NewListing([]string{
		"000000030000000000000007", "000000010000000000000001",
		"000000010000000000000003", "000000020000000000000003.partial",
		"000000020000000000000004", "000000030000000000000005", "000000010000000000000009",
	})
	first, last, ok := listing.Span(history)
	assert.Equal(t, []any{uint64(1), uint64(7), true}, []any{first, last, ok})
	assert.Equal(t, []Hole{
		{First: "000000010000000000000002", Last: "000000020000000000000003"},
		{First: "000000030000000000000006", Last: "000000030000000000000006"},
	}, listing.Holes(history, first, last))
}

func TestAHistoryFileHasALimit(t *testing.T) {
	longest := bytes.Repeat([]byte("#"), MaxHistoryBytes)
	_, err := ParseHistory(2, longest, usual)
	require.NoError(t, err)
	_, err = ParseHistory(2, append(longest, '#'), usual)
	require.ErrorContains(t, err, "00000002.history has more than")
}

func FuzzAHistoryReadsBack(f *testing.F) {
	f.Add("1\t0/30000A0\tno recovery target specified\n\n# a comment\n2\t0/5000000\t\n")
	f.Add(SkippedTimeline)
	f.Fuzz(func(t *testing.T, content string) {
		history, err := ParseHistory(3, []byte(content), usual)
		if err != nil {
			return
		}
		var written []byte
		for _, ancestor := range history.Ancestors {
			written = fmt.Appendf(written, "%d\t%s\n", ancestor.Timeline, FormatLSN(ancestor.End))
		}
		again, err := ParseHistory(3, written, usual)
		require.NoError(t, err)
		assert.Equal(t, history, again)
	})
}

func FuzzNamesAndPositionsReadBack(f *testing.F) {
	f.Add("0000000A0000000200000003")
	f.Add("00000002.history")
	f.Add("1F/3000060")
	f.Fuzz(func(t *testing.T, text string) {
		lsn := ParseLSN(text)
		assert.Equal(t, lsn, ParseLSN(FormatLSN(lsn)))

		segment, isSegment := usual.Parse(text)
		require.Equal(t, IsSegment(text), isSegment)
		// PostgreSQL writes no name whose last part counts past the end of a log.
		if isSegment && text[16:22] == "000000" {
			assert.Equal(t, text, usual.Name(segment))
			assert.Equal(t, segment.Timeline, TimelineOf(text))
		}
	})
}
