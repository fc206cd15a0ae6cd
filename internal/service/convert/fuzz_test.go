package convert_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAResultConvertsToItself(f *testing.F) {
	for _, name := range []string{"git.yaml", "kubectl.yaml", "refused.yaml"} {
		f.Add(fixture(f, name))
	}
	f.Add(cluster("maxSyncReplicas: 1") + "---\n" + role("") + "---\n" + database(", extensions: [{name: a}]"))
	f.Add(initDB("options: [-k, --locale, C]") + "---\n" + schedule("schedule: 0 3 * * *"))
	f.Fuzz(func(t *testing.T, input string) {
		text, _, err := run(input)
		if err != nil {
			require.Empty(t, text)
			return
		}
		again, _, err := run(text)
		require.NoError(t, err)
		require.Equal(t, text, again)
	})
}

func FuzzAMoveNeedsNoFurtherConversion(f *testing.F) {
	f.Add(fixture(f, "kubectl.yaml"))
	f.Add(cluster(image17+"backup: {barmanObjectStore: {"+bucket+"}}") + "---\n" + database(""))
	f.Add(cluster("imageName: 'postgres:17'") + "---\na document that is only text\n")
	f.Fuzz(func(t *testing.T, input string) {
		text, _, err := move("new", input)
		if err != nil {
			require.Empty(t, text)
			return
		}
		again, _, err := run(text)
		require.NoError(t, err)
		require.Equal(t, text, again)
	})
}
