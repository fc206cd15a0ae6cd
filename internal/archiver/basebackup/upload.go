package basebackup

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/archiver/replication"
)

const (
	// defaultPartBytes is far below each provider's limit for an object, and lets a restore download several at once.
	defaultPartBytes = 4 << 30
	copyBufferBytes  = 256 << 10
)

func (a *attempt) uploadFiles(ctx context.Context, backup *replication.Backup) error {
	for _, directory := range backup.Directories {
		files, err := backup.Next(ctx)
		if err != nil {
			return err
		}
		if err := a.uploadDirectory(ctx, directory.OID, files); err != nil {
			return err
		}
	}
	manifest, err := backup.Next(ctx)
	if err != nil {
		return err
	}
	return a.upload(ctx, manifestName, codec.Gzip, func(object io.Writer) error {
		_, err := io.Copy(object, manifest)
		return err
	})
}

// uploadDirectory turns the server's tar file into one or more objects. No file is split.
func (a *attempt) uploadDirectory(ctx context.Context, oid uint32, files io.Reader) error {
	from := &splitter{
		attempt:   a,
		isDataDir: oid == dataDirOID,
		reader:    tar.NewReader(files),
		buffer:    make([]byte, copyBufferBytes),
		// The server leaves out the directory itself, from which barman-cloud takes the mode that PostgreSQL needs.
		next: &tar.Header{Typeflag: tar.TypeDir, Name: "./", Mode: 0o700, ModTime: time.Now()},
	}
	for part := 0; from.next != nil; part++ {
		if err := a.upload(ctx, tarName(oid, part)+a.Compression.Suffix(), a.Compression, from.writePart); err != nil {
			return err
		}
	}
	_, err := io.Copy(io.Discard, files)
	return err
}

// splitter copies the entries of one tar file into several.
type splitter struct {
	attempt   *attempt
	isDataDir bool
	reader    *tar.Reader
	buffer    []byte
	// next is the entry whose content the reader is at. It is nil after the last.
	next *tar.Header
}

func (s *splitter) writePart(object io.Writer) error {
	part := tar.NewWriter(object)
	limit := cmp.Or(s.attempt.PartBytes, defaultPartBytes)
	var size int64
	for s.next != nil && (size == 0 || size+s.next.Size <= limit) {
		size += s.next.Size
		if err := s.copyEntry(part); err != nil {
			return err
		}
		if err := s.advance(); err != nil {
			return err
		}
	}
	return part.Close()
}

func (s *splitter) copyEntry(part *tar.Writer) error {
	// The writer is to choose a format that can hold the entry.
	s.next.Format = tar.FormatUnknown
	if err := part.WriteHeader(s.next); err != nil {
		return err
	}
	if s.next.Size == 0 {
		return nil
	}
	_, err := io.CopyBuffer(part, countingReader{s.reader, s.attempt.noteCopied}, s.buffer)
	return err
}

func (s *splitter) advance() error {
	for {
		header, err := s.reader.Next()
		if errors.Is(err, io.EOF) {
			s.next = nil
			return nil
		}
		if err != nil {
			return err
		}
		// The links lead to the tablespaces, and whoever restores makes them anew.
		isLeftOut := header.Typeflag == tar.TypeSymlink || (s.isDataDir && isSignalFile(path.Clean(header.Name)))
		if !isLeftOut {
			s.next = header
			return nil
		}
	}
}

// isSignalFile is true of the file by which a restored backup of a replica would start as a replica.
func isSignalFile(name string) bool { return name == "standby.signal" }

func (a *attempt) noteCopied(bytes int64) {
	a.info.extras.FileBytes += bytes
	progress := protocol.Progress{Bytes: a.info.extras.FileBytes}
	// Nobody knows beforehand how much has changed, or how much the database will grow.
	if a.info.parent() == "" && progress.Bytes < a.info.size() {
		progress.Total = a.info.size()
	}
	a.report(progress)
}

// upload stores what write writes, while it does.
func (a *attempt) upload(ctx context.Context, name string, compression codec.Codec, write func(io.Writer) error) error {
	key := a.key(name)
	a.written = append(a.written, key)
	content, producer := io.Pipe()
	var size int64
	stored := make(chan error, 1)
	go func() {
		err := a.Bucket.Put(ctx, key, content, a.Put)
		// This ends a write that nobody would read.
		content.CloseWithError(errUploadEnded)
		stored <- err
	}()
	writeErr := compress(countingWriter{producer, &size}, compression, write)
	producer.CloseWithError(writeErr)
	putErr := <-stored
	switch {
	case writeErr != nil && !errors.Is(writeErr, errUploadEnded):
		return fmt.Errorf("receiving %s from the server: %w", name, writeErr)
	case putErr != nil || writeErr != nil:
		return cmp.Or(putErr, writeErr)
	}
	a.info.extras.Objects[name] = size
	return nil
}

var errUploadEnded = errors.New("the upload has ended early")

func compress(object io.Writer, compression codec.Codec, write func(io.Writer) error) error {
	// Some compressors write a few bytes at a time, and each write to a pipe wakes its reader.
	buffered := bufio.NewWriterSize(object, copyBufferBytes)
	compressor, err := compression.NewParallelWriter(buffered)
	if err != nil {
		return err
	}
	err = write(compressor)
	// This also stops the compressor's goroutines.
	closeErr := compressor.Close()
	if err != nil || closeErr != nil {
		return cmp.Or(err, closeErr)
	}
	return buffered.Flush()
}

type countingReader struct {
	reader io.Reader
	note   func(bytes int64)
}

// Read implements [io.Reader].
func (c countingReader) Read(buffer []byte) (int, error) {
	count, err := c.reader.Read(buffer)
	c.note(int64(count))
	return count, err
}

type countingWriter struct {
	writer io.Writer
	total  *int64
}

// Write implements [io.Writer].
func (c countingWriter) Write(content []byte) (int, error) {
	count, err := c.writer.Write(content)
	*c.total += int64(count)
	return count, err
}
