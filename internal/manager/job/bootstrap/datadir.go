package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// The functions of this file change a stopped data directory that is a copy of another server's.

// These files make PostgreSQL start as a replica, or recover from an archive.
const (
	standbySignal  = "standby.signal"
	recoverySignal = "recovery.signal"
)

var (
	// sourceSetting matches the lines that tie a server to its source's peers and archive.
	sourceSetting = regexp.MustCompile(`(?i)^\s*(primary_|recovery_(target|end|min)|archive_|restore_command|` +
		`promote_trigger_file|synchronous_standby_names|synchronized_standby_slots|external_pid_file)`)
	// initdbSetting matches the lines that initdb has chosen, and that change what queries return.
	initdbSetting = regexp.MustCompile(`(?i)^\s*(datestyle|timezone|default_text_search_config)\s*=`)
)

// initdbDefaults is what initdb usually writes, where PostgreSQL's built-in default differs.
const initdbDefaults = `shared_buffers = 128MB
timezone = UTC
log_timezone = UTC
default_text_search_config = 'pg_catalog.english'
`

func writeSignal(dataDir, name string) error {
	if err := disk.Write(filepath.Join(dataDir, name), nil); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	return nil
}

// removeSourceState removes what belonged to the server that ran on the original: its replication slots, the files
// of its process, and its settings for replication and archiving.
func removeSourceState(dataDir string) error {
	slots := filepath.Join(dataDir, "pg_replslot")
	var errs []error
	errs = append(errs, os.RemoveAll(slots))
	errs = append(errs, os.Mkdir(slots, 0o700))
	for _, name := range []string{"postmaster.pid", "postmaster.opts", standbySignal, recoverySignal} {
		errs = append(errs, os.RemoveAll(filepath.Join(dataDir, name)))
	}
	isKept := func(line string) bool { return !sourceSetting.MatchString(line) }
	errs = append(errs, filterLines(filepath.Join(dataDir, "postgresql.auto.conf"), "", isKept))
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("removing the source's slots and settings: %w", err)
	}
	return nil
}

// detachFromSource makes a copy the start of a Cluster of its own.
func detachFromSource(dataDir string) error {
	if err := removeSourceState(dataDir); err != nil {
		return err
	}
	// The source's postgresql.conf may be absent, as on Debian, or name files that only the source's machine has.
	err := filterLines(filepath.Join(dataDir, "postgresql.conf"), initdbDefaults, initdbSetting.MatchString)
	if err != nil {
		return fmt.Errorf("replacing the source's configuration: %w", err)
	}
	if err := disk.Write(filepath.Join(dataDir, "pg_ident.conf"), nil); err != nil {
		return fmt.Errorf("removing the source's user name maps: %w", err)
	}
	return barman.StartLineage(dataDir)
}

// filterLines replaces a file, which may be absent, with a header and some of its lines. It can be repeated.
func filterLines(path, header string, isKept func(line string) bool) error {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	filtered := []byte(header)
	for line := range strings.Lines(strings.TrimPrefix(string(content), header)) {
		if isKept(line) {
			filtered = append(filtered, line...)
		}
	}
	return disk.Write(path, filtered)
}

// resetArchiveQueue decides what a new primary will put into its own archive: its timeline's history, and the
// unbroken run of segments that leads to its last checkpoint. Older files are the source's, and the WAL between them
// and that run is gone.
func resetArchiveQueue(ctx context.Context, dataDir string) error {
	control, err := postgres.ReadControl(ctx, dataDir)
	if err != nil {
		return err
	}
	dir := wal.In(dataDir, control.SegmentSize())
	queue, err := dir.Queue()
	if err != nil {
		return err
	}
	first, _ := dir.Parse(control.RedoSegment())
	for queue.Has(dir.Name(first.Previous())) {
		first = first.Previous()
	}
	files, err := dir.Files()
	if err != nil {
		return err
	}
	for _, name := range files {
		isOlderWAL := wal.TimelineOf(name) != 0 && !wal.IsHistory(name) && name < dir.Name(first)
		switch {
		case name == wal.HistoryFile(first.Timeline):
			err = dir.Enqueue(name)
		case isOlderWAL:
			err = markArchived(dir, name)
		}
		if err != nil {
			return fmt.Errorf("setting the archive status of %s: %w", name, err)
		}
	}
	return disk.Sync(dir.StatusDir())
}

// markArchived also gives a status to a file that has none. PostgreSQL would queue that before it removes it.
func markArchived(dir wal.Dir, name string) error {
	if err := dir.Enqueue(name); err != nil {
		return err
	}
	return dir.Dequeue(name)
}
