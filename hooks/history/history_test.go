package history_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/hooks/history"
)

// `make simulate` runs a hundred thousand.
func TestSomeSeededHistories(t *testing.T) {
	t.Parallel()
	runner := history.NewRunner(t.Context())
	reached := map[string]bool{}
	for seed := range uint64(200) {
		made, err := runner.Generate(seed)
		require.NoError(t, err, "seed %d:\n%s", seed, made)
		maps.Copy(reached, runner.Reached)
	}
	for _, what := range []string{history.ReachedCutOver, history.ReachedUndo, history.ReachedCallOff} {
		require.True(t, reached[what], "in no history %s", what)
	}
}

func TestHistoriesThatOnceBrokeARule(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.history")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	runner := history.NewRunner(t.Context())
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, runner.Replay(history.Parse(string(content))),
			"go run ./hack/simulate -replay hooks/history/%s", file)
	}
}
