package barman

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARecoveryWindowIsCountedAsBarmanDoes(t *testing.T) {
	now := time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)
	for policy, days := range map[string]int{"1d": 1, "4w": 28, "2m": 62, "99999999999999999999m": maxWindowDays} {
		since, err := windowStart(policy, now)
		require.NoError(t, err)
		assert.Equal(t, now.AddDate(0, 0, -days), since, policy)
	}
	for _, policy := range []string{"0d", "d", "7", "7y", "-1d", "1dw"} {
		_, err := windowStart(policy, now)
		assert.ErrorContains(t, err, "is not a number of days", policy)
	}
}
