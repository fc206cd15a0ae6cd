package settings

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/manager/postgres"
)

func FuzzARefusedLineOfAlterSystemGoesAlone(f *testing.F) {
	var cluster v1alpha1.Cluster
	cluster.Default()
	f.Add("work_mem = '8MB'\n# port = 1\nPORT 1")
	f.Fuzz(func(t *testing.T, others string) {
		guard := alterSystemGuard{server: &postgres.Server{DataDir: t.TempDir()}}
		read := func(content string) ([]string, string) {
			require.NoError(t, os.WriteFile(guard.autoFile(), []byte(content), 0o600))
			refused, rest, err := guard.readAutoFile(&cluster.Spec)
			require.NoError(t, err)
			return refused, string(rest)
		}
		const allowed = "work_mem = '4MB'\n"
		refused, rest := read(allowed + others + "\narchive_command = 'true'\n")
		require.Contains(t, refused, "archive_command")
		require.True(t, strings.HasPrefix(rest, allowed))

		refused, again := read(rest)
		require.Empty(t, refused)
		require.Equal(t, rest, again)
	})
}
