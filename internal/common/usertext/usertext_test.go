package usertext_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/internal/common/usertext"
)

func TestEachFunctionTakesOffNoMoreThanItSays(t *testing.T) {
	const saved = "\ufeff a\ufeffb \r\n"
	assert.Equal(t, " a\ufeffb \r\n", usertext.WithoutMark(saved))
	assert.Equal(t, " a\ufeffb ", usertext.Line(saved))
	assert.Equal(t, "a\ufeffb", usertext.Trimmed([]byte(saved)))
}
