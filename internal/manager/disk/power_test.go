package disk_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/testing/disktest"
)

func TestChangesOutlastAPowerCut(t *testing.T) {
	// Each case begins with the file old/file. The path is to have that file's content, or else to be absent.
	for name, tc := range map[string]struct {
		change func() error
		path   string
		isGone bool
	}{
		"Write":   {change: func() error { return disk.Write("new", []byte("content")) }, path: "new"},
		"Rename":  {change: func() error { return disk.Rename("old", "new") }, path: "new/file"},
		"CopyDir": {change: func() error { return disk.CopyDir("old", "new") }, path: "new/file"},
		"Remove":  {change: func() error { return disk.Remove("old") }, path: "old", isGone: true},
		"MakeDir": {change: func() error { return disk.MakeDir("new") }, path: "new/../old/file"},
		"LockVolume after a holder that was killed": {path: "new/file", change: func() error {
			if err := os.Rename("old", "new"); err != nil {
				return err
			}
			lock, err := disk.LockVolume(t.Context(), ".")
			if err != nil {
				return err
			}
			return lock.Close()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := disktest.Mount(t, t.TempDir())
			require.NoError(t, os.Mkdir(filepath.Join(d.Dir, "old"), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(d.Dir, "old/file"), []byte("content"), 0o600))
			d.Flush()
			t.Run("change", func(t *testing.T) {
				t.Chdir(d.Dir)
				require.NoError(t, tc.change())
			})
			d.CutPower(disktest.LoseAll)

			// Join would take the dots out of the path.
			content, err := os.ReadFile(d.Dir + "/" + tc.path)
			if tc.isGone {
				require.ErrorIs(t, err, os.ErrNotExist)
				return
			}
			require.NoError(t, err)
			require.Equal(t, "content", string(content))
		})
	}
}
