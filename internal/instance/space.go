package instance

import (
	"fmt"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/disk"
	"github.com/statehook/statehook/internal/pgpod"
)

// With less than this, PostgreSQL cannot make the two WAL segments that a start may need.
const minFreeBytes = 33 << 20

// mount is a volume, with its place in the spec.
type mount struct {
	path, field string
	storage     *v1alpha1.Storage
}

func (m *manager) mounts() []mount {
	spec := &m.in.Spec
	mounts := []mount{{pgpod.DataMount, "spec.storage", &spec.Storage}}
	if spec.WalStorage != nil {
		mounts = append(mounts, mount{pgpod.WALMount, "spec.walStorage", spec.WalStorage})
	}
	for i, tablespace := range spec.Tablespaces {
		mounts = append(mounts, mount{pgpod.TablespaceMount(tablespace.Name), fmt.Sprintf("spec.tablespaces[%d].storage", i), &tablespace.Storage})
	}
	return mounts
}

// checkSpace names the field that cures a full volume.
func (m *manager) checkSpace() error {
	for _, volume := range m.mounts() {
		var stat syscall.Statfs_t
		// A small volume is not full just because it is small.
		share := uint64(20)
		if volume.path == pgpod.WALMount || volume.path == pgpod.DataMount && m.in.Spec.WalStorage == nil {
			share = 4
		}
		if syscall.Statfs(m.Path(volume.path), &stat) == nil && stat.Bavail*uint64(stat.Bsize) < minFreeBytes && stat.Bavail < stat.Blocks/share {
			return fmt.Errorf("%s; raise %s.size", pgpod.DiskFull, volume.field)
		}
	}
	return nil
}

// room is whether the data would fit new volumes of the spec's sizes.
type room struct {
	tooSmall string
	// measured is the input's hash.
	measured   string
	measuredAt time.Time
}

func (m *manager) measureRoom() {
	if !m.in.Spec.Storage.Replace {
		m.room = room{}
		return
	}
	if m.measured == m.in.Files.Hash() && time.Since(m.measuredAt) < retryInterval {
		return
	}
	m.room = room{measured: m.in.Files.Hash(), measuredAt: time.Now()}
	for _, volume := range m.mounts() {
		size := volume.storage.ClaimSpec().Resources.Requests[corev1.ResourceStorage]
		var stat syscall.Statfs_t
		// The file system may hold more than this volume, so its own figure can only show that the data fits.
		if syscall.Statfs(m.Path(volume.path), &stat) != nil || withHeadroom(int64(stat.Blocks-stat.Bfree)*int64(stat.Bsize)) <= size.Value() { //nolint:unconvert // Bsize's type differs by system.
			continue
		}
		if needed := withHeadroom(disk.Usage(m.Path(volume.path))); needed > size.Value() {
			m.tooSmall = fmt.Sprintf("%s.size is %s, and the data needs %s", volume.field, &size, resource.NewQuantity(needed, resource.BinarySI))
			return
		}
	}
}

// withHeadroom allows for the file system and for a start. Its steps keep the report from changing all the time.
func withHeadroom(used int64) int64 {
	const step = 16 << 20
	return (used + used/10 + minFreeBytes + step - 1) / step * step
}
