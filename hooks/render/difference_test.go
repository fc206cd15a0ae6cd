package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDifferenceOfLongValuesIsShown(t *testing.T) {
	start, end := strings.Repeat("0123456789", 10), strings.Repeat("-", 100)
	lines := differences(encode(map[string]string{"a": start + "old" + end}),
		encode(map[string]string{"a": start + "new" + end}), false)
	shown := "...456789" + "01234567890123456789"
	assert.Equal(t, []string{"~ a: " + shown + "old" + end[:28] + "... -> " + shown + "new" + end[:28] + "..."}, lines)
}

// The files in a ConfigMap are read as JSON or as INI.
func FuzzDifferencesAreFewAndOnlyOfChanges(f *testing.F) {
	f.Add("[DEFAULT]\ndebug = true\n", `{"list": [{"name": "a", "b": [1]}, {"mountPath": "/"}]}`)
	f.Add("two\nlines", strings.Repeat("é", 100))
	f.Fuzz(func(t *testing.T, before, after string) {
		was := encode(map[string]map[string]string{"data": {"file": before}})
		is := encode(map[string]map[string]string{"data": {"file": after}})
		assert.Empty(t, differences(was, was, false))
		assert.LessOrEqual(t, len(differences(was, is, false)), maxDifferences+1)
	})
}
