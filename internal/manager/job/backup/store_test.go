package backup

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/progress"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

// startArchivingPrimary gives the replication role only what a manager does.
func startArchivingPrimary(t *testing.T, bin string, parameters map[string]string) (*pgtest.Pod, *pgtest.Store) {
	t.Helper()
	store := pgtest.NewStore(t)
	p := pgtest.NewPod(t)
	p.Env = []string{"PATH=" + bin + ":/usr/bin:/bin"}
	p.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	p.WriteInput()
	require.Zero(t, p.Do("init"), p.Log())
	store.Spec.Data.Compression = "gzip"
	store.Admit(p)
	p.Spec.Backup.BarmanObjectStore = store.Spec
	p.Spec.PostgreSQL.Parameters = map[string]string{
		"archive_command": store.ArchiveCommand(p.Cluster), "max_connections": "20",
	}
	maps.Copy(p.Spec.PostgreSQL.Parameters, parameters)
	p.Plan.Members = []string{"pg-1", "pg-2"}
	startServing(t, p)
	require.NoError(t, replication.Slots{Layout: p.Layout}.KeepFor(t.Context(), p.Plan))
	return p, store
}

func startReplica(t *testing.T, primary *pgtest.Pod) *pgtest.Pod {
	t.Helper()
	replica := primary.Sibling(2)
	require.Zero(t, replica.Do("join"), replica.Log())
	replica.Spec.PostgreSQL.Parameters = maps.Clone(primary.Spec.PostgreSQL.Parameters)
	replica.Spec.PostgreSQL.Parameters["primary_conninfo"] = replica.PeerConnInfo(primary.Host)
	startServing(t, replica)
	return replica
}

// uploadJob runs in a Pod that has none of the instance's files.
func uploadJob(p *pgtest.Pod) Job {
	return Job{Layout: p.Sibling(9).Layout, Plan: contract.BackupPlan{
		Name: "nightly", Instance: p.Instance, Address: p.Host, Store: p.Spec.Backup.BarmanObjectStore.Named(p.Cluster),
	}}
}

func resultOf(ctx context.Context, t *testing.T, job Job) (result contract.BackupResult) {
	t.Helper()
	message := filepath.Join(t.TempDir(), "message")
	require.NoError(t, job.Run(ctx, message))
	content, err := os.ReadFile(message)
	require.NoError(t, errors.Join(err, json.Unmarshal(content, &result)))
	return result
}

// recoverTo runs a new Cluster's Job, and returns the numbers in the table t.
func recoverTo(t *testing.T, source *pgtest.Pod, store *pgtest.Store, target v1alpha1.RecoveryTarget) string {
	t.Helper()
	p := pgtest.NewPod(t)
	store.Admit(p)
	p.InstallManager()
	origin, err := json.Marshal(contract.Recovery{Store: store.Spec.Named(source.Cluster)})
	require.NoError(t, err)
	p.Env = append([]string{contract.EnvRecovery + "=" + string(origin)}, source.Env...)
	p.Spec.Bootstrap = v1alpha1.Bootstrap{Recovery: &v1alpha1.Recovery{Source: "old", RecoveryTarget: &target}}
	p.WriteInput()
	require.Zero(t, p.Do("restore"), p.Log())
	p.Write("/archiving", nil)
	startServing(t, p)
	return p.Value("SELECT string_agg(n::text, ' ' ORDER BY n) FROM public.t")
}

func TestBackupsOfAReplicaAreRecoveredToTheirEndTime(t *testing.T) {
	primary, store := startArchivingPrimary(t, sqltest.NewestPostgresBin(t), map[string]string{"summarize_wal": "on"})
	replica := startReplica(t, primary)
	job := uploadJob(replica)
	job.Plan.PrimaryAddress = primary.Host
	job.Plan.Incremental = true
	job.Plan.Retention = "1d"
	require.NoError(t, primary.Execute(t.Context(), "CREATE TABLE public.t AS SELECT 1 n"))

	var published sync.Map
	watched := progress.Watch(t.Context(), time.Millisecond, func(_ context.Context, text string) error {
		published.Store(digits.ReplaceAllString(text, "N"), true)
		return nil
	})
	full := resultOf(watched, t, job)
	assert.Equal(t, "the store has no backup to build on", full.WhyFull)
	assert.Empty(t, full.RetentionProblem)
	steps := []string{"uploading the backup: N MiB of N MiB", "waiting for the backup's WAL to be archived"}
	for _, text := range steps {
		_, wasPublished := published.Load(text)
		assert.True(t, wasPublished, text)
	}

	t.Log("The replica makes no checkpoint by itself, and still the next backup builds on that one")
	require.NoError(t, primary.Execute(t.Context(), "INSERT INTO public.t VALUES (2)"))
	incremental := resultOf(t.Context(), t, job)
	assert.Equal(t, full.ID, incremental.ParentID, incremental.WhyFull)
	end := v1alpha1.RecoveryTarget{TargetTime: incremental.StoppedAt.Format(time.RFC3339)}
	assert.Equal(t, "1 2", recoverTo(t, primary, store, end))

	t.Log("The replica lags")
	require.NoError(t, replica.Execute(t.Context(), "SELECT pg_wal_replay_pause()"))
	require.NoError(t, primary.Execute(t.Context(), "INSERT INTO public.t VALUES (3)"))
	job.ArchivePatience = 10 * time.Second
	job.Plan.Incremental = false
	lagging := resultOf(t.Context(), t, job)
	end = v1alpha1.RecoveryTarget{BackupID: lagging.ID, TargetTime: lagging.StoppedAt.Format(time.RFC3339)}
	assert.Equal(t, "1 2 3", recoverTo(t, primary, store, end))

	require.NoError(t, replica.Execute(t.Context(), "SELECT pg_promote()"))
	require.ErrorContains(t, job.Run(t.Context(), filepath.Join(t.TempDir(), "message")), "pg-2 is no longer a replica")
}

func TestTheUsersTimeoutsEndNoBackup(t *testing.T) {
	primary, _ := startArchivingPrimary(t, sqltest.NewestPostgresBin(t), nil)
	role := "ALTER ROLE " + contract.ReplicationRole
	require.NoError(t, primary.Execute(t.Context(),
		role+" SET idle_session_timeout = '2s'", role+" SET transaction_timeout = '2s'"))
	conn, err := uploadJob(primary).connect(t.Context())
	require.NoError(t, err)
	defer func() { _ = conn.Close(t.Context()) }()
	t.Log("A replica's session waits while the primary's runs a long checkpoint")
	time.Sleep(3 * time.Second)
	_, err = conn.ask(t.Context(), "SELECT pg_sleep(3)")
	require.NoError(t, err)
}

var digits = regexp.MustCompile(`\d+`)

func TestAJobAndItsStore(t *testing.T) {
	p, store := startArchivingPrimary(t, sqltest.PostgresBin(t), nil)
	job := uploadJob(p)
	folder, err := barman.Open(job.Layout, job.Plan.Store)
	require.NoError(t, err)
	fails := func(t *testing.T, job Job, complaint string) (isHopeless bool) {
		t.Helper()
		message := filepath.Join(t.TempDir(), "message")
		err := job.Run(t.Context(), message)
		require.ErrorContains(t, err, complaint)
		assert.NoFileExists(t, message)
		return errors.As(err, &contract.HopelessError{})
	}

	t.Run("refused credentials are hopeless", func(t *testing.T) {
		store.Refuse()
		defer store.Mend()
		assert.True(t, fails(t, job, "refuses the credentials"))
	})
	t.Run("credentials that expire during the upload are not", func(t *testing.T) {
		defer store.Mend()
		ctx := progress.Watch(t.Context(), time.Millisecond, func(_ context.Context, text string) error {
			if strings.HasPrefix(text, "uploading") {
				store.Refuse()
			}
			return nil
		})
		err := job.Run(ctx, filepath.Join(t.TempDir(), "message"))
		require.ErrorContains(t, err, "refuses the credentials")
		require.NotErrorAs(t, err, &contract.HopelessError{})
	})
	t.Run("a silent store is not", func(t *testing.T) {
		store.Hang()
		defer store.Mend()
		impatient := job
		impatient.ArchivePatience = time.Second
		assert.False(t, fails(t, impatient, "has not answered within 1s"))
	})
	t.Run("nor is an absent server", func(t *testing.T) {
		elsewhere := job
		elsewhere.Plan.Address = "127.0.0.7"
		assert.False(t, fails(t, elsewhere, "connecting to pg-1"))
	})
	t.Run("another database's folder gets nothing", func(t *testing.T) {
		put(t, store, "wals/00000000.history", "# system 1 lineage a\n")
		defer store.DeleteWAL(p.Cluster, "00000000.history")
		checkpoint := p.Value("SELECT checkpoint_lsn FROM pg_control_checkpoint()")
		fails(t, job, "already holds another database's WAL")
		assert.Equal(t, checkpoint, p.Value("SELECT checkpoint_lsn FROM pg_control_checkpoint()"))
	})

	t.Run("a broken backup is not listed, and still counts", func(t *testing.T) {
		hasBackup, err := folder.HasBackup(t.Context())
		require.NoError(t, err)
		assert.False(t, hasBackup)
		put(t, store, "base/20200101T000000/backup.info", "?")
		catalog, err := folder.List(t.Context())
		require.NoError(t, err)
		assert.Empty(t, catalog)
		hasBackup, err = folder.HasBackup(t.Context())
		require.NoError(t, err)
		assert.True(t, hasBackup)
	})

	t.Run("retention follows snapshots and uploads, and its failure fails no backup", func(t *testing.T) {
		system := p.Value("SELECT system_identifier FROM pg_control_system()")
		put(t, store, "wals/00000000.history", "# system "+system+" lineage a\n")
		for _, id := range []string{"20200101T000000", "20200102T000000"} {
			put(t, store, "base/"+id+"/data.tar", "")
			put(t, store, "base/"+id+"/backup.info", "status=DONE\nbegin_time=2020-01-01 00:00:00\n"+
				"end_time=2020-01-02 00:00:00\nbegin_wal=000000010000000000000001\nend_wal=000000010000000000000001")
		}
		snapshots := snapshotJob(p, func(string) (string, error) { return "uid", nil })
		snapshots.Plan.Retention = "4w"
		assert.Empty(t, resultOf(t.Context(), t, snapshots).RetentionProblem)
		catalog, err := folder.List(t.Context())
		require.NoError(t, err)
		require.Len(t, catalog, 1)
		assert.Equal(t, "20200102T000000", catalog[0].ID)

		put(t, store, "base/20200101T000000/backup.info", "?")
		job.Plan.Retention = "1m"
		result := resultOf(t.Context(), t, job)
		assert.Contains(t, result.RetentionProblem, "base/20200101T000000/backup.info is damaged")
		catalog, err = folder.List(t.Context())
		require.NoError(t, err)
		assert.Equal(t, result.ID, catalog[len(catalog)-1].ID)
		_, err = folder.ListWith(t.Context(), "20200101T000000")
		require.ErrorContains(t, err, "base/20200101T000000/backup.info is damaged")
	})
}

func put(t *testing.T, store *pgtest.Store, key, content string) {
	t.Helper()
	url := store.Spec.EndpointURL + "/backups/pg/" + key
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, url, strings.NewReader(content))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)
}
