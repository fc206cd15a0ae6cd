package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestMain(m *testing.M) {
	pgtest.Main(m, map[string]pgtest.Command{
		"init": watched(Init), "pgbasebackup": watched(PgBaseBackup), "restore": watched(Restore),
		"fetch-wal": func(ctx context.Context, layout postgres.Layout) error {
			err := FetchWAL(ctx, layout, os.Args[2], os.Args[3])
			if errors.Is(err, barman.ErrNoSuchWAL) {
				os.Exit(ExitNoSuchWAL)
			}
			return err
		},
		"join": watched(func(ctx context.Context, layout postgres.Layout) error {
			return Join(ctx, layout, source.Primary{Service: layout.Host})
		}),
		"join-first": watched(func(ctx context.Context, layout postgres.Layout) error {
			return Join(ctx, layout, source.Primary{Service: "127.0.0.1"})
		}),
		"join-by-lease": watched(joinByLease),
		"restoresnapshot-replica": watched(func(ctx context.Context, layout postgres.Layout) error {
			return RestoreSnapshot(ctx, layout, Snapshot{Label: []byte(os.Getenv(envLabel)), Replica: true})
		}),
		"restoresnapshot": watched(func(ctx context.Context, layout postgres.Layout) error {
			return RestoreSnapshot(ctx, layout, Snapshot{Label: []byte(os.Getenv(envLabel))})
		}),
		"serve": func(ctx context.Context, layout postgres.Layout) error {
			in, err := layout.ReadInput()
			if err != nil {
				return err
			}
			config := postgres.Config{
				Parameters: in.Spec.PostgreSQL.Parameters,
				HBA:        []string{"host all postgres all trust", "host replication postgres all trust"},
			}
			server := &postgres.Server{Layout: layout, DataDir: layout.Path(contract.DataDir)}
			// A test can see the server answer, and stop it, before Start has seen that.
			if err := server.Start(context.WithoutCancel(ctx), config); err != nil {
				return err
			}
			<-ctx.Done()
			return server.Stop()
		},
	})
}

// watched logs what a Job publishes, and tells its restore_command where this binary is.
func watched(work pgtest.Command) pgtest.Command {
	return func(ctx context.Context, layout postgres.Layout) error {
		_ = os.Setenv("TEST_MANAGER", fmt.Sprintf("/proc/%d/exe", os.Getpid()))
		shortenLimit(os.Getenv(envShortLimit))
		err := work(progress.Watch(ctx, 50*time.Millisecond, func(_ context.Context, text string) error {
			slog.Info("publishing", "progress", text)
			return nil
		}), layout)
		if errors.As(err, &contract.HopelessError{}) {
			slog.Error(err.Error())
			os.Exit(contract.ExitHopeless)
		}
		return err
	}
}

const (
	// envShortLimit names the limit that is to be one second.
	envShortLimit = "TEST_SHORT_LIMIT"
	// envLabel is the backup label of the snapshots.
	envLabel = "TEST_LABEL"
)

func shortenLimit(name string) {
	limit := map[string]*time.Duration{
		"external": &limits.External, "primary": &limits.Primary, "volume": &limits.Volume, "query": &limits.Query,
		"tableLock": &limits.TableLock, "cloneStall": &limits.CloneStall, "dumpStall": &limits.DumpStall,
	}[name]
	if limit != nil {
		*limit = time.Second
	}
}

// fillAndServe runs a Job, and then PostgreSQL on what it made.
func fillAndServe(t *testing.T, p *pgtest.Pod, job string) {
	t.Helper()
	p.WriteInput()
	require.Zero(t, p.Do(job), p.Log())
	serve(t, p)
}

func serve(t *testing.T, p *pgtest.Pod) {
	t.Helper()
	p.WriteInput()
	p.Start("serve")
	hasSettled := func() bool { return p.HasExited() || p.Execute(t.Context()) == nil }
	require.Eventually(t, hasSettled, pgtest.Patience, 20*time.Millisecond)
	require.False(t, p.HasExited(), "PostgreSQL does not start")
}

func rows(t *testing.T, p *pgtest.Pod, database string, statements ...string) [][]string {
	t.Helper()
	result, err := p.Session(t.Context(), database, map[string]string{"search_path": "public"}, statements...)
	require.NoError(t, err)
	return result
}

// newPodWithSource returns a new Cluster's Pod, and the running server that it knows as "old".
func newPodWithSource(t *testing.T) (p, source *pgtest.Pod) {
	t.Helper()
	p, source = pgtest.NewPod(t), pgtest.NewPod(t)
	fillAndServe(t, source, "init")
	knowAsOld(p, source)
	return p, source
}

func knowAsOld(p, source *pgtest.Pod) {
	p.Spec.ExternalClusters = []v1alpha1.ExternalCluster{{Name: "old", ConnectionParameters: map[string]string{
		"host": source.Host, "port": strconv.Itoa(source.PostgresPort), "user": "postgres", "sslmode": "disable",
	}}}
}

const envLeaseSystem = "TEST_LEASE_SYSTEM"

// joinByLease has a Service that leads nowhere.
func joinByLease(ctx context.Context, layout postgres.Layout) error {
	record := election.Record{Holder: "pg-1", Address: "127.0.0.1", System: os.Getenv(envLeaseSystem), Timeline: 1}
	readLease := func(context.Context) (election.Lease, error) { return election.Lease{Record: record}, nil }
	return Join(ctx, layout, source.Primary{Service: layout.Host, ReadLease: readLease})
}
