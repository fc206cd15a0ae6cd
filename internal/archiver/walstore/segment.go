package walstore

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// A segment is a series of pages, each with a header. Records run through the pages. These parts of the format are
// the same in every version of PostgreSQL that statehook runs. Numbers are in the machine's byte order.
const (
	minSegmentSize = 1 << 20
	maxSegmentSize = 1 << 30

	pageHeaderSize    = 24
	segmentHeaderSize = 40
	recordHeaderSize  = 24
	recordAlignment   = 8
)

// segmentHeader is that of a segment's first page.
type segmentHeader struct {
	// address is the segment's position in the WAL.
	address uint64
	// continued is the number of bytes that a record of the segment before has left to come.
	continued             int64
	segmentSize, pageSize int64
}

func isPowerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }

func isSegmentSize(size int64) bool {
	return isPowerOfTwo(size) && minSegmentSize <= size && size <= maxSegmentSize
}

func readSegmentHeader(segment io.ReaderAt) (header segmentHeader, isValid bool) {
	var raw [segmentHeaderSize]byte
	if _, err := segment.ReadAt(raw[:], 0); err != nil {
		return segmentHeader{}, false
	}
	header = segmentHeader{
		address:     binary.NativeEndian.Uint64(raw[8:]),
		continued:   int64(binary.NativeEndian.Uint32(raw[16:])),
		segmentSize: int64(binary.NativeEndian.Uint32(raw[32:])),
		pageSize:    int64(binary.NativeEndian.Uint32(raw[36:])),
	}
	isPageSize := isPowerOfTwo(header.pageSize) && 1<<10 <= header.pageSize && header.pageSize <= 1<<16
	return header, isSegmentSize(header.segmentSize) && isPageSize
}

var (
	errEndOfSegment = errors.New("the record goes on in the next segment")
	errNoRecord     = errors.New("there is no further record")
)

// usedLength is the offset at which a segment's last record ends. For a file that is not WAL, it is the whole size.
func usedLength(segment io.ReaderAt, size int64) (int64, error) {
	header, isValid := readSegmentHeader(segment)
	if !isValid || header.segmentSize != size {
		return size, nil
	}
	records := &recordReader{segment: segment, header: header, offset: segmentHeaderSize}
	used := records.offset
	_, err := io.CopyN(io.Discard, records, header.continued)
	for isSwitch := false; err == nil; {
		used = records.offset
		if isSwitch {
			return used, nil
		}
		isSwitch, err = records.skipRecord()
	}
	switch {
	case errors.Is(err, errEndOfSegment):
		return size, nil
	case errors.Is(err, errNoRecord):
		return used, nil
	}
	return 0, err
}

// recordReader reads a segment without the headers of its pages.
type recordReader struct {
	segment io.ReaderAt
	header  segmentHeader
	offset  int64
}

func (r *recordReader) Read(p []byte) (int, error) {
	if r.offset == r.header.segmentSize {
		return 0, errEndOfSegment
	}
	if r.offset%r.header.pageSize == 0 {
		var page [pageHeaderSize]byte
		if _, err := r.segment.ReadAt(page[:], r.offset); err != nil {
			return 0, err
		}
		// A page that is left from a recycled segment has its old address.
		if binary.NativeEndian.Uint64(page[8:]) != r.header.address+uint64(r.offset) {
			return 0, errNoRecord
		}
		r.offset += pageHeaderSize
	}
	leftInPage := r.header.pageSize - r.offset%r.header.pageSize
	n, err := r.segment.ReadAt(p[:min(int64(len(p)), leftInPage)], r.offset)
	r.offset += int64(n)
	return n, err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// skipRecord checks the next record. A switch is one that closes the segment early.
func (r *recordReader) skipRecord() (isSwitch bool, err error) {
	r.offset += -r.offset & (recordAlignment - 1)
	var header [recordHeaderSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return false, err
	}
	length := int64(binary.NativeEndian.Uint32(header[:]))
	if length < recordHeaderSize {
		return false, errNoRecord
	}
	// The checksum covers the body, and then the header up to the checksum itself.
	const checksumOffset = 20
	checksum := crc32.New(castagnoli)
	if _, err := io.CopyN(checksum, r, length-recordHeaderSize); err != nil {
		return false, err
	}
	_, _ = checksum.Write(header[:checksumOffset])
	if checksum.Sum32() != binary.NativeEndian.Uint32(header[checksumOffset:]) {
		return false, errNoRecord
	}
	const xlogManager, xlogSwitch = 0, 0x40
	kind, manager := header[16]&0xF0, header[17]
	return manager == xlogManager && kind == xlogSwitch, nil
}
