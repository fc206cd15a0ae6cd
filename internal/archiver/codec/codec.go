// Package codec has the compressions of barman-cloud, as streams. It touches only the streams that it is given.
package codec

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	bzip2writer "github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/klauspost/pgzip"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

// Codec is a compression, by its name in a spec.
type Codec string

// The compressions.
const (
	None   Codec = ""
	Gzip   Codec = "gzip"
	Bzip2  Codec = "bzip2"
	Snappy Codec = "snappy"
	LZ4    Codec = "lz4"
	XZ     Codec = "xz"
	Zstd   Codec = "zstd"
)

var suffixes = map[Codec]string{Gzip: ".gz", Bzip2: ".bz2", Snappy: ".snappy", LZ4: ".lz4", XZ: ".xz", Zstd: ".zst"}

const (
	// On pgbench's WAL, this gives 5% more bytes than barman-cloud's levels 6 and 9, and is several times as fast.
	gzipLevel = 4
	// A parallel writer holds a few blocks for each core, so both are limited.
	parallelBlockSize = 1 << 20
	maxCores          = 8
	readBufferSize    = 256 << 10
)

// Named returns the compression that a spec names.
func Named(name string) (Codec, error) {
	codec := Codec(name)
	if codec != None && codec.Suffix() == "" {
		return None, fmt.Errorf("there is no compression %q", name)
	}
	return codec, nil
}

// CutSuffix returns a key without the suffix of its compression, and that compression.
func CutSuffix(key string) (string, Codec) {
	for codec, suffix := range suffixes {
		if plain, found := strings.CutSuffix(key, suffix); found {
			return plain, codec
		}
	}
	return key, None
}

// Suffix ends the key of an object that has this compression, as in ".gz".
func (c Codec) Suffix() string { return suffixes[c] }

// NewWriter compresses on one core. Closing the result ends the stream, and leaves w open.
func (c Codec) NewWriter(w io.Writer) (io.WriteCloser, error) {
	switch c {
	case Gzip:
		return gzip.NewWriterLevel(w, gzipLevel)
	case Bzip2:
		return bzip2writer.NewWriter(w, nil)
	case Snappy:
		return s2.NewWriter(w, s2.WriterSnappyCompat(), s2.WriterConcurrency(1)), nil
	case LZ4:
		writer := lz4.NewWriter(w)
		return onlyWriter{writer}, writer.Apply(lz4.BlockSizeOption(lz4.Block1Mb))
	case XZ:
		return xz.NewWriter(w)
	case Zstd:
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	}
	return uncompressed{w}, nil
}

// NewParallelWriter is [Codec.NewWriter] for one long stream. With gzip it uses several cores, and still writes a
// single member, which is all that Python reads of a streamed tar file.
func (c Codec) NewParallelWriter(w io.Writer) (io.WriteCloser, error) {
	if c != Gzip {
		return c.NewWriter(w)
	}
	writer, err := pgzip.NewWriterLevel(w, gzipLevel)
	if err != nil {
		return nil, err
	}
	return writer, writer.SetConcurrency(parallelBlockSize, 2*min(runtime.GOMAXPROCS(0), maxCores))
}

// NewReader decompresses. Closing the result leaves r open.
//
// A stream that is corrupt or cut short fails, but only by the time that it has been read to its end. Snappy and [None]
// have no mark for their end, so the caller must check that what it has read is whole.
func (c Codec) NewReader(r io.Reader) (io.ReadCloser, error) {
	if c == None {
		return io.NopCloser(r), nil
	}
	buffered := bufio.NewReaderSize(r, readBufferSize)
	// Some libraries take an empty stream for a whole one.
	if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	switch c {
	case Gzip:
		return gzip.NewReader(buffered)
	case Bzip2:
		return io.NopCloser(bzip2.NewReader(buffered)), nil
	case Snappy:
		return io.NopCloser(s2.NewReader(buffered)), nil
	case LZ4:
		return io.NopCloser(onlyReader{lz4.NewReader(buffered)}), nil
	case XZ:
		reader, err := xz.NewReader(buffered)
		return io.NopCloser(reader), err
	}
	reader, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return reader.IOReadCloser(), nil
}

type uncompressed struct{ io.Writer }

func (uncompressed) Close() error { return nil }

// These hide the ReadFrom and WriteTo of lz4, which work only as the one call on a stream.
type (
	onlyWriter struct{ io.WriteCloser }
	onlyReader struct{ io.Reader }
)
