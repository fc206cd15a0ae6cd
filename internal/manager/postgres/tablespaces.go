package postgres

import (
	"errors"
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
)

// hasVolume is false of a tablespace that is newer than this Pod. The Pod is then about to be replaced.
func (l Layout) hasVolume(tablespace v1alpha1.Tablespace) bool {
	return disk.Exists(l.Path(contract.TablespaceMount(tablespace.Name)))
}

// UsableTablespaces are those whose volumes this Pod has, and all other instances too.
func (l Layout) UsableTablespaces(in *Input) []v1alpha1.Tablespace {
	var usable []v1alpha1.Tablespace
	for _, tablespace := range in.Spec.Tablespaces {
		if l.hasVolume(tablespace) && !slices.Contains(in.Plan.PendingTablespaces, tablespace.Name) {
			usable = append(usable, tablespace)
		}
	}
	return usable
}

// MakeTablespaceDirs must come before any replay, which fails on the creation of a tablespace that has no directory.
func (l Layout) MakeTablespaceDirs(spec *v1alpha1.ClusterSpec) error {
	var errs []error
	for _, tablespace := range spec.Tablespaces {
		dir := l.TablespaceDir(tablespace.Name)
		if l.hasVolume(tablespace) && !disk.Exists(dir) {
			errs = append(errs, disk.MakeDir(dir))
		}
	}
	return errors.Join(errs...)
}
