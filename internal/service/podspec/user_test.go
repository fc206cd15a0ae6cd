package podspec

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAUserThatAPodCanHaveIsRead(t *testing.T) {
	user, isValid := ParseUser(User{UID: 1000680000, GID: 26}.String())
	assert.True(t, isValid)
	assert.Equal(t, User{UID: 1000680000, GID: 26}, user)

	invalid := []string{"", "26", "0:26", "26:0", "-1:26", "2147483648:1", "1:99999999999999999999", "1:1\n"}
	for _, text := range invalid {
		_, isValid := ParseUser(text)
		assert.False(t, isValid, text)
	}
}

func FuzzAUserReadsBack(f *testing.F) {
	f.Add("1000680000:026")
	f.Add("2147483648:0")
	f.Fuzz(func(t *testing.T, text string) {
		user, isValid := ParseUser(text)
		again, isStillValid := ParseUser(user.String())
		assert.Equal(t, isValid, isStillValid)
		assert.Equal(t, user, again)
	})
}
