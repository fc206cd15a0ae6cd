package instance

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// markers are the files beside the data directory that keep PostgreSQL from ever running on it again.
type markers struct {
	layout postgres.Layout
	// diverged data cannot follow the primary. It is left as it is, until a fresh replica has replaced it.
	diverged bool
	// retired data has been given up. The file makes that report true, however late the hooks read it.
	retired bool
}

// divergedFile holds the cause. It also exists while the data is half rewound.
func (m *markers) divergedFile() string {
	return m.layout.Path(contract.DataMount, "statehook-diverged")
}

func (m *markers) retiredFile() string { return m.layout.Path(contract.DataMount, "statehook-retired") }

func (m *markers) read() {
	m.diverged = disk.Exists(m.divergedFile())
	m.retired = disk.Exists(m.retiredFile())
}

func (m *markers) outOfService() bool { return m.diverged || m.retired }

func (m *markers) markRetired() error {
	// An empty file needs no block of a full volume.
	if err := disk.Write(m.retiredFile(), nil); err != nil {
		return err
	}
	m.retired = true
	return nil
}

func (m *markers) markDiverged(cause error) {
	m.diverged = true
	// Without the file, the next manager comes to the same verdict.
	_ = disk.Write(m.divergedFile(), []byte(cause.Error()))
}

func (m *markers) causeOfDivergence() error {
	cause, _ := os.ReadFile(m.divergedFile())
	return errors.New(string(cause))
}

// beginRewind makes the data count as diverged if the manager ends before [markers.endRewind].
func (m *markers) beginRewind() error {
	if err := disk.Write(m.divergedFile(), []byte("pg_rewind was interrupted")); err != nil {
		return fmt.Errorf("marking the rewind: %w", err)
	}
	return nil
}

func (m *markers) endRewind() error {
	if err := disk.Remove(m.divergedFile()); err != nil {
		return fmt.Errorf("ending the rewind: %w", err)
	}
	return nil
}

// undoUnfinishedPromotion comes before stopped data is looked at, which would otherwise be taken for a primary's.
func (m *markers) undoUnfinishedPromotion(ctx context.Context) error {
	if m.outOfService() {
		return nil
	}
	return postgres.UndoUnfinishedPromotion(ctx, m.layout.Path(contract.DataDir), m.layout.StandbySignal())
}

func requireDataDirectory(dataDir string) error {
	if !disk.Exists(dataDir + "/PG_VERSION") {
		return fmt.Errorf("%s is no data directory; restore the volume", dataDir)
	}
	return nil
}
