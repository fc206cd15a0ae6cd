package wal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A file's status is an empty file in archive_status, which has its name and one of these suffixes. PostgreSQL keeps
// a file until its status has changed from ready to done. The files that are ready are called the queue.
const (
	readySuffix = ".ready"
	doneSuffix  = ".done"
)

// Dir is a data directory's pg_wal.
type Dir struct {
	Path string
	SegmentSize
}

// In returns the WAL of a data directory.
func In(dataDir string, size SegmentSize) Dir {
	return Dir{Path: filepath.Join(dataDir, "pg_wal"), SegmentSize: size}
}

// File is the path of a file of WAL.
func (d Dir) File(name string) string { return filepath.Join(d.Path, name) }

// StatusDir is archive_status. No method here syncs it.
func (d Dir) StatusDir() string { return filepath.Join(d.Path, "archive_status") }

func (d Dir) status(name string) string { return filepath.Join(d.StatusDir(), name) }

// Files lists the directory.
func (d Dir) Files() (Listing, error) { return list(d.Path) }

// Has reports whether the file is there. A segment must also be whole, which it may not be after a broken rewind.
func (d Dir) Has(name string) bool {
	info, err := os.Stat(d.File(name))
	if err != nil {
		return false
	}
	return !IsSegment(name) || info.Size() == int64(d.SegmentSize)
}

// Queue lists the files that wait for the archive.
func (d Dir) Queue() (Listing, error) {
	statuses, err := list(d.StatusDir())
	return Queued(statuses), err
}

// Queued returns the queue, given the names in archive_status.
func Queued(statuses []string) Listing {
	var names []string
	for _, status := range statuses {
		if name, queued := strings.CutSuffix(status, readySuffix); queued {
			names = append(names, name)
		}
	}
	return NewListing(names)
}

// Hold keeps PostgreSQL from recycling a file that is about to be queued again.
func (d Dir) Hold(name string) error { return os.RemoveAll(d.status(name + doneSuffix)) }

// Enqueue makes a file wait for the archive, also if it has been there before.
func (d Dir) Enqueue(name string) error {
	if err := d.Hold(name); err != nil {
		return err
	}
	return os.WriteFile(d.status(name+readySuffix), nil, 0o600)
}

// Dequeue marks a file as archived. It is for a stopped server: a running one does that when its archive_command
// succeeds.
func (d Dir) Dequeue(name string) error {
	err := os.Rename(d.status(name+readySuffix), d.status(name+doneSuffix))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// IsDone reports whether the archive has the file, or does not need it.
func (d Dir) IsDone(name string) bool {
	_, err := os.Stat(d.status(name + doneSuffix))
	return err == nil
}

// Remove deletes a file and its status.
func (d Dir) Remove(name string) error {
	if err := os.RemoveAll(d.File(name)); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(d.status(name+doneSuffix)), os.RemoveAll(d.status(name+readySuffix)))
}

// History is that of the given timeline or, if the directory lacks that, of the newest one before it.
// A promotion that was cut short may have left the file of a later one.
func (d Dir) History(timeline uint64) (History, error) {
	files, err := d.Files()
	if err != nil {
		return History{}, err
	}
	for _, name := range slices.Backward(files) {
		if !IsHistory(name) || TimelineOf(name) > timeline {
			continue
		}
		content, err := os.ReadFile(d.File(name))
		if err != nil {
			return History{}, err
		}
		if string(content) != SkippedTimeline {
			return ParseHistory(TimelineOf(name), content, d.SegmentSize)
		}
	}
	return History{SegmentSize: d.SegmentSize, Timeline: 1}, nil
}

// RemoveLastSkipped removes the files of skipped timelines that no real one follows yet. A standby would take the last
// of them for the timeline to follow, and refuse to start.
func (d Dir) RemoveLastSkipped() error {
	files, err := d.Files()
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(files) {
		if !IsHistory(name) {
			continue
		}
		content, err := os.ReadFile(d.File(name))
		if err != nil || string(content) != SkippedTimeline {
			return err
		}
		if err := d.Remove(name); err != nil {
			return err
		}
	}
	return nil
}

func list(dir string) (Listing, error) {
	entries, err := os.ReadDir(dir)
	names := make(Listing, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}
