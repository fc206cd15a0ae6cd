package archive

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// This file is the restore_command of a replica cluster, which reads the archive of its source.

// segmentSystemOffset is where a segment's first page has the system identifier. The control file begins with it.
const segmentSystemOffset = 24

func (r Restorer) lastRestoredFile() string {
	return r.Layout.Path(contract.ScratchMount, "last-restored")
}

// LastRestored names the last segment that came from the source's archive into this Pod, or is "".
func (r Restorer) LastRestored() string {
	name, _ := os.ReadFile(r.lastRestoredFile())
	return string(name)
}

// ForgetRestored is for data that has been rewound.
func (r Restorer) ForgetRestored() error { return os.RemoveAll(r.lastRestoredFile()) }

func (r Restorer) restoreFromSource(
	ctx context.Context, spec *v1alpha1.ObjectStore, allowed permit, name, destination string,
) error {
	store, err := barman.Open(r.Layout, spec)
	if err != nil {
		return err
	}
	if !wal.IsSegment(name) {
		return store.RestoreWAL(ctx, name, destination)
	}
	// While its last record is cut off, PostgreSQL asks for a segment again and again. It then reads its own copy.
	if name == r.LastRestored() && disk.Exists(r.Layout.Path(contract.DataDir, "pg_wal", name)) {
		return ErrNotRestored
	}
	err = store.RestoreWAL(ctx, name, destination)
	if errors.Is(err, barman.ErrNoSuchWAL) && allowed.Partial == name+wal.PartialSuffix {
		err = store.RestoreWAL(ctx, allowed.Partial, destination)
	}
	if err != nil {
		return err
	}
	// PostgreSQL would replace its own segment before it looks into this one.
	if err := r.requireOwnSystem(destination); err != nil {
		return errors.Join(fmt.Errorf("%s in %s: %w", name, store, err), os.Remove(destination))
	}
	return os.WriteFile(r.lastRestoredFile(), []byte(name), 0o600)
}

// isAbandoned is true of a segment that the newest known timeline has left behind. While that timeline's own segment
// is not archived, PostgreSQL would take this one in its place, and replay it past the fork.
func (r Restorer) isAbandoned(ctx context.Context, name string) bool {
	dataDir := r.Layout.Path(contract.DataDir)
	if !wal.IsSegment(name) || !disk.Exists(wal.In(dataDir, 0).File(wal.HistoryFile(wal.TimelineOf(name)+1))) {
		return false
	}
	control, err := postgres.ReadControl(ctx, dataDir)
	if err != nil {
		return true
	}
	history, err := wal.In(dataDir, control.SegmentSize()).History(math.MaxUint64)
	return err != nil || history.Abandons(name)
}

func (r Restorer) requireOwnSystem(segment string) error {
	own, ownErr := readNumber(r.Layout.Path(contract.DataDir, "global", "pg_control"), 0)
	theirs, err := readNumber(segment, segmentSystemOffset)
	if err := errors.Join(ownErr, err); err != nil {
		return err
	}
	if theirs != own {
		return fmt.Errorf("it is of another database, with the system identifier %d and not %d", theirs, own)
	}
	return nil
}

func readNumber(path string, offset int64) (number uint64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	err = binary.Read(io.NewSectionReader(file, offset, 8), binary.NativeEndian, &number)
	return number, err
}
