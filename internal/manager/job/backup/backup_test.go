package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

func TestMain(m *testing.M) {
	pgtest.Main(m, map[string]pgtest.Command{
		"init": bootstrap.Init, "restore": bootstrap.Restore, "serve": serve,
		"join": func(ctx context.Context, layout postgres.Layout) error {
			return bootstrap.Join(ctx, layout, source.Primary{Service: "127.0.0.1"})
		},
		// This is the restore_command, manager instance fetch-wal NAME PATH.
		"instance": func(ctx context.Context, layout postgres.Layout) error {
			err := bootstrap.FetchWAL(ctx, layout, os.Args[3], os.Args[4])
			if errors.Is(err, barman.ErrNoSuchWAL) {
				os.Exit(bootstrap.ExitNoSuchWAL)
			}
			return err
		},
	})
}

// serve runs a server whose archiving succeeds only while the file "archiving" exists, unless the spec says
// otherwise.
func serve(ctx context.Context, layout postgres.Layout) error {
	in, err := layout.ReadInput()
	if err != nil {
		return err
	}
	server := &postgres.Server{Layout: layout, DataDir: layout.Path(contract.DataDir)}
	parameters := map[string]string{
		"max_connections": "10",
		"archive_mode":    "on",
		"archive_command": "test -e " + layout.Path("archiving"),
	}
	maps.Copy(parameters, in.Spec.PostgreSQL.Parameters)
	if err := server.Start(ctx, postgres.Config{Parameters: parameters}); err != nil {
		return err
	}
	<-ctx.Done()
	return server.Stop()
}

func startPrimary(t *testing.T, bin string) *pgtest.Pod {
	t.Helper()
	p := pgtest.NewPod(t)
	p.Env = []string{"PATH=" + bin + ":/usr/bin:/bin"}
	p.Spec.Backup.BarmanObjectStore = &v1alpha1.ObjectStore{DestinationPath: "s3://backups/"}
	p.WriteInput()
	require.Zero(t, p.Do("init"), p.Log())
	startServing(t, p)
	require.NoError(t, p.Execute(t.Context(), "CREATE ROLE "+contract.ReplicationRole+" LOGIN SUPERUSER"))
	return p
}

func startServing(t *testing.T, p *pgtest.Pod) {
	t.Helper()
	p.WriteInput()
	p.Start("serve")
	hasSettled := func() bool { return p.HasExited() || p.Execute(t.Context()) == nil }
	require.Eventually(t, hasSettled, pgtest.Patience, 20*time.Millisecond)
	require.False(t, p.HasExited(), "PostgreSQL does not start")
}

type snapshotsFunc func(name string) (string, error)

func (f snapshotsFunc) Cut(_ context.Context, name string) (string, error) { return f(name) }

func snapshotJob(p *pgtest.Pod, cut snapshotsFunc) Job {
	return Job{Layout: p.Layout, Snapshots: cut, Plan: contract.BackupPlan{
		Name: "nightly", Address: p.Host, Store: p.Spec.Backup.BarmanObjectStore.Named(p.Cluster),
		Snapshots: []contract.PlannedSnapshot{{Name: "data"}, {Name: "wal"}},
	}}
}

func hasBegun(p *pgtest.Pod) bool {
	response, err := http.Get(fmt.Sprintf("http://%s:%d%s", p.Host, p.StatusPort, contract.BackupBegunPath))
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

const ourSession = " FROM pg_stat_activity WHERE application_name = 'statehook-backup'"

func TestABackupEndsOnlyAfterEveryCutAndItsArchivedWAL(t *testing.T) {
	versions := map[string]func(testing.TB) string{
		"default": sqltest.PostgresBin,
		"13":      sqltest.OldestPostgresBin,
	}
	for name, bin := range versions {
		t.Run(name, func(t *testing.T) {
			p, message := startPrimary(t, bin(t)), filepath.Join(t.TempDir(), "message")
			lastCut, done := make(chan string, 1), make(chan error, 1)
			job := snapshotJob(p, func(name string) (string, error) {
				if name == "wal" && len(lastCut) == 0 {
					return "", errors.New("not yet")
				}
				return "uid-" + name, nil
			})
			awaitQuery := func(matches func(string) bool) {
				reached := func() bool { return matches(p.Value("SELECT query" + ourSession)) }
				require.Eventually(t, reached, pgtest.Patience, 20*time.Millisecond)
			}
			go func() { done <- job.Run(t.Context(), message) }()
			require.Eventually(t, func() bool { return hasBegun(p) }, pgtest.Patience, 20*time.Millisecond)
			awaitQuery(func(query string) bool { return query == "SELECT 1" })

			lastCut <- "wal"
			awaitQuery(func(query string) bool { return strings.Contains(query, "labelfile") })
			failedTwice := func() bool { return p.Value("SELECT failed_count > 1 FROM pg_stat_archiver") == "t" }
			require.Eventually(t, failedTwice, pgtest.Patience, 20*time.Millisecond)
			assert.NoFileExists(t, message, "the WAL is not archived")

			p.Write("/archiving", nil)
			require.NoError(t, p.Execute(t.Context(), "SELECT pg_reload_conf()"))
			require.NoError(t, <-done)
			var result contract.BackupResult
			content, err := os.ReadFile(message)
			require.NoError(t, errors.Join(err, json.Unmarshal(content, &result)))
			assert.Contains(t, string(result.Label), "LABEL: nightly\n")
			volumes := map[string]string{"data": "uid-data", "wal": "uid-wal"}
			assert.Equal(t, contract.SnapshotDigest(volumes), result.Cut)
			assert.True(t, result.StoppedAt.After(result.StartedAt))
		})
	}
}

func TestAFaultNeverYieldsAResult(t *testing.T) {
	p := startPrimary(t, sqltest.PostgresBin(t))
	p.Write("/archiving", nil)
	breakConnection := func(verdict error) snapshotsFunc {
		return func(string) (string, error) {
			require.NoError(t, p.Execute(t.Context(), "SELECT pg_terminate_backend(pid, 10000)"+ourSession))
			return "uid", verdict
		}
	}
	for complaint, spoil := range map[string]func(*Job){
		"the connection that held the backup broke": func(job *Job) {
			job.Snapshots = breakConnection(errors.New("not yet"))
		},
		"stopping the backup":                      func(job *Job) { job.Snapshots = breakConnection(nil) },
		"is pg-1, but the backup is to be of pg-2": func(job *Job) { job.Plan.Instance = "pg-2" },
		"do not use the Cluster's present":         func(job *Job) { job.Plan.Store.DestinationPath = "s3://other/" },
	} {
		job := snapshotJob(p, func(string) (string, error) { return "uid", nil })
		message := filepath.Join(t.TempDir(), "message")
		spoil(&job)
		require.ErrorContains(t, job.Run(t.Context(), message), complaint)
		assert.NoFileExists(t, message)
	}
}

func TestABackupDoesNotWaitForEverForAFailingArchive(t *testing.T) {
	p := startPrimary(t, sqltest.PostgresBin(t))
	job := snapshotJob(p, func(string) (string, error) { return "uid", nil })
	message := filepath.Join(t.TempDir(), "message")
	job.ArchivePatience = 2 * time.Second
	err := job.Run(t.Context(), message)
	require.ErrorContains(t, err, "the backup cannot end without its WAL")
	require.ErrorContains(t, err, "keeps failing")
	require.NotErrorAs(t, err, &contract.HopelessError{})
	assert.NoFileExists(t, message)
}

func TestABackupDoesNotWaitForEverForAServerThatFreezesAtItsEnd(t *testing.T) {
	p := startPrimary(t, sqltest.PostgresBin(t))
	postmaster, err := strconv.Atoi(p.Value(`SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)`))
	require.NoError(t, err)
	t.Cleanup(func() { _ = syscall.Kill(postmaster, syscall.SIGCONT) })
	job := snapshotJob(p, func(string) (string, error) { return "uid", syscall.Kill(postmaster, syscall.SIGSTOP) })
	job.ArchivePatience = 2 * time.Second
	message := filepath.Join(t.TempDir(), "message")
	require.ErrorContains(t, job.Run(t.Context(), message), "has answered no connection for 2s")
	assert.NoFileExists(t, message)
}

func TestABackupGetsInWhenClientsHaveEveryConnection(t *testing.T) {
	p := startPrimary(t, sqltest.PostgresBin(t))
	p.Write("/archiving", nil)
	require.Eventually(t, func() bool {
		conn, err := pgconn.Connect(t.Context(), p.PeerConnInfo(p.Host))
		if err == nil {
			t.Cleanup(func() { _ = conn.Close(context.Background()) })
		}
		return err != nil && strings.Contains(err.Error(), "too many clients")
	}, pgtest.Patience, 20*time.Millisecond)
	job := snapshotJob(p, func(string) (string, error) { return "uid", nil })
	require.NoError(t, job.Run(t.Context(), filepath.Join(t.TempDir(), "message")))
}
