package barman

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/api/v1alpha1"
)

func TestPickTakesTheNewestBackupBeforeTheTarget(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2030, 1, n, 0, 0, 0, 0, time.UTC) }
	catalog := Catalog{
		{ID: "a", Ended: day(2), EndLSN: 0x10, Timeline: 1},
		{ID: "b", Ended: day(4), EndLSN: 0x20, Timeline: 2},
	}
	for target, want := range map[v1alpha1.RecoveryTarget]string{
		{}:                                   "b",
		{TargetTime: "2030-01-03T00:00:00Z"}: "a",
		{TargetLSN: "0/1F"}:                  "a",
		{TargetTLI: "1"}:                     "a",
		{BackupID: "a", TargetName: "x"}:     "a",
		{TargetTime: "2030-01-01T00:00:00Z"}: "", {BackupID: "b", TargetLSN: "0/1F"}: "", {BackupID: "c"}: "",
	} {
		picked, err := catalog.Pick(target.BackupID, target)
		assert.Equal(t, want, picked.ID, target)
		assert.Equal(t, want == "", err != nil, target)
	}
}
