package verify_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

const (
	serverName = "pg"
	// messageFile stands for the container's termination message.
	messageFile = "/message"
	// envImpatient shortens the wait for a store that does not answer.
	envImpatient = "TEST_IMPATIENT"
)

// These tests run whole drills, since a check means something only on restored data.
func TestMain(m *testing.M) {
	pgtest.Main(m, map[string]pgtest.Command{
		"init": bootstrap.Init,
		"serve": func(ctx context.Context, layout postgres.Layout) error {
			in, err := layout.ReadInput()
			if err != nil {
				return err
			}
			config := postgres.UserConfig(&in.Spec)
			config.HBA = []string{"host all,replication postgres all trust"}
			server := &postgres.Server{Layout: layout, DataDir: layout.Path(contract.DataDir)}
			if err := server.Start(ctx, config); err != nil {
				return err
			}
			<-ctx.Done()
			return server.Stop()
		},
		"drill": func(ctx context.Context, layout postgres.Layout) error {
			_ = os.Setenv("TEST_MANAGER", fmt.Sprintf("/proc/%d/exe", os.Getpid()))
			if os.Getenv(envImpatient) != "" {
				limits.External = time.Second
			}
			err := bootstrap.Drill(ctx, layout, layout.Path(messageFile))
			if err != nil {
				_ = os.WriteFile(layout.Path(messageFile), []byte(err.Error()), 0o600)
			}
			return err
		},
		"fetch-wal": func(ctx context.Context, layout postgres.Layout) error {
			err := bootstrap.FetchWAL(ctx, layout, os.Args[2], os.Args[3])
			if errors.Is(err, barman.ErrNoSuchWAL) {
				os.Exit(bootstrap.ExitNoSuchWAL)
			}
			return err
		},
	})
}

// source is a running primary with a WAL volume, a tablespace and an archive.
type source struct {
	*pgtest.Pod
	store *pgtest.Store
	// forDrills is the store behind a proxy, which counts the writes, and can fall silent at the data of a backup.
	forDrills   *v1alpha1.ObjectStore
	writes      atomic.Int32
	hangsAtData atomic.Bool
}

func newSource(t *testing.T) *source {
	t.Helper()
	s := &source{Pod: pgtest.NewPod(t), store: pgtest.NewStore(t)}
	s.store.Spec.Data.Compression = "gzip"
	s.Spec.Backup.BarmanObjectStore = s.store.Spec
	s.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	s.Spec.PostgreSQL.Parameters = map[string]string{
		"archive_mode": "on", "archive_command": s.store.ArchiveCommand(serverName),
		"autovacuum": "off", "max_logical_replication_workers": "0",
	}
	s.Mount(contract.WALMount, contract.TablespaceMount("cold"))
	s.store.Admit(s.Pod)
	s.WriteInput()
	require.Zero(t, s.Do("init"), s.Log())
	s.Start("serve")
	require.Eventually(t, func() bool { return s.Execute(t.Context()) == nil }, pgtest.Patience, 20*time.Millisecond)

	target, err := url.Parse(s.store.Spec.EndpointURL)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			s.writes.Add(1)
		}
		if s.hangsAtData.Load() && strings.Contains(r.URL.Path, "data.tar") {
			<-r.Context().Done()
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	s.forDrills = s.store.Spec.Named(serverName)
	s.forDrills.EndpointURL = proxy.URL
	return s
}

// sql runs statements in the application's database, and returns the first value of the last one, if any.
func (s *source) sql(t *testing.T, statements ...string) string {
	t.Helper()
	rows, err := s.Session(t.Context(), pgtest.AppName, map[string]string{"search_path": "public"}, statements...)
	require.NoError(t, err)
	if len(rows) == 0 {
		return ""
	}
	return rows[0][0]
}

func (s *source) awaitArchive(t *testing.T) {
	t.Helper()
	// An empty segment would not be closed.
	s.Value("SELECT txid_current()")
	segment := s.Value("SELECT pg_walfile_name(pg_switch_wal())")
	isArchived := func() bool { return s.store.HasWAL(serverName, segment) }
	require.Eventually(t, isArchived, pgtest.Patience, 20*time.Millisecond)
}

func (s *source) connInfo() string {
	return fmt.Sprintf("host=%s port=%d user=postgres dbname=postgres sslmode=disable", s.Host, s.PostgresPort)
}

// backUp returns the backup's ID.
func (s *source) backUp(t *testing.T) string {
	t.Helper()
	store, err := barman.Open(s.Layout, s.store.Spec.Named(serverName))
	require.NoError(t, err)
	taken, err := store.TakeBackup(t.Context(), protocol.Take{
		Name: fmt.Sprint("b", time.Now().UnixNano()), Source: s.connInfo(), Patience: barman.DefaultPatience,
	})
	require.NoError(t, err)
	s.awaitArchive(t)
	return taken.Backup.ID
}

// drill is the Pod of a drill's Job, before it starts.
type drill struct {
	*pgtest.Pod
	recovery contract.Recovery
	plan     contract.DrillPlan
}

func (s *source) newDrill(t *testing.T, backupID string, checks ...v1alpha1.DrillCheck) *drill {
	t.Helper()
	d := &drill{
		Pod:      pgtest.NewPod(t),
		recovery: contract.Recovery{Store: s.forDrills, BackupID: backupID, Target: &v1alpha1.RecoveryTarget{}},
		plan:     contract.DrillPlan{Amcheck: true, Checks: checks, TimeoutSeconds: 3600},
	}
	d.Spec = s.Spec
	d.Mount(contract.WALMount, contract.TablespaceMount("cold"))
	s.store.Admit(d.Pod)
	d.Write(contract.Manager, []byte("#!/bin/sh\n"+`shift; exec "$TEST_MANAGER" "$@"`))
	require.NoError(t, os.Chmod(d.Path(contract.Manager), 0o755))
	return d
}

// run returns the exit code and the termination message.
func (d *drill) run(t *testing.T) (int, string) {
	t.Helper()
	for name, value := range map[string]any{contract.EnvRecovery: d.recovery, contract.EnvDrill: d.plan} {
		encoded, err := json.Marshal(value)
		require.NoError(t, err)
		d.Env = append(d.Env, name+"="+string(encoded))
	}
	d.WriteInput()
	code := d.Do("drill")
	message, err := os.ReadFile(d.Path(messageFile))
	require.NoError(t, err)
	return code, string(message)
}

func (d *drill) passes(t *testing.T) contract.DrillResult {
	t.Helper()
	code, message := d.run(t)
	require.Zero(t, code, message)
	var result contract.DrillResult
	require.NoError(t, json.Unmarshal([]byte(message), &result))
	require.Positive(t, result.RestoreSeconds)
	return result
}

// fails returns the cause.
func (d *drill) fails(t *testing.T, reason contract.DrillReason) string {
	t.Helper()
	code, message := d.run(t)
	require.Equal(t, 1, code, message)
	failure := contract.ReadDrillError(message)
	require.Equal(t, reason, failure.Reason, message)
	t.Log(message)
	return failure.Cause
}
