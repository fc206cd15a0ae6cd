package instance

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

const queueLength = "SELECT count(*) FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'"

// archiveInto returns once every instance has checked the archive.
func (c cluster) archiveInto(store *pgtest.Store) {
	c.change(func(p pod) {
		store.Admit(p.Pod)
		p.Spec.Backup.BarmanObjectStore = store.Spec
	})
	for _, p := range c {
		p.awaitArchive(func(report contract.ArchiveReport) bool { return report.Checked })
	}
}

func (p pod) awaitArchive(awaited func(contract.ArchiveReport) bool) contract.ArchiveReport {
	return *p.await(func(state published) bool { return state.Archive != nil && awaited(*state.Archive) }).Archive
}

// writeSegments adds 1 to the sum in each, and returns their names.
func (p pod) writeSegments(count int) (names []string) {
	for range count {
		require.NoError(p.t, p.Execute(p.t.Context(), "INSERT INTO public.items VALUES (1)"))
		names = append(names, p.Value("SELECT pg_walfile_name(pg_switch_wal())"))
	}
	return names
}

func (p pod) awaitPrimary() {
	p.await(func(state published) bool { return state.Role == contract.Primary })
}

func awaitArchived(t *testing.T, store *pgtest.Store, names []string) {
	t.Helper()
	for _, name := range names {
		archived := func() bool { return store.HasWAL("pg", name) }
		require.Eventually(t, archived, pgtest.Patience, 50*time.Millisecond, name)
	}
}

// recycle has PostgreSQL remove all the WAL that it may.
func (c cluster) recycle(primary pod) {
	c.change(func(p pod) { p.Spec.PostgreSQL.Parameters = map[string]string{"wal_keep_size": "0"} })
	for _, p := range c {
		p.awaitValue("SHOW wal_keep_size", "0")
	}
	for range 2 {
		require.NoError(primary.t, primary.Execute(primary.t.Context(),
			"INSERT INTO public.items VALUES (0)", "CHECKPOINT"))
		position := primary.Value("SELECT pg_current_wal_lsn()")
		for _, p := range c {
			p.awaitValue("SELECT coalesce(pg_last_wal_replay_lsn() >= '"+position+"' "+
				"OR NOT pg_is_in_recovery(), true)", "t")
			require.NoError(p.t, p.Execute(p.t.Context(), "CHECKPOINT"))
		}
	}
}

func TestASuccessorArchivesWhatALostPrimaryCouldNot(t *testing.T) {
	c, store := newCluster(t, 0), pgtest.NewStore(t)
	c.archiveInto(store)
	store.Refuse()
	segments := c[0].writeSegments(2)
	failure := c[0].awaitArchive(func(report contract.ArchiveReport) bool { return report.Failure != "" }).Failure
	assert.Contains(t, failure, "403")
	c[0].awaitValue("SELECT failed_count > 0 FROM pg_stat_archiver", "t")

	t.Log("A replica that joins during the outage gets the older segments too, and keeps all through its restartpoints")
	c = c.grow(1)
	c[1].awaitArchive(func(report contract.ArchiveReport) bool { return report.Checked })
	segments = append(segments, c[0].writeSegments(2)...)
	c.recycle(c[0])

	c[0].Stop()
	require.NoError(t, os.RemoveAll(c[0].Path(contract.DataMount)))
	c[1].awaitPrimary()
	store.Mend()
	awaitArchived(t, store, append(segments, c[1].writeSegments(1)...))
	c[1].awaitValue(queueLength, "0")
	healthy := func(report contract.ArchiveReport) bool { return report.Checked && report.Failure == "" }
	assert.Nil(t, c[1].awaitArchive(healthy).Hole)
}

func TestAStoreThatHangsHoldsUpNoSwitchover(t *testing.T) {
	c, store := newCluster(t, 1), pgtest.NewStore(t)
	c.archiveInto(store)
	store.Hang()
	segments := c[0].writeSegments(2)
	c.change(func(p pod) { p.Plan.Switchover = contract.Switchover{From: "pg-1", To: "pg-2"} })
	c[1].awaitPrimary()
	require.Equal(t, "pg-2", c.awaitHealthy().Instance, "the former primary follows while the store still hangs")

	store.Mend()
	awaitArchived(t, store, append(segments, c[1].writeSegments(1)...))
	for _, p := range c {
		p.awaitValue(queueLength, "0")
	}
}

func TestTheLastCopyOfASegmentIsNeitherRewoundNorRetired(t *testing.T) {
	c, store := newCluster(t, 1), pgtest.NewStore(t)
	c.archiveInto(store)
	store.Refuse()
	segments := c[0].writeSegments(1)
	c.awaitSum("2")
	c[0].Stop()
	c[1].awaitPrimary()
	// This is how a successor with an earlier manager has it.
	require.NoError(t, os.Remove(c[1].Path(contract.DataDir, "pg_wal", segments[0])))
	require.NoError(t, os.Remove(c[1].Path(contract.DataDir, "pg_wal/archive_status", segments[0]+".ready")))

	c[0].start()
	c[0].await(func(state published) bool { return strings.Contains(state.Problem, "cannot rewind yet: it has WAL") })
	c.change(func(p pod) { p.Plan.Retiring = []string{"pg-1"} })
	state := c[0].await(func(state published) bool {
		return strings.Contains(state.Problem, "cannot retire yet: it has WAL")
	})
	assert.False(t, state.Retired)

	store.Mend()
	c[0].await(func(state published) bool { return state.Retired })
	assert.True(t, store.HasWAL("pg", segments[0]))
}

// backUp takes a base backup with barman-cloud.
func (p pod) backUp() {
	// The Job's own scratch space stands in for the server's configuration, so the backup has a Pod of its own.
	job := p.Sibling(9)
	store, err := barman.Open(job.Layout, p.Spec.Backup.BarmanObjectStore.Named(p.Cluster))
	require.NoError(p.t, err)
	conninfo := fmt.Sprintf("host=%s port=%d user=postgres", p.Path(contract.SocketDir), p.PostgresPort)
	request := protocol.Take{Name: "base", Source: conninfo, Patience: barman.DefaultPatience}
	_, err = store.TakeBackup(p.t.Context(), request)
	require.NoError(p.t, err)
}

func TestAHoleIsMendedOrElseFound(t *testing.T) {
	c, store := newCluster(t, 0), pgtest.NewStore(t)
	p := c[0]
	c.archiveInto(store)
	p.backUp()
	gone := p.writeSegments(3)
	p.awaitValue(queueLength, "0")
	c.recycle(p)
	kept := p.writeSegments(2)
	p.awaitValue(queueLength, "0")
	for _, name := range []string{gone[0], gone[1], kept[0], "00000000.history"} {
		store.DeleteWAL("pg", name)
	}
	p.Spec.PostgreSQL.Parameters = nil
	require.Empty(t, p.apply())
	p.Stop()
	p.start()

	report := p.awaitArchive(func(report contract.ArchiveReport) bool { return report.Checked })
	assert.Equal(t, &contract.ArchiveHole{First: gone[0], Last: gone[1], BackupBefore: true}, report.Hole)
	awaitArchived(t, store, append(kept, "00000000.history"))
	p.backUp()
	p.awaitArchive(func(report contract.ArchiveReport) bool { return report.Hole.BackupAfter })
}

func TestAReplicaThatWaitsForTheArchiveCanBePromoted(t *testing.T) {
	c, store := newCluster(t, 1), pgtest.NewStore(t)
	c.archiveInto(store)
	c[1].Stop()
	c.change(func(p pod) {
		p.Spec.PostgreSQL.Parameters = map[string]string{"wal_keep_size": "0", "max_slot_wal_keep_size": "0"}
	})
	c[0].awaitValue("SHOW wal_keep_size", "0")
	c[0].writeSegments(2)
	c[0].awaitValue(queueLength, "0")
	require.NoError(t, c[0].Execute(t.Context(), "CHECKPOINT"))
	store.Hang()
	c[1].start()
	c[1].awaitValue("SELECT wait_event FROM pg_stat_activity WHERE backend_type = 'startup'", "RestoreCommand")

	t.Log("Without a Lease and without the former primary, the replica takes over with what it has")
	c[0].Stop()
	c[1:].change(func(p pod) { p.Plan.Members = []string{"pg-2"} })
	require.NoError(t, os.Remove(c[0].api.dir+"/lease"))
	c[1].awaitPrimary()
	assert.NotContains(t, c[1].Log(), "the store has sent nothing",
		"the download was ended, and did not run out of time")
}

func TestTheTimelineOfALostPrimaryIsNeitherOverwrittenNorOverlooked(t *testing.T) {
	c, store := newCluster(t, 2), pgtest.NewStore(t)
	c.archiveInto(store)
	c[2].Stop()
	c[0].writeSegments(1)
	c[0].Stop()
	c[1].awaitPrimary()
	awaitArchived(t, store, []string{"00000002.history"})
	c[1].Stop()

	survivors := map[int]string{0: "goes on with the first timeline", 2: "begins a second one of its own"}
	for survivor, how := range survivors {
		t.Log("The survivor", how)
		p := c[survivor]
		p.Plan.Members = []string{p.Instance}
		p.WriteInput()
		require.NoError(t, os.Remove(p.api.dir+"/lease"))
		p.start()
		p.awaitArchive(func(report contract.ArchiveReport) bool {
			return strings.Contains(report.Failure, "has the timeline 2 of a lost primary")
		})
		p.Stop()
	}
}
