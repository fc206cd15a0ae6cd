package bootstrap

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzASourcesConfKeepsOnlyWhatInitdbSets(f *testing.F) {
	f.Add("timezone = 'CET'\ninclude 'other.conf'\n DateStyle='iso'")
	f.Fuzz(func(t *testing.T, source string) {
		path := filepath.Join(t.TempDir(), "postgresql.conf")
		require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
		filter := func() string {
			require.NoError(t, filterLines(path, initdbDefaults, initdbSetting.MatchString))
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			return string(content)
		}
		filtered := filter()
		require.Equal(t, filtered, filter(), "a repetition changes nothing")
		for line := range strings.Lines(strings.TrimPrefix(filtered, initdbDefaults)) {
			require.Contains(t, source, line)
			require.Regexp(t, initdbSetting, line)
		}
	})
}
