package logs

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzNoLineOfALogSteersTheTerminal(f *testing.F) {
	f.Add(`{"level":"INFO","msg":"two\nlines\u001b[2J","logger":"postgres","severity":"FATAL","sqlstate":"00000"}`)
	f.Add("plain \x1b[2J text\r\nand more")
	f.Fuzz(func(t *testing.T, text string) {
		// The kubelet stamps each line.
		stream := "2030-01-02T03:04:05.678Z " + strings.ReplaceAll(text, "\n", "\n2030-01-02T03:04:06Z ")
		count := 0
		err := new(source).scan(strings.NewReader(stream), func(l line) {
			count++
			require.NotRegexp(t, `[^\P{Cc}\n\t]`, l.asText(0))
			require.True(t, json.Valid([]byte(l.asJSON())))
		})
		require.NoError(t, err)
		require.Equal(t, strings.Count(text, "\n")+1, count)
	})
}
