package basebackup

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
)

// tarTrailerBytes is the size of the two empty blocks that end a tar file.
const tarTrailerBytes = 1024

// unpacker writes the entries of one tar object into a directory. It makes no symbolic link, so a path that stays in
// the directory by its text also does on the disk.
type unpacker struct {
	dir string
	// manifestPrefix leads from the data directory to dir, in the manifest's paths.
	manifestPrefix string
	checklist      *checklist
	// isNeeded says whether an entry is written, or only checked.
	isNeeded func(name string) bool
	buffer   []byte
}

func (u unpacker) unpack(object *download) error {
	var position int64
	entries := tar.NewReader(countingReader{object, func(bytes int64) { position += bytes }})
	for {
		endOfPrevious := position
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF) && position-endOfPrevious < tarTrailerBytes:
			// Package tar accepts a file that was cut between two entries.
			return object.explain(io.ErrUnexpectedEOF)
		case errors.Is(err, io.EOF):
			return object.finish()
		case err != nil:
			return object.explain(err)
		}
		err = u.unpackEntry(header, entries)
		if isDiskError(err) {
			return err
		}
		if err != nil {
			return object.explain(err)
		}
	}
}

func isDiskError(err error) bool {
	_, isPathError := errors.AsType[*fs.PathError](err)
	_, isLinkError := errors.AsType[*os.LinkError](err)
	return isPathError || isLinkError
}

func (u unpacker) unpackEntry(header *tar.Header, content io.Reader) error {
	name := path.Clean(header.Name)
	if !filepath.IsLocal(name) {
		return fmt.Errorf("its path %q leaves the directory", header.Name)
	}
	switch header.Typeflag {
	case tar.TypeDir:
		if !u.isNeeded(name) {
			return nil
		}
		return os.MkdirAll(filepath.Join(u.dir, name), 0o700)
	case tar.TypeReg:
		return u.unpackFile(name, content)
	case tar.TypeLink:
		// barman-cloud stores the second name of a file in this way.
		if !filepath.IsLocal(header.Linkname) {
			return fmt.Errorf("its link to %q leaves the directory", header.Linkname)
		}
		return os.Link(filepath.Join(u.dir, header.Linkname), filepath.Join(u.dir, name))
	}
	// PostgreSQL's own backups leave these out too.
	slog.Warn("a symbolic link or special file of the backup is left out", "path", name)
	_, err := io.Copy(io.Discard, content)
	return err
}

func (u unpacker) unpackFile(name string, content io.Reader) error {
	checksum := newChecksum()
	var size int64
	content = io.TeeReader(content, countingWriter{checksum, &size})
	var err error
	if u.isNeeded(name) {
		err = writeFile(filepath.Join(u.dir, name), content, u.buffer)
	} else {
		_, err = io.Copy(io.Discard, content)
	}
	if err != nil {
		return err
	}
	return u.checklist.tick(u.manifestPrefix+name, fingerprint{size: size, checksum: checksum.Sum32()})
}

// writeFile also makes the directory, whose own entry may be in another object. It does not sync.
func writeFile(path string, content io.Reader, buffer []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	// Without its other methods, the file lets the buffer be used.
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, buffer)
	return errors.Join(err, file.Close())
}
