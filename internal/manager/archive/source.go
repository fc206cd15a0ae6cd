package archive

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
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

// ForgetRestored is for data that is about to be rewound.
func (r Restorer) ForgetRestored() error { return os.RemoveAll(r.lastRestoredFile()) }

func (r Restorer) restoreFromSource(
	ctx context.Context, store *barman.Store, allowed permit, name, destination string,
) error {
	if !wal.IsSegment(name) {
		return store.RestoreWAL(ctx, name, destination)
	}
	// While its last record is cut off, PostgreSQL asks for a segment again and again. It then reads its own copy.
	if name == r.LastRestored() && disk.Exists(r.Layout.Path(contract.DataDir, "pg_wal", name)) {
		return ErrNotRestored
	}
	err := store.RestoreWAL(ctx, name, destination)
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
