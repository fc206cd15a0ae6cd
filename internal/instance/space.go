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
	walMount := pgpod.DataMount
	if m.in.Spec.WalStorage != nil {
		walMount = pgpod.WALMount
	}
	for _, mount := range slices.Sorted(maps.Keys(fields)) {
		var stat syscall.Statfs_t
		// A small volume is not full just because it is small.
		share := uint64(20)
		if mount == walMount {
			share = 4
		}
		if syscall.Statfs(m.Path(mount), &stat) == nil && stat.Bavail*uint64(stat.Bsize) < minFreeBytes && stat.Bavail < stat.Blocks/share {
			return fmt.Errorf("%s; raise %s.size", pgpod.DiskFull, fields[mount])
		}
	}
	return nil
}
