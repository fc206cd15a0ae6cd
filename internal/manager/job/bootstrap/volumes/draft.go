package volumes

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

// A draft is a data directory that is still being written. It changes its name twice:
//
//	pgdata.statehook-partial  is being written, and a retry clears it
//	pgdata.statehook-whole    is complete and on disk, and a retry only publishes it
//	pgdata                    is published, and no Job changes it again
//
// The directories on the WAL and tablespace volumes cannot be renamed, because the WAL holds their paths. So a marker
// file beside each of them says that its content is a draft's. Every marker is gone before the final name appears.
type draft struct {
	partialDir, wholeDir, finalDir string
	// otherDirs are the directories on the WAL and tablespace volumes.
	otherDirs []string
	stage     StageFile
}

func markerOf(dir string) string { return dir + ".statehook-claim" }

func (s Set) draft() draft {
	otherDirs := slices.Sorted(maps.Values(s.Tablespaces))
	if s.WALDir != "" {
		otherDirs = append(otherDirs, s.WALDir)
	}
	finalDir := s.layout.Path(contract.DataDir)
	return draft{
		partialDir: finalDir + disk.Partial,
		wholeDir:   finalDir + ".statehook-whole",
		finalDir:   finalDir,
		otherDirs:  otherDirs,
		stage:      s.StageFile(),
	}
}

// IsDraft is true of the set that [Set.Fill] hands out. A crash cannot harm a draft, since a retry clears it.
func (s Set) IsDraft() bool { return s.DataDir == s.draft().partialDir }

// Fill makes the data directory, unless there is one. write gets empty directories, and need not sync what it writes.
// Its work gets the data directory's name only once it is complete and on disk.
func (s Set) Fill(ctx context.Context, write func(Set) error) error {
	if s.HasDataDir() {
		slog.Info("the data directory exists, and is left as it is")
		return s.CheckLinks()
	}
	d := s.draft()
	if !disk.Exists(d.wholeDir) {
		if err := d.refuseOtherData(); err != nil {
			return err
		}
		if err := d.begin(); err != nil {
			return fmt.Errorf("clearing the volumes: %w", err)
		}
		s.DataDir = d.partialDir
		if err := write(s); err != nil {
			return err
		}
		if err := d.complete(ctx); err != nil {
			return fmt.Errorf("syncing the data to disk: %w", err)
		}
	}
	if err := d.publish(); err != nil {
		return fmt.Errorf("giving the data directory its name: %w", err)
	}
	return nil
}

func (d draft) refuseOtherData() error {
	for _, dir := range slices.Concat(d.otherDirs, []string{d.finalDir}) {
		if disk.HasContent(dir) && !disk.Exists(markerOf(dir)) {
			return job.Hopeless("%s holds files that this Job did not write, and is left alone; "+
				"give the Cluster empty volumes", dir)
		}
	}
	return nil
}

// begin clears what an earlier attempt wrote, and marks the directories as a draft's.
func (d draft) begin() error {
	if disk.Exists(d.partialDir) {
		slog.Info("clearing the work of an earlier attempt")
	}
	if err := os.RemoveAll(d.partialDir); err != nil {
		return err
	}
	for _, dir := range d.otherDirs {
		// Removing comes first, because the volume may be full.
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := disk.Write(markerOf(dir), nil); err != nil {
			return err
		}
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// complete syncs the draft with its WAL and tablespaces, and then says by its name that it is whole.
func (d draft) complete(ctx context.Context) error {
	progress.Say(ctx, "syncing the data to disk")
	if err := postgres.RunProgram(ctx, "initdb", "--pgdata", d.partialDir, "--sync-only"); err != nil {
		return err
	}
	// initdb syncs what is inside these, but not their own names.
	if err := disk.SyncParents(d.otherDirs...); err != nil {
		return err
	}
	return disk.Rename(d.partialDir, d.wholeDir)
}

// publish removes the markers, and gives a whole draft its final name.
func (d draft) publish() error {
	for _, dir := range d.otherDirs {
		if err := disk.Remove(markerOf(dir)); err != nil {
			return err
		}
	}
	if err := d.stage.Write(StageFinished); err != nil {
		return err
	}
	return disk.Rename(d.wholeDir, d.finalDir)
}
