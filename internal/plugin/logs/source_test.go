package logs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALongLineIsCutAndTheNextIsWhole(t *testing.T) {
	stream := strings.NewReader(strings.Repeat("a", 3*maxLineBytes) + "\nnext\n")
	var texts []string
	require.NoError(t, new(source).scan(stream, func(l line) { texts = append(texts, l.text) }))
	require.Len(t, texts, 2)
	require.Equal(t, maxLineBytes, strings.Index(texts[0], "..."))
	require.Equal(t, "next", texts[1])
}
