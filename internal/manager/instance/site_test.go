package instance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func (s *testSite) awaitUnproven(words string) {
	s.t.Helper()
	s.awaitReport(func(report contract.SiteReport) bool { return strings.Contains(report.Unproven, words) })
	s.requireReadOnly()
}

func (s *testSite) awaitProblem(words string) contract.SiteReport {
	s.t.Helper()
	return s.awaitReport(func(report contract.SiteReport) bool {
		return report.Feed == "" && strings.Contains(report.Problem, words)
	})
}

func (s *testSite) requireReadOnly() {
	s.t.Helper()
	for _, p := range s.cluster {
		require.Error(s.t, p.Execute(s.t.Context(), "INSERT INTO public.items VALUES (0)"), p.Instance)
	}
}

func TestACutOverWaitsForTheSourceToShutDown(t *testing.T) {
	east := newSite(t, 0, nil)
	west := east.newFollower(1, east.directly())
	west.awaitFeed(contract.FeedStreaming)
	assert.Equal(t, "0", east.cluster[0].Value("SELECT count(*) FROM pg_replication_slots"))

	west.promote("")
	west.awaitUnproven("still accepts writes")
	east.cluster[0].insert(2)
	east.fence("pg-1")
	west.awaitPromoted().insert(3)
	west.awaitSum("6")

	t.Log("The source is the way back, and follows with no new copy")
	east.follow(west.byService())
	east.fence()
	east.awaitFeed(contract.FeedStreaming)
	east.awaitSum("6")
}

func TestFullTwoSitesSwapThreeTimesUnderLoad(t *testing.T) {
	east := newSite(t, 1, pgtest.NewStore)
	west := east.newFollower(2, east.byBoth())
	west.useArchive(east.store)
	all := slices.Concat(east.cluster, west.cluster)
	all.change(func(p pod) { p.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{Method: "any", Number: 1} })
	stopWriting := writeTo(t, all)

	writable, following := east, west
	for swap := range 3 {
		following.awaitFeed(contract.FeedStreaming)
		switch swap {
		case 0:
			writable.follow(following.byBoth())
			following.promote(writable.awaitToken())
		case 1:
			following.promote("")
			following.awaitUnproven("still accepts writes")
			writable.follow(following.byBoth())
		case 2:
			writable.follow(following.byBoth())
			writable.awaitToken()
			following.promote("")
		}
		promoted := following.awaitPromoted()
		writable, following = following, writable
		writable.awaitHealthy()
		promoted.awaitValue("SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'quorum'", "1")
		promoted.writeSegments(1)
		following.awaitHealthy()
	}

	acknowledged := stopWriting()
	require.NotEmpty(t, acknowledged)
	primary := writable.awaitHealthy()
	ids := strings.ReplaceAll(strings.Trim(fmt.Sprint(acknowledged), "[]"), " ", ",")
	assert.Equal(t, "0",
		primary.Value("SELECT count(*) FROM unnest('{"+ids+"}'::int[]) id WHERE id NOT IN (TABLE public.items)"))
	last := primary.writeSegments(1)[0]
	all.awaitSum(primary.Value("SELECT sum(id) FROM public.items"))
	assert.Equal(t, "00000004", last[:8])

	t.Log("Each archive is whole, as a new holder's search finds")
	for _, s := range []*testSite{following, writable} {
		require.Eventually(t, func() bool { return east.store.HasWAL(s.name, last) }, pgtest.Patience, time.Second)
		from, to := s.cluster[0], s.cluster[1]
		s.change(func(p pod) { p.Plan.Switchover = contract.Switchover{From: from.Instance, To: to.Instance} })
		to.awaitPrimary()
		found := to.awaitArchive(func(report contract.ArchiveReport) bool {
			return report.Checked && report.Failure == "" && report.Oldest != ""
		})
		assert.Nil(t, found.Hole)
		assert.Equal(t, "00000001", found.Oldest[:8])
	}
	for _, p := range following.cluster {
		assert.NoFileExists(t, filepath.Join(p.api.dir, p.Instance+"-event-Rewound"))
	}
}

func TestFullAReplicaClusterFailsOverWhileItsSourceIsAway(t *testing.T) {
	east := newSite(t, 0, nil)
	west := east.newFollower(3, east.byService())
	first, behind, ahead := west.cluster[0], west.cluster[1], west.cluster[2]
	west.awaitFeed(contract.FeedStreaming)

	t.Log("The designated primary goes on while the API server is away")
	outage := filepath.Join(first.api.dir, "outage")
	postmaster := first.postmaster()
	require.NoError(t, os.WriteFile(outage, nil, 0o644))
	first.await(func(state published) bool { return state.Role != contract.Primary })
	east.cluster[0].insert(2)
	west.awaitSum("3")
	assert.Equal(t, postmaster, first.postmaster())
	require.NoError(t, os.Remove(outage))
	west.awaitHealthy()
	west.awaitFeed(contract.FeedStreaming)

	t.Log("The only survivor lacks a commit, and gets it from an instance that comes back")
	behind.Stop()
	east.cluster[0].insert(4)
	ahead.awaitValue("SELECT sum(id) FROM public.items", "7")
	east.service.cut()
	ahead.Stop()
	first.crash(syscall.SIGQUIT)
	behind.start()
	behind.awaitPrimary()
	west.awaitProblem("cannot be reached")
	assert.Equal(t, "3", behind.Value("SELECT sum(id) FROM public.items"))
	ahead.start()
	behind.awaitValue("SELECT sum(id) FROM public.items", "7")

	east.service.isCut.Store(false)
	first.start()
	east.cluster[0].insert(8)
	west.awaitSum("15")
	west.awaitHealthy()
	west.awaitFeed(contract.FeedStreaming)
	west.requireReadOnly()

	t.Log("An instance that has nothing of its own can be given up")
	west.change(func(p pod) { p.Plan.Retiring = []string{ahead.Instance} })
	ahead.await(func(state published) bool { return state.Retired })
}

func TestFullALostSiteIsPromotedFromTheArchiveAlone(t *testing.T) {
	east := newSite(t, 0, pgtest.NewStore)
	source, store := east.cluster[0], east.store
	west := east.newFollower(2, east.byArchive())
	source.writeSegments(1)
	west.awaitSum("2")
	west.awaitFeed(contract.FeedArchive)

	t.Log("It fails over while the store is away")
	store.Refuse()
	west.awaitProblem("403")
	west.cluster[0].crash(syscall.SIGQUIT)
	west.cluster[1].awaitPrimary()
	west.awaitProblem("403")
	west.changePlan(func(plan *contract.SitePlan) { plan.MinApplyDelay = time.Hour })
	west.cluster[0].start()
	store.Mend()
	segments := source.writeSegments(3)
	require.Eventually(t, func() bool { return store.HasWAL("east", segments[2]) }, pgtest.Patience, time.Second)
	west.awaitFeed(contract.FeedArchive)
	west.cluster[1].awaitValue("SELECT wait_event FROM pg_stat_activity WHERE backend_type = 'startup'",
		"RecoveryApplyDelay")
	assert.Equal(t, "2", west.cluster[1].Value("SELECT sum(id) FROM public.items"))
	west.awaitHealthy()

	source.insert(100)
	source.crash(syscall.SIGQUIT)
	store.Hang()
	west.promote("")
	west.awaitUnproven("an archive cannot show")
	west.acceptLoss()
	west.awaitProblem("the promotion waits for it")
	west.requireReadOnly()
	store.Mend()
	west.awaitPromoted().insert(10)
	west.awaitSum("15")

	t.Log("The old site has diverged, and keeps its data until the user's word")
	source.start()
	source.awaitPrimary()
	source.writeSegments(2)
	source.awaitValue(queueLength, "0")
	east.recycle(source)
	require.NoFileExists(t, source.Path(contract.DataDir, "pg_wal", segments[0]), "only its archive has that now")
	west.awaitHealthy().writeSegments(2)
	east.follow(west.byService())
	report := east.awaitProblem("diverged")
	require.NotEmpty(t, report.Divergence)
	source.Stop()
	source.start()
	require.Equal(t, report.Divergence, east.awaitProblem("diverged").Divergence)
	east.awaitSum("107")
	lineage, err := os.ReadFile(source.Path(contract.DataDir, barman.LineageFile))
	require.NoError(t, err)
	east.changePlan(func(plan *contract.SitePlan) { plan.Rewind = report.Divergence })
	east.awaitFeed(contract.FeedStreaming)
	east.awaitSum("17")
	assert.Equal(t, string(lineage), source.Value("SELECT pg_read_file('"+barman.LineageFile+"')"))
}

func TestFullASiteDoesNotFollowAnArchiveThatAnUpgradeHasEnded(t *testing.T) {
	east := newSite(t, 0, pgtest.NewStore)
	source := east.cluster[0]
	west := east.newFollower(1, east.byArchive())
	source.writeSegments(1)
	west.awaitFeed(contract.FeedArchive)

	present, err := barman.Open(source.Layout, east.archive)
	require.NoError(t, err)
	next, err := present.ChooseSuccessor(t.Context(), 18)
	require.NoError(t, err)
	// The upgraded primary leaves this note.
	writer := []byte(`{"servesSince":"2030-01-02T03:04:05Z"}`)
	require.NoError(t, next.CreateNote(t.Context(), "writers/00000001", writer))
	assert.Empty(t, west.awaitProblem("the serverName east.v18").Feed)
}

func TestFullSitesSwapThroughTheirArchivesAlone(t *testing.T) {
	east := newSite(t, 0, pgtest.NewStore)
	west := east.newFollower(1, east.byArchive())
	west.useArchive(east.store)
	east.cluster[0].insert(2)
	east.follow(west.byArchive())
	token := east.awaitToken()

	other, err := v1alpha1.ParseDemotionToken(token)
	require.NoError(t, err)
	other.SystemID = "1"
	west.promote(other.Encode())
	west.awaitUnproven("of another database")
	west.promote(token)
	west.awaitPromoted().writeSegments(1)
	east.awaitSum("4")
	east.awaitFeed(contract.FeedArchive)

	t.Log("The token of the last swap is not good for the next")
	east.promote(token)
	east.awaitUnproven("out of date")
	west.follow(east.byArchive())
	east.promote(west.awaitToken())
	east.awaitPromoted().writeSegments(1)
	west.awaitSum("5")
	for _, s := range []*testSite{east, west} {
		s.cluster[0].awaitValue(queueLength, "0")
	}
}

func TestFullADemotionSurvivesACrashAndAStalePlan(t *testing.T) {
	east := newSite(t, 1, nil)
	east.useShortLease()
	west := east.newFollower(1, east.byService())
	west.awaitFeed(contract.FeedStreaming)
	primary, successor := east.cluster[0], east.cluster[1]

	t.Log("The primary records the demotion, and dies with a commit that nobody else has")
	successor.Stop()
	east.service.cut()
	primary.insert(2)
	postmaster := primary.postmaster()
	const ofCheckpointer = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"
	checkpointer, err := strconv.Atoi(primary.Value(ofCheckpointer))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(checkpointer, syscall.SIGSTOP))
	killCheckpointer := sync.OnceFunc(func() { _ = syscall.Kill(checkpointer, syscall.SIGKILL) })
	defer killCheckpointer()
	plan := contract.SitePlan{Epoch: contract.NextEpoch(0, time.Now()), Follow: true, Source: west.byService()}
	primary.Plan.Site = plan
	primary.WriteInput()
	primary.awaitLease(func(lease election.Lease) bool { return lease.Site.Follows })
	require.NoError(t, primary.Process.Process.Kill())
	require.NoError(t, syscall.Kill(postmaster, syscall.SIGQUIT))
	killCheckpointer()
	primary.Wait()

	t.Log("Its successor has never heard of the demotion, and accepts no writes")
	successor.start()
	east.awaitProblem("has not been told of a source")
	east.requireReadOnly()
	east.service.isCut.Store(false)
	west.promote("")
	west.awaitUnproven("does not end with a clean shutdown")

	successor.Plan.Site = plan
	successor.WriteInput()
	primary.start()
	promoted := west.awaitPromoted()
	promoted.insert(4)
	east.awaitSum("7")

	t.Log("Neither an old plan nor a lost Lease undoes the promotion, or the demotion")
	granted := promoted.Plan.Site
	promoted.Plan.Site = contract.SitePlan{Epoch: granted.Epoch - 1, Follow: true, Source: east.byService()}
	promoted.WriteInput()
	promoted.Stop()
	require.Empty(t, promoted.run())
	promoted.insert(8)
	east.stop(east.awaitHealthy())
	require.NoError(t, os.Remove(filepath.Join(primary.api.dir, "lease")))
	primary.Plan.Site = contract.SitePlan{}
	primary.WriteInput()
	primary.start()
	successor.start()
	east.awaitHealthy()
	east.requireReadOnly()
}

func TestFullWhyAReplicaClusterCannotFollowOrBePromoted(t *testing.T) {
	east := newSite(t, 0, nil)
	source := east.cluster[0]
	west := east.newFollower(1, east.directly())
	follower := west.awaitFeed(contract.FeedStreaming)

	t.Log("A password, as an editor saves it")
	require.NoError(t, source.Execute(t.Context(), `CREATE ROLE mirror LOGIN REPLICATION PASSWORD 'a:b\c'`))
	east.change(func(p pod) { p.Spec.PostgreSQL.PgHBA = []string{"host replication mirror all scram-sha-256"} })
	byPassword := east.directly()
	byPassword.ConnectionParameters["user"] = "mirror"
	byPassword.SSLCert, byPassword.SSLKey = nil, nil
	byPassword.Password = &v1alpha1.KeyRef{Name: "other", Key: "password"}
	follower.Files[contract.SecretFile(*byPassword.Password)] = []byte("wrong-secret")
	west.follow(byPassword)
	assert.NotContains(t, west.awaitProblem("password authentication failed").Problem, "wrong-secret")
	follower.Files[contract.SecretFile(*byPassword.Password)] = []byte("\ufeffa:b\\c\r\n")
	follower.WriteInput()
	west.awaitFeed(contract.FeedStreaming)

	follower.awaitMetrics(t, map[string]float64{
		"cnpg_collector_replica_mode": 1, "statehook_source_following": 1, "statehook_source_lag_bytes": 0,
	})

	t.Log("A source without the role that further instances need")
	require.NoError(t, source.Execute(t.Context(), "ALTER ROLE streaming_replica NOLOGIN"))
	follower.awaitValue("SELECT rolcanlogin FROM pg_roles WHERE rolname = 'streaming_replica'", "f")
	follower.Plan.Joining = []string{"pg-12"}
	assert.Contains(t, follower.apply(), "the source has no role streaming_replica")
	follower.Plan.Joining = nil
	require.NoError(t, source.Execute(t.Context(), "ALTER ROLE streaming_replica LOGIN"))

	t.Log("Another database")
	stranger := source.apart(21)
	require.Zero(t, stranger.Do("init"))
	require.Empty(t, stranger.run())
	wrong := east.directly()
	wrong.ConnectionParameters["host"] = stranger.Host
	west.follow(wrong)
	west.awaitProblem("is another database")
	stranger.Stop()

	t.Log("A source that has shut down, but has run again while nobody watched")
	west.follow(east.directly())
	west.awaitFeed(contract.FeedStreaming)
	source.Stop()
	west.awaitProblem("is down")
	follower.Stop()
	source.start()
	source.awaitPrimary()
	east.change(func(p pod) { p.Spec.PostgreSQL.Parameters = map[string]string{"wal_keep_size": "0"} })
	source.awaitValue("SHOW wal_keep_size", "0")
	source.writeSegments(2)
	east.recycle(source)
	source.Stop()
	follower.start()
	west.promote("")
	west.awaitUnproven("may have run again")

	t.Log("WAL that is gone")
	west.follow(east.directly())
	source.start()
	west.awaitProblem("has already been removed")

	t.Log("The user's word needs no more than that")
	source.Stop()
	west.promote("")
	west.acceptLoss()
	west.awaitPromoted().insert(2)
}

func TestFullASourceThatFailsOverBehindItsReplicaCluster(t *testing.T) {
	east := newSite(t, 1, nil)
	east.useShortLease()
	west := east.newFollower(2, east.byService())
	west.awaitFeed(contract.FeedStreaming)

	t.Log("A switchover of the source is simply followed")
	east.switchOver(east.cluster[0], east.cluster[1])
	east.awaitHealthy().insert(2)
	west.awaitSum("3")

	east.cluster[0].Stop()
	east.cluster[1].insert(4)
	west.awaitSum("7")
	east.cluster[1].crash(syscall.SIGQUIT)
	east.cluster[0].start()
	east.cluster[0].awaitPrimary()
	east.cluster[0].insert(8)
	report := west.awaitProblem("diverged")
	west.promote("")
	west.awaitUnproven("diverged")

	t.Log("It has the only copy of a commit, and keeps that through a restart")
	west.follow(east.byService())
	west.stop(west.awaitHealthy())
	for _, p := range west.cluster {
		p.start()
	}
	west.awaitProblem("diverged")
	west.awaitSum("7")

	west.changePlan(func(plan *contract.SitePlan) { plan.Rewind = report.Divergence })
	west.awaitSum("11")
	west.awaitFeed(contract.FeedStreaming)
	west.awaitHealthy()
}
