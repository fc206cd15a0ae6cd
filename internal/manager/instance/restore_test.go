package instance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/job/backup"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

// envQuickClaims makes a manager claim its archive, and a Job wait for an answer, for a short time only.
const envQuickClaims = "TEST_QUICK_CLAIMS"

func shortenClaims() {
	if os.Getenv(envQuickClaims) != "" {
		barman.ClaimInterval = 2 * time.Second
		limits.Failover = time.Second
	}
}

// fetchWAL is `manager instance fetch-wal`.
func fetchWAL(ctx context.Context, layout postgres.Layout) error {
	err := bootstrap.FetchWAL(ctx, layout, os.Args[3], os.Args[4])
	if errors.Is(err, barman.ErrNoSuchWAL) {
		os.Exit(bootstrap.ExitNoSuchWAL)
	}
	return err
}

func joinPrimary(ctx context.Context, layout postgres.Layout) error {
	return bootstrap.Join(ctx, layout, source.Primary{Service: cmp.Or(os.Getenv("TEST_PRIMARY"), "127.0.0.1")})
}

// apart returns an instance with the same settings and empty volumes, which shares no Lease with this one.
func (p pod) apart(serial int) pod {
	api := fileKubernetes{dir: pgtest.TempDir(p.t)}
	other := pod{p.Sibling(serial), p.t, api}
	other.Env = []string{"TEST_API=" + api.dir, "TEST_PRIMARY=" + other.Host, envQuickClaims + "=yes"}
	other.Plan = contract.Plan{Members: []string{other.Instance}}
	other.WriteInput()
	other.InstallManager()
	return other
}

func (p pod) takeBackup() {
	plan := contract.BackupPlan{
		Name: "test", Instance: p.Instance, Address: p.Host, Store: p.Spec.Backup.BarmanObjectStore.Named(p.Cluster),
	}
	result := filepath.Join(p.t.TempDir(), "result")
	require.NoError(p.t, backup.Job{Layout: p.Layout, Plan: plan}.Run(p.t.Context(), result))
}

func (p pod) now() v1alpha1.RecoveryTarget {
	return v1alpha1.RecoveryTarget{TargetTime: p.Value("SELECT clock_timestamp()")}
}

// restore runs the Job of a recovery from the Cluster's archive. With a primary's host, that is in place.
func (p pod) restore(target v1alpha1.RecoveryTarget, primary string) int {
	store := p.Spec.Backup.BarmanObjectStore.Named(p.Cluster)
	recovery, err := json.Marshal(contract.Recovery{Store: store, Target: &target, Primary: primary})
	require.NoError(p.t, err)
	p.Env = append(p.Env, contract.EnvRecovery+"="+string(recovery))
	if primary == "" {
		p.Spec.Backup.BarmanObjectStore = nil
		p.Spec.Bootstrap.FromOwnArchive = false
	}
	p.WriteInput()
	return p.Do("restore")
}

// sumAt recovers into a Cluster of its own.
func (p pod) sumAt(target v1alpha1.RecoveryTarget) string {
	other := p.apart(50)
	require.Zero(p.t, other.restore(target, ""), other.Log())
	other.run()
	defer other.Stop()
	return other.Value("SELECT sum(id) FROM public.items")
}

func (p pod) awaitRole(role string) published {
	return p.await(func(state published) bool { return state.Role == role })
}

func (p pod) awaitWholeArchive() {
	report := p.awaitArchive(func(report contract.ArchiveReport) bool { return report.Checked && report.Failure == "" })
	assert.Nil(p.t, report.Hole)
}

func (p pod) awaitArchiveFailure(words string) {
	p.awaitArchive(func(report contract.ArchiveReport) bool { return strings.Contains(report.Failure, words) })
}

// stop ends the replicas first, so that the primary keeps its role.
func (c cluster) stop(primary pod) {
	for _, p := range c {
		if p.Instance != primary.Instance {
			p.Stop()
		}
	}
	primary.Stop()
}

func TestARestoreInPlaceAndItsUndoingKeepTheArchiveWhole(t *testing.T) {
	old, store := newCluster(t, 1), pgtest.NewStore(t)
	old.archiveInto(store)
	old[0].takeBackup()
	old[0].insert(10)
	beforeMistake := old[0].now()
	old[0].insert(100)
	afterMistake := old[0].now()

	t.Log("The Job has the primary archive the target's segment, and refuses a target that is yet to come")
	first := old[0].apart(101)
	assert.NotZero(t, first.restore(v1alpha1.RecoveryTarget{TargetTime: "2999-01-01T00:00:00Z"}, old[0].Host))
	assert.Contains(t, first.Log(), "has yet to come")
	require.Zero(t, first.restore(beforeMistake, old[0].Host), first.Log())

	t.Log("The staged generation runs, while the serving one changes its primary during an outage of the store")
	store.Refuse()
	restored := cluster{first, pod{first.Sibling(102), t, first.api}}
	restored.change(func(p pod) {
		p.Plan = contract.Plan{Members: []string{"pg-101"}, Joining: []string{"pg-102"}}
		p.Plan.Generation = contract.Generation{Number: 1, IsStaged: true}
	})
	first.start()
	restoredOn := first.awaitRole(contract.StagedPrimary).Timeline
	assert.EqualValues(t, 1+contract.TimelineGap, restoredOn)
	restored[1].InstallManager()
	require.Zero(t, restored[1].Do("join"))
	restored.change(func(p pod) { p.Plan.Members, p.Plan.Joining = []string{"pg-101", "pg-102"}, nil })
	restored[1].start()
	restored[1].awaitRole(contract.StagedReplica)
	old.change(func(p pod) { p.Plan.Switchover = contract.Switchover{From: "pg-1", To: "pg-2"} })
	old[1].awaitPrimary()
	old.change(func(p pod) { p.Plan.Switchover = contract.Switchover{} })
	old.awaitHealthy()
	old[1].insert(1000)
	onSecondTimeline := old[1].now()
	old[1].insert(0)
	old.stop(old[1])

	store.Mend()
	assert.False(t, store.HasWAL("pg", wal.HistoryFile(restoredOn)), "a staged generation does not archive")
	restored.change(func(p pod) {
		p.Plan.Generation = contract.Generation{Number: 1, FirstTimeline: restoredOn, ServesSince: time.Now()}
	})
	primary := restored.awaitHealthy()
	primary.insert(10000)
	whileRestored := primary.now()
	awaitArchived(t, store, primary.writeSegments(1))
	primary.awaitWholeArchive()
	restored.awaitSum("10012")
	assert.Equal(t, "10012", first.sumAt(v1alpha1.RecoveryTarget{}))

	t.Log("The kept generation comes back on a later timeline, with the WAL that it could not archive")
	undoneOn := restoredOn + contract.TimelineGap
	old.change(func(p pod) { p.Plan.Generation = contract.Generation{FirstTimeline: undoneOn, IsStaged: true} })
	old[0].start()
	old[1].start()
	assert.Equal(t, undoneOn, old[1].awaitRole(contract.StagedPrimary).Timeline)
	old[0].awaitRole(contract.StagedReplica)
	restored.stop(primary)
	serving := contract.Generation{FirstTimeline: undoneOn, ServesSince: time.Now()}
	old.change(func(p pod) { p.Plan.Generation = serving })
	awaitArchived(t, store, old.awaitHealthy().writeSegments(1))
	old[1].awaitWholeArchive()
	old.awaitSum("1112")
	for timeline := uint64(2); timeline <= undoneOn; timeline++ {
		awaitArchived(t, store, []string{wal.HistoryFile(timeline)})
	}

	t.Log("A recovery gives the data that was served at its target")
	assert.Equal(t, "1112", first.sumAt(v1alpha1.RecoveryTarget{}))
	assert.Equal(t, "111", first.sumAt(afterMistake))
	assert.Equal(t, "1111", first.sumAt(onSecondTimeline), "the archive has that timeline marked as skipped")
	assert.Equal(t, "10011", first.sumAt(whileRestored))

	t.Log("An instance that was set aside is shut out of the archive, and stops when it learns of that")
	primary.start()
	primary.awaitArchiveFailure("a later restore in place")
	primary.Plan = old[1].Plan
	primary.WriteInput()
	assert.NotZero(t, primary.Wait())
}

// fromOwnArchive returns the first instance of a Cluster that is made from the same manifest.
func (p pod) fromOwnArchive(serial int) pod {
	other := p.apart(serial)
	other.Spec.Bootstrap.FromOwnArchive = true
	other.WriteInput()
	return other
}

// quickCluster answers for its archive within the time that a Job of these tests waits.
func quickCluster(t *testing.T, store *pgtest.Store) pod {
	t.Helper()
	p := newPod(t)
	p.Env = append(p.Env, envQuickClaims+"=yes")
	store.Admit(p.Pod)
	p.Spec.Backup.BarmanObjectStore = store.Spec
	p.Spec.Bootstrap.FromOwnArchive = true
	p.WriteInput()
	p.InstallManager()
	require.Zero(t, p.Do("init"), p.Log())
	p.run()
	require.NoError(t, p.Execute(t.Context(), "CREATE TABLE public.items AS SELECT 1 AS id"))
	p.awaitWholeArchive()
	return p
}

func TestAClusterGoesOnFromItsOwnArchiveOnlyOnceItsPredecessorHasStopped(t *testing.T) {
	store := pgtest.NewStore(t)
	first := quickCluster(t, store)
	first.takeBackup()
	first.insert(10)

	second := first.fromOwnArchive(2)
	assert.NotZero(t, second.Do("init"))
	assert.Contains(t, second.Log(), "is in use by a running Cluster")
	first.Stop()

	store.Refuse()
	assert.NotZero(t, second.Do("init"))
	assert.NoDirExists(t, second.Path(contract.DataDir), "a store that refuses is not taken for an empty one")
	store.Mend()
	require.Zero(t, second.Do("init"), second.Log())
	second.run()
	second.insert(100)
	second.awaitWholeArchive()

	t.Log("The first one comes back, and is shut out")
	first.start()
	first.awaitPrimary()
	unwanted := first.writeSegments(8)
	first.awaitArchiveFailure("taken over")
	assert.False(t, slices.ContainsFunc(unwanted, func(name string) bool { return store.HasWAL("pg", name) }))

	second.Stop()
	third := first.fromOwnArchive(3)
	require.Zero(t, third.Do("init"), third.Log())
	third.run()
	cluster{third}.awaitSum("111")
	third.awaitWholeArchive()
}

func TestAClusterWhoseArchiveHasNoBackupStartsEmptyAndGoesOnThere(t *testing.T) {
	store := pgtest.NewStore(t)
	first := quickCluster(t, store)
	awaitArchived(t, store, first.writeSegments(2))
	first.Stop()

	second := first.fromOwnArchive(2)
	require.Zero(t, second.Do("init"), second.Log())
	second.run()
	require.NoError(t, second.Execute(t.Context(), "CREATE TABLE public.items AS SELECT 7 AS id"))
	second.takeBackup()
	awaitArchived(t, store, second.writeSegments(1))
	second.awaitWholeArchive()
	assert.Equal(t, "8", second.sumAt(v1alpha1.RecoveryTarget{}))
}

func TestARestoreInPlaceWithoutAPrimaryMakesSureThatTheArchiveIsUnused(t *testing.T) {
	store := pgtest.NewStore(t)
	p := quickCluster(t, store)
	p.takeBackup()
	const nobody = "127.0.0.99"
	stranger := p.apart(101)
	stranger.Files = maps.Clone(p.Files)
	stranger.IssueCertificates()
	assert.NotZero(t, stranger.restore(v1alpha1.RecoveryTarget{}, nobody))
	assert.Contains(t, stranger.Log(), "is in use by a running Cluster")

	t.Log("The Cluster's own manager may answer, as it does while its Pod is not ready")
	own := p.apart(101)
	assert.Zero(t, own.restore(v1alpha1.RecoveryTarget{}, nobody), own.Log())

	restored := p.apart(101)
	p.insert(10)
	p.Stop()
	require.Zero(t, restored.restore(v1alpha1.RecoveryTarget{}, nobody), restored.Log())
	restored.Plan.Generation = contract.Generation{Number: 1, FirstTimeline: 11, ServesSince: time.Now()}
	restored.WriteInput()
	restored.run()
	cluster{restored}.awaitSum("11")
	restored.awaitWholeArchive()
}

func TestAKeptReplicaThatLacksCommitsWaitsForItsPrimary(t *testing.T) {
	old := newCluster(t, 1)
	old[1].Stop()
	old[0].insert(10)
	old[0].Stop()
	old.change(func(p pod) { p.Plan.Generation = contract.Generation{FirstTimeline: 21, IsStaged: true} })
	old[1].start()
	old[1].await(func(state published) bool { return strings.Contains(state.Problem, "on the primary pg-1 alone") })
	old[0].start()
	old[0].awaitRole(contract.StagedPrimary)
	old.awaitSum("11")
}

func TestAClusterThatIsBackDuringItsSuccessorsRecoveryKeepsItsArchive(t *testing.T) {
	store := pgtest.NewStore(t)
	first := quickCluster(t, store)
	first.Stop()
	second := first.fromOwnArchive(2)
	// This SQL lasts until the first Cluster has answered.
	gate := second.Path(contract.ScratchMount, "gate")
	second.Spec.Bootstrap.InitDB = &v1alpha1.InitDB{
		Application: first.Spec.Bootstrap.InitDB.Application,
		PostInitSQL: []string{
			"COPY (SELECT) TO PROGRAM 'touch " + gate + "; while test -e " + gate + "; do sleep 0.1; done; cat'",
		},
	}
	second.WriteInput()
	second.Start("init")
	require.Eventually(t, func() bool { return disk.Exists(gate) }, pgtest.Patience, 20*time.Millisecond)
	first.start()
	first.awaitWholeArchive()
	require.NoError(t, os.Remove(gate))
	assert.NotZero(t, second.Wait())
	assert.Contains(t, second.Log(), "is in use by a running Cluster")
}
