package importer

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/internal/common/pgtext"
)

func FuzzAListOfNamesKeepsItsElements(f *testing.F) {
	f.Add("$user", `a, "b"`)
	f.Add("", `\'`)
	f.Fuzz(func(t *testing.T, first, last string) {
		stored := pgtext.Identifier(first) + ", public, " + pgtext.Identifier(last)
		want := pgtext.Literal(first) + ", E'public', " + pgtext.Literal(last)
		assert.Equal(t, want, settingValue("search_path", stored))
	})
}
