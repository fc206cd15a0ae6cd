package backup

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

func TestSnapshotsNeedNotWaitForTheArchiveOrHurryTheCheckpoint(t *testing.T) {
	p := startPrimary(t, sqltest.PostgresBin(t))
	// A spread checkpoint is quick only if it has nothing to write.
	require.NoError(t, p.Execute(t.Context(), "CHECKPOINT"))
	job := snapshotJob(p, func(name string) (string, error) { return name, nil })
	job.Plan.SnapshotOptions = contract.SnapshotOptions{SkipArchiveWait: true, SpreadCheckpoint: true}
	result, err := job.takeSnapshots(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "0", p.Value("SELECT archived_count FROM pg_stat_archiver"))

	needed, isKnown := contract.ParseSnapshotWAL(result.Label, result.EndLSN)
	require.True(t, isKnown)
	assert.Greater(t, result.EndLSN, needed.Start)
}

func TestColdSnapshotsNeedNoServer(t *testing.T) {
	var calls int
	job := snapshotJob(pgtest.NewPod(t), func(name string) (string, error) {
		calls++
		if calls == 2 {
			return "", errors.New("not yet")
		}
		return name, nil
	})
	job.Plan.SnapshotOptions.Cold = true
	result, err := job.takeWatchedSnapshots(t.Context())
	require.NoError(t, err)
	assert.Equal(t, contract.SnapshotDigest(map[string]string{"data": "data", "wal": "wal"}), result.Cut)
	assert.Empty(t, result.Label)
}
