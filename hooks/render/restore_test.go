package render_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/hooks/render"
	"github.com/statehook/statehook/internal/service/manifest"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// withRestore returns the example of a Cluster with an ObjectStore, whose spec comes last in the file.
func withRestore(t *testing.T, restore string) []*simulator.Object {
	t.Helper()
	example, err := os.ReadFile("../../examples/object-store.yaml")
	require.NoError(t, err)
	objects, err := manifest.Read(strings.NewReader(string(example) + "  " + restore + "\n"))
	require.NoError(t, err)
	return objects
}

func TestTheStepsOfARestoreInPlace(t *testing.T) {
	const (
		restore = `restore: {recoveryTarget: {targetTime: "2020-01-02T03:04:05Z"}}`
		undo    = `restore: {recoveryTarget: {targetTime: "2020-01-02T03:04:05Z"}, undo: true}`
	)
	forward := []string{"create Pod/pg-101", "delete Pod/pg-1"}
	for name, tc := range map[string]struct {
		from, to string
		want     []string
	}{
		"it is asked for":        {"", restore, forward},
		"it stays":               {restore, restore, nil},
		"it is undone":           {restore, undo, []string{"create Pod/pg-1", "delete Pod/pg-101"}},
		"the undo is taken back": {undo, restore, forward},
	} {
		t.Run(name, func(t *testing.T) {
			change := render.Change{From: withRestore(t, tc.from), To: withRestore(t, tc.to)}
			run, err := render.LoadChange(t.Context(), change, hooks.Offline(), mc.LiveEnv())
			require.NoError(t, err)
			require.NoError(t, run.Settle(t.Context()))

			var out strings.Builder
			require.NoError(t, run.PrintSteps(&out))
			run.PrintReadiness(&out)
			assert.Equal(t, tc.want, regexp.MustCompile(`(create|delete) Pod/\S+`).FindAllString(out.String(), -1))
			assert.NotContains(t, out.String(), "its data")
			assert.Contains(t, out.String(), "Ready=True")
		})
	}
}
