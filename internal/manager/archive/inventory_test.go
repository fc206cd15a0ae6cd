package archive

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/barman"
)

func TestABackupThatNamesEndlessWALIsNotWhole(t *testing.T) {
	const segment = "000000010000000000000002"
	whole := barman.Backup{BeginWAL: segment, EndWAL: segment, Ended: time.Unix(1, 0)}
	damaged := barman.Backup{BeginWAL: segment, EndWAL: "00000001FFFFFFFF000000FF", Ended: time.Unix(2, 0)}
	var stored inventory
	history := wal.History{SegmentSize: 16 << 20, Timeline: 1}
	stored.noteWAL(history, wal.Listing{segment}, 2, barman.Catalog{whole, damaged})
	assert.Equal(t, whole.Ended, stored.lastWhole)
}
