package instance

import (
	"fmt"
	"maps"
	"slices"
	"syscall"

	"github.com/statehook/statehook/internal/pgpod"
)

// With less than this, PostgreSQL cannot make the two WAL segments that a start may need.
const minFreeBytes = 33 << 20

// checkSpace names the field that cures a full volume.
func (m *manager) checkSpace() error {
	fields := map[string]string{pgpod.DataMount: "spec.storage", pgpod.WALMount: "spec.walStorage"}
	for i, tablespace := range m.in.Spec.Tablespaces {
		fields[pgpod.TablespaceMount(tablespace.Name)] = fmt.Sprintf("spec.tablespaces[%d].storage", i)
	}
	for _, mount := range slices.Sorted(maps.Keys(fields)) {
		var stat syscall.Statfs_t
		// A small tablespace is not full just because it is small.
		if syscall.Statfs(m.Path(mount), &stat) == nil && stat.Bavail*uint64(stat.Bsize) < minFreeBytes && stat.Bavail < stat.Blocks/4 {
			return fmt.Errorf("%s; raise %s.size", pgpod.DiskFull, fields[mount])
		}
	}
	return nil
}
