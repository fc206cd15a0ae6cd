package volumes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
)

func FuzzATablespaceMapLeadsOnlyToThisPodsVolumes(f *testing.F) {
	location := f.TempDir()
	require.NoError(f, os.WriteFile(filepath.Join(location, "content"), nil, 0o600))
	f.Add("16384 " + contract.TablespaceMount("fast") + "/data\n")
	f.Add("16384 /elsewhere\n")
	f.Fuzz(func(t *testing.T, source string) {
		set := Set{DataDir: t.TempDir(), Tablespaces: map[string]string{"fast": location}}
		if set.WriteBackupLabel([]byte("label"), []byte(source)) != nil {
			require.NoFileExists(t, filepath.Join(set.DataDir, "backup_label"))
			return
		}
		written, _ := os.ReadFile(filepath.Join(set.DataDir, "tablespace_map"))
		require.Equal(t, source == "", len(written) == 0)
		for line := range strings.Lines(string(written)) {
			_, target, _ := strings.Cut(line, " ")
			require.Equal(t, location+"\n", target)
		}
	})
}
