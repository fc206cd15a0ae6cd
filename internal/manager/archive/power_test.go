package archive

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/testing/disktest"
)

func TestAFileThatIsQueuedAgainStaysSoAfterAPowerCut(t *testing.T) {
	const name = "000000010000000000000007"
	d := disktest.Mount(t, t.TempDir())
	dir := wal.In(d.Dir, 16<<20)
	require.NoError(t, os.MkdirAll(dir.StatusDir(), 0o700))
	require.NoError(t, dir.Enqueue(name))
	require.NoError(t, dir.Dequeue(name))
	d.Flush()

	require.NoError(t, enqueue(dir, name))
	d.CutPower(disktest.LoseAll)
	queued, err := dir.Queue()
	require.NoError(t, err)
	require.Equal(t, wal.Listing{name}, queued)
	require.False(t, dir.IsDone(name))
}
