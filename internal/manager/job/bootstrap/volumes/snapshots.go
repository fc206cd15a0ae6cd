package volumes

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/job"
)

// Snapshots describes volumes that were made from snapshots, and not filled by this Job.
type Snapshots struct {
	// OfRunningServer is true if they were taken during a backup, and so at different moments.
	OfRunningServer bool
	// HaveLaterWAL is true if an archive or a primary has the WAL that follows them.
	HaveLaterWAL bool
}

// AdoptSnapshots checks that the volumes can become one consistent database, and links them. It then removes the
// files that the source's manager kept beside the data directory.
//
// It does not move WAL to a volume that the source lacked. A retry would take that for a snapshot of a second volume.
func (s Set) AdoptSnapshots(snapshots Snapshots) error {
	if err := s.linkSnapshots(snapshots); err != nil {
		return err
	}
	if err := s.removeManagerFiles(); err != nil {
		return fmt.Errorf("removing the files of the source's manager: %w", err)
	}
	return nil
}

func (s Set) linkSnapshots(snapshots Snapshots) error {
	tablespaces, err := s.RelinkTablespaces()
	if err != nil {
		return err
	}
	_, hadWALVolume := linkTarget(s.pgWAL())
	hadSeveralVolumes := hadWALVolume || tablespaces > 0
	switch {
	case hadSeveralVolumes && snapshots.OfRunningServer && !snapshots.HaveLaterWAL:
		return job.Hopeless("snapshots of several volumes of a running server agree only after a replay " +
			"from its WAL archive; name that in spec.bootstrap.recovery.source")
	case hadWALVolume && s.WALDir != "" && disk.HasContent(s.WALDir):
		return s.relink(s.pgWAL(), s.WALDir)
	case hadWALVolume && !snapshots.HaveLaterWAL:
		return job.Hopeless("the source kept its WAL on a volume of its own; restore that from its snapshot too")
	case hadWALVolume:
		return s.StartEmptyWAL()
	case s.WALDir == "" && !disk.HasContent(s.pgWAL()):
		return s.StartEmptyWAL()
	case disk.HasContent(s.pgWAL()):
		return nil
	}
	// The source, or an older manager's attempt, was in the middle of a move.
	return s.layout.PlaceWAL()
}

func (s Set) removeManagerFiles() error {
	files, err := filepath.Glob(s.layout.Path(contract.DataMount, "statehook-*"))
	for _, file := range files {
		err = errors.Join(err, os.RemoveAll(file))
	}
	return err
}

// WriteBackupLabel puts what pg_backup_stop returned into the data directory, with this Pod's locations of the
// tablespaces. Snapshots of a stopped server have no label, and need none.
func (s Set) WriteBackupLabel(label, sourceTablespaceMap []byte) error {
	if len(label) == 0 {
		return nil
	}
	var tablespaceMap []byte
	for line := range strings.Lines(string(sourceTablespaceMap)) {
		oid, sourceLocation, _ := strings.Cut(strings.TrimSpace(line), " ")
		location, err := s.locateTablespace(sourceLocation)
		if err != nil {
			return err
		}
		tablespaceMap = fmt.Appendf(tablespaceMap, "%s %s\n", oid, location)
	}
	if len(tablespaceMap) > 0 {
		if err := disk.Write(filepath.Join(s.DataDir, "tablespace_map"), tablespaceMap); err != nil {
			return fmt.Errorf("writing the tablespace map: %w", err)
		}
	}
	if err := disk.Write(filepath.Join(s.DataDir, "backup_label"), label); err != nil {
		return fmt.Errorf("writing the backup label: %w", err)
	}
	return nil
}
