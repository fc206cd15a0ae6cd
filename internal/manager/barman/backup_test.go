package barman

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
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

func FuzzARecoveryWindowBeginsAtLeastADayAgo(f *testing.F) {
	f.Add("30d")
	f.Add("99999999999999999999m")
	f.Fuzz(func(t *testing.T, policy string) {
		now := time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)
		since, err := windowStart(policy, now)
		if len(v1alpha1.ValidateRetentionPolicy(nil, policy)) == 0 && policy != "" {
			require.NoError(t, err)
		}
		if err == nil {
			assert.WithinRange(t, since, now.AddDate(0, 0, -maxWindowDays), now.AddDate(0, 0, -1))
		}
	})
}
