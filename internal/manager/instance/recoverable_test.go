package instance

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/replay"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

func (p pod) awaitRecoverable(awaited func(contract.Recoverable) bool) contract.Recoverable {
	return *p.awaitArchive(func(report contract.ArchiveReport) bool {
		return report.Failure == "" && report.Recoverable != nil && awaited(*report.Recoverable)
	}).Recoverable
}

// commit returns a moment just before a commit, whose segment it then closes.
func (p pod) commit() time.Time {
	before := time.Now()
	p.writeSegments(1)
	return before
}

// planRecovery fails if a recovery to that moment would.
func (p pod) planRecovery(moment time.Time) error {
	// The planner runs pg_waldump in this process, and a parallel test cannot call t.Setenv.
	path := os.Getenv("PATH") + ":" + sqltest.PostgresBin(p.t)
	require.NoError(p.t, os.Setenv("PATH", path))
	job := p.Sibling(8)
	store, err := barman.Open(job.Layout, p.Spec.Backup.BarmanObjectStore.Named(p.Cluster))
	require.NoError(p.t, err)
	target := v1alpha1.RecoveryTarget{TargetTime: moment.Format(time.RFC3339Nano)}
	_, _, err = replay.Planner{Layout: job.Layout, Store: store, Target: target}.ForBackup(p.t.Context(), "")
	return err
}

func deleteObject(t *testing.T, store *pgtest.Store, key string) {
	t.Helper()
	url := store.Spec.EndpointURL + "/backups/" + key
	request, err := http.NewRequestWithContext(t.Context(), http.MethodDelete, url, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusNoContent, response.StatusCode)
}

func TestTheRecoverableRangeIsWhatARecoveryReaches(t *testing.T) {
	c, store := newCluster(t, 0), pgtest.NewStore(t)
	p := c[0]
	c.archiveInto(store)
	assert.Zero(t, p.awaitRecoverable(func(contract.Recoverable) bool { return true }).FirstBackup)

	p.backUp()
	committed := p.commit()
	found := p.awaitRecoverable(func(r contract.Recoverable) bool {
		return !r.FirstBackup.IsZero() && r.LastCommit.After(committed)
	})
	require.Len(t, found.Catalog.IDs, 1)
	assert.Equal(t, found.FirstBackup, found.LastBackup)
	require.NoError(t, p.planRecovery(found.FirstBackup))
	require.NoError(t, p.planRecovery(found.Until))
	require.Error(t, p.planRecovery(found.FirstBackup.Add(-time.Microsecond)))
	require.ErrorContains(t, p.planRecovery(found.Until.Add(time.Microsecond)), "past the end of the archive")

	t.Log("An idle primary notices an outage, and afterwards reports exactly what it did before")
	store.Refuse()
	p.awaitArchive(func(report contract.ArchiveReport) bool { return report.Failure != "" })
	store.Mend()
	assert.Equal(t, found, p.awaitRecoverable(func(contract.Recoverable) bool { return true }))

	deleteObject(t, store, "pg/base/"+found.Catalog.IDs[0]+"/data.tar")
	gone := p.awaitRecoverable(func(r contract.Recoverable) bool { return len(r.Catalog.IDs) == 0 })
	assert.Zero(t, gone.FirstBackup)
	assert.Zero(t, gone.LastBackup)
	assert.True(t, gone.Catalog.ListedAt.After(found.Catalog.ListedAt))
}

func TestTheRangeOutlastsAFailoverAndBeginsAgainAfterAHole(t *testing.T) {
	c, store := newCluster(t, 1), pgtest.NewStore(t)
	c.archiveInto(store)
	c[0].backUp()
	lost := c[0].writeSegments(1)
	c.awaitSum("2")
	c[0].Stop()
	p := c[1]
	p.awaitPrimary()
	committed := p.commit()
	before := p.awaitRecoverable(func(r contract.Recoverable) bool { return r.LastCommit.After(committed) })
	require.NotZero(t, before.FirstBackup)
	assert.Contains(t, before.WAL.Forks, uint64(1))
	require.NoError(t, p.planRecovery(before.Until))

	c[1:].change(func(p pod) { p.Plan.Members = []string{"pg-2"} })
	p.awaitValue(queueLength, "0")
	p.Stop()
	store.DeleteWAL("pg", lost[0])
	require.NoError(t, os.Remove(p.Path(contract.DataDir, "pg_wal", lost[0])))
	p.start()
	holed := p.awaitRecoverable(func(contract.Recoverable) bool { return true })
	assert.Zero(t, holed.FirstBackup)
	assert.Equal(t, before.LastBackup, holed.LastBackup, "it can be restored up to the hole")

	p.backUp()
	cured := p.awaitRecoverable(func(r contract.Recoverable) bool { return !r.FirstBackup.IsZero() })
	assert.True(t, cured.FirstBackup.After(committed))
	assert.Len(t, cured.Catalog.IDs, 2)
}
