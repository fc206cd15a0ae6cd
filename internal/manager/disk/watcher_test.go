package disk_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/manager/disk"
)

func TestAWatcherReportsWritesThatFailButNotAFullOrAbsentVolume(t *testing.T) {
	full, broken := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink("/dev/full", filepath.Join(full, "statehook.probe")))
	require.NoError(t, os.Mkdir(filepath.Join(broken, "statehook.probe"), 0o700))
	var healthy []*disk.Watcher
	for _, mount := range []string{t.TempDir(), full, filepath.Join(full, "absent")} {
		healthy = append(healthy, disk.Watch(t.Context(), mount, time.Hour))
	}
	failing := disk.Watch(t.Context(), broken, time.Millisecond)

	require.Eventually(t, func() bool { return failing.Check(time.Second) != nil }, time.Minute, 10*time.Millisecond)
	require.ErrorContains(t, failing.Check(time.Second), "is a directory")
	require.NoError(t, failing.Check(time.Hour))
	for _, watcher := range healthy {
		require.Eventually(t, func() bool { return watcher.Check(0) == nil }, time.Minute, 10*time.Millisecond)
	}

	require.NoError(t, os.Remove(filepath.Join(broken, "statehook.probe")))
	require.Eventually(t, func() bool { return failing.Check(0) == nil }, time.Minute, 10*time.Millisecond)
}
