package disktest_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/disktest"
)

func TestPowerCutLosesWhatWasNotSynced(t *testing.T) {
	d := disktest.Mount(t, t.TempDir())
	synced, unsynced := filepath.Join(d.Dir, "synced"), filepath.Join(d.Dir, "unsynced")
	require.NoError(t, os.WriteFile(synced, []byte("kept"), 0o600))
	d.Flush()

	require.NoError(t, os.WriteFile(unsynced, []byte("lost"), 0o600))
	d.CutPower(disktest.LoseAll)
	require.NoFileExists(t, unsynced)

	require.NoError(t, os.WriteFile(unsynced, []byte("lost"), 0o600))
	d.CutPower(disktest.LoseContent)
	content, err := os.ReadFile(unsynced)
	require.NoError(t, err)
	require.Empty(t, content)

	content, err = os.ReadFile(synced)
	require.NoError(t, err)
	require.Equal(t, "kept", string(content))
}

func TestFrozenDiskHoldsWrites(t *testing.T) {
	d := disktest.Mount(t, t.TempDir())
	d.Freeze()
	written := make(chan error, 1)
	go func() { written <- os.WriteFile(filepath.Join(d.Dir, "file"), nil, 0o600) }()
	require.Never(t, func() bool { return len(written) > 0 }, 200*time.Millisecond, 10*time.Millisecond)
	d.Thaw()
	require.NoError(t, <-written)
}

func TestFrozenDiskIsRemovedWithItsTest(t *testing.T) {
	disktest.Require(t)
	dir := t.TempDir()
	t.Run("leaves it frozen", func(t *testing.T) { disktest.Mount(t, dir).Freeze() })
	mounts, err := os.ReadFile("/proc/self/mounts")
	require.NoError(t, err)
	require.NotContains(t, string(mounts), dir)
}
