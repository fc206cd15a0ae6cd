package v1alpha1

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAHugeRetentionPolicyRetains(t *testing.T) {
	now := time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)
	for policy, retains := range map[string]bool{
		"1w":                    false,
		"2w":                    true,
		"200000000000000d":      true,
		"9223372036854775807w":  true,
		"99999999999999999999m": true,
	} {
		settings := BackupSettings{RetentionPolicy: policy}
		assert.Equal(t, retains, settings.Retains(now.AddDate(0, 0, -10), now), policy)
	}
}
