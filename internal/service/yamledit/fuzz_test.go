package yamledit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/service/yamledit"
)

func FuzzAnEditedDocumentReadsBack(f *testing.F) {
	f.Add("# top\na: &x {b: 1, c: 'it''s'} # note\nd:\n  <<: *x\n  e: |\n    text\n", "a.b")
	f.Add("---\r\nlist:\r\n- k: v\r\n  l: [1, \"2\"]\r\n...\r\n", "list[0].k")
	f.Add(`{"a": {"b": null}} {"a": [1]}`, "a")
	f.Fuzz(func(t *testing.T, text, path string) {
		documents, err := yamledit.Read(strings.NewReader(text), 1<<20)
		if err != nil {
			return
		}
		for _, document := range documents {
			root := document.Root
			if !root.IsMapping() {
				continue
			}
			if node := root.Nearest(path); node != root {
				node.Remove()
			}
			root.Set(yamledit.Text("new"), "added", "below")

			edited, _ := document.Text()
			again, err := yamledit.Read(strings.NewReader(edited), 8<<20)
			require.NoError(t, err, edited)
			require.True(t, slices.ContainsFunc(again, func(part *yamledit.Document) bool {
				return root.Equal(part.Root)
			}), edited)
		}
	})
}
