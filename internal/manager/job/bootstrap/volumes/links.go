package volumes

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/job"
)

// A data directory reaches the other volumes through symbolic links: pg_wal, and one in pg_tblspc for each tablespace.

func (s Set) pgWAL() string { return filepath.Join(s.DataDir, "pg_wal") }

// CheckLinks fails if an empty volume has taken the place of one that an earlier Job filled.
func (s Set) CheckLinks() error {
	links, err := filepath.Glob(filepath.Join(s.DataDir, "pg_tblspc", "*"))
	if err != nil {
		return fmt.Errorf("listing the tablespaces: %w", err)
	}
	for _, link := range append(links, s.pgWAL()) {
		target, isLink := linkTarget(link)
		if isLink && !disk.HasContent(target) {
			return job.Hopeless("%s is empty, though the data directory needs it; "+
				"delete all of the instance's PVCs, and it is made again", target)
		}
	}
	return nil
}

// RelinkTablespaces points the links of a copied data directory at this Pod's volumes, and returns their number.
// It fails unless every tablespace is on one of them.
func (s Set) RelinkTablespaces() (int, error) {
	dir := filepath.Join(s.DataDir, "pg_tblspc")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return 0, fmt.Errorf("listing the tablespaces: %w", err)
	}
	count := 0
	for _, entry := range entries {
		if entry.Type() != fs.ModeSymlink {
			continue
		}
		if err := s.relinkTablespace(filepath.Join(dir, entry.Name())); err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

func (s Set) relinkTablespace(link string) error {
	sourceLocation, err := os.Readlink(link)
	if err != nil {
		return err
	}
	location, err := s.locateTablespace(sourceLocation)
	if err != nil {
		return err
	}
	return s.relink(link, location)
}

// locateTablespace finds the files of a tablespace that a Pod like this one had at that location.
func (s Set) locateTablespace(sourceLocation string) (string, error) {
	name := filepath.Base(filepath.Dir(sourceLocation))
	if !strings.HasSuffix(sourceLocation, contract.TablespaceMount(name)+"/data") {
		return "", job.Hopeless("the source has a tablespace at %s, which belongs to no volume here", sourceLocation)
	}
	location, err := s.TablespaceDir(name)
	if err != nil {
		return "", err
	}
	if !disk.HasContent(location) {
		return "", job.Hopeless("the volume of the tablespace %q is empty; restore it from its snapshot too", name)
	}
	return location, nil
}

// StartEmptyWAL makes pg_wal for data whose WAL will all come from elsewhere.
func (s Set) StartEmptyWAL() error {
	if s.WALDir == "" {
		if err := os.RemoveAll(s.pgWAL()); err != nil {
			return err
		}
		return makeWALDir(s.pgWAL())
	}
	if info, err := os.Lstat(s.pgWAL()); err == nil && info.IsDir() {
		if err := os.RemoveAll(s.pgWAL()); err != nil {
			return err
		}
	}
	if err := makeWALDir(s.WALDir); err != nil {
		return err
	}
	return s.relink(s.pgWAL(), s.WALDir)
}

func makeWALDir(dir string) error {
	if err := disk.MakeDir(dir); err != nil {
		return err
	}
	return disk.MakeDir(filepath.Join(dir, "archive_status"))
}

// relink points a link at target durably, and in one step.
func (s Set) relink(link, target string) error {
	// This and the link itself may be the work of an attempt that was killed before it had synced them.
	if err := disk.Sync(target); err != nil {
		return err
	}
	if current, _ := linkTarget(link); current == target {
		return disk.SyncParents(link)
	}
	newLink := s.layout.Path(contract.DataMount, "link"+disk.Partial)
	if err := os.RemoveAll(newLink); err != nil {
		return err
	}
	if err := os.Symlink(target, newLink); err != nil {
		return err
	}
	return disk.Rename(newLink, link)
}

func linkTarget(path string) (target string, isLink bool) {
	target, err := os.Readlink(path)
	return target, err == nil
}
