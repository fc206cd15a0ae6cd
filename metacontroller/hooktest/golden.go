package hooktest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// Golden compares a whole response with testdata/<name>.yaml.
// With UPDATE_GOLDEN=1 in the environment, it writes that file first.
func Golden(tb testing.TB, name string, response []byte) {
	tb.Helper()
	got, err := yaml.JSONToYAML(response)
	require.NoError(tb, err)
	path := filepath.Join("testdata", name+".yaml")
	if os.Getenv("UPDATE_GOLDEN") == "1" {
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(tb, os.WriteFile(path, got, 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(tb, err, "UPDATE_GOLDEN=1 writes a missing file")
	require.Equal(tb, string(want), string(got), "%s differs; if that is intended, run with UPDATE_GOLDEN=1", path)
}
