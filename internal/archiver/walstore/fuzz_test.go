package walstore

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/codec"
)

// emptyRecord has a header with the right checksum, and no body.
func emptyRecord() []byte {
	record := make([]byte, recordHeaderSize-crc32.Size)
	binary.NativeEndian.PutUint32(record, recordHeaderSize)
	return binary.NativeEndian.AppendUint32(record, crc32.Checksum(record, castagnoli))
}

func FuzzTheLastRecordEndsInsideItsSegment(f *testing.F) {
	header := emptySegment(minSegmentSize)[:segmentHeaderSize]
	f.Add(slices.Clone(header))
	f.Add(slices.Concat(header, emptyRecord(), emptyRecord()))
	f.Fuzz(func(t *testing.T, beginning []byte) {
		segment := make([]byte, minSegmentSize)
		copy(segment, beginning)
		used, err := usedLength(bytes.NewReader(segment), minSegmentSize)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, used, int64(segmentHeaderSize))
		assert.LessOrEqual(t, used, int64(minSegmentSize))
	})
}

func FuzzAFileIsFoundOnlyUnderItsOwnKey(f *testing.F) {
	f.Add(segmentKey + ".partial.gz")
	f.Add("wals/00000002.history")
	f.Add("wals/../" + segmentName)
	f.Fuzz(func(t *testing.T, key string) {
		name, isWAL := nameOf(key)
		if !isWAL {
			return
		}
		assert.NotContains(t, name, "/")
		plain, err := keyOf(name)
		require.NoError(t, err)
		_, compression := codec.CutSuffix(key)
		assert.Equal(t, key, plain+compression.Suffix())
	})
}
