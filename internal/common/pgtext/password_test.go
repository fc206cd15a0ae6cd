package pgtext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzAnAcceptedPasswordIsStoredAsAHashOnce(f *testing.F) {
	f.Add("a password", SCRAMVerifier("a password"))
	f.Add(SCRAMVerifier("café"), "")
	f.Add("md5"+strings.Repeat("0", 32), "SCRAM-SHA-256$4096:=$:")
	f.Fuzz(func(t *testing.T, password, stored string) {
		if CheckPasswordOrHash(password) != nil {
			return
		}
		hash := HashToStore(password, stored)
		assert.True(t, isHash(hash), hash)
		assert.Equal(t, hash, HashToStore(password, hash))
	})
}
