package contract_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
)

func TestAReportStaysSmallAndDeniesNoBackupThatItLeavesOut(t *testing.T) {
	start := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	idOf := func(hour int) string { return start.Add(time.Duration(hour) * time.Hour).Format("20060102T150405") }
	var ids []string
	history := wal.History{SegmentSize: 16 << 20, Timeline: 5001}
	for i := range 5000 {
		ids = append(ids, idOf(2*i))
		history.Ancestors = append(history.Ancestors, wal.Ancestor{Timeline: uint64(i + 1), End: uint64(i) << 32})
	}
	catalog := contract.NewCatalog(ids, "", start)
	encoded, err := json.Marshal(contract.Recoverable{Catalog: catalog, WAL: contract.NewUnbrokenWAL(history, 0, 1)})
	require.NoError(t, err)
	assert.Less(t, len(encoded), 12_000)

	for _, id := range ids {
		require.False(t, catalog.Lacks(id), id)
	}
	for _, hour := range []int{-1, 1, 9997, 10000} {
		assert.True(t, catalog.Lacks(idOf(hour)), hour)
	}
}
