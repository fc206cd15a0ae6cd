package replay

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
)

func FuzzABackupLabelGivesItsStartWhateverFollows(f *testing.F) {
	f.Add(uint64(0x2000028), "LABEL: START WAL LOCATION: 0/9000028 (file 000000010000000000000009)\n")
	f.Fuzz(func(t *testing.T, start uint64, rest string) {
		const segment = "000000010000000000000002"
		label := fmt.Sprintf("START WAL LOCATION: %s (file %s)\n%s", wal.FormatLSN(start), segment, rest)
		require.Equal(t, []string{wal.FormatLSN(start), segment}, labelStart.FindStringSubmatch(label)[1:])

		needed, ok := contract.ParseSnapshotWAL([]byte(label), 0)
		require.True(t, ok)
		require.Equal(t, start, needed.Start)
		require.Equal(t, segment, needed.FirstWAL)

		if needed, ok := contract.ParseSnapshotWAL([]byte(rest), 0); ok {
			require.True(t, wal.IsSegment(needed.FirstWAL))
		}
	})
}
