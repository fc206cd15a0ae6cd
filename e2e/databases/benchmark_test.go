package databases

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/service/sqladmin"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/sync/database"
)

// BenchmarkThousandDatabases makes each database both ways in turn, so that both meet the same server.
// The hooks' time includes the simulator's.
func BenchmarkThousandDatabases(b *testing.B) {
	for b.Loop() {
		server := sqltest.StartPostgres(b)
		server.Restart(b, "--fsync=on", "--full_page_writes=on", "--shared_buffers=128MB", "--log_statement=none")
		replica, admin := startService(b), sqltest.Session(b, server.SuperuserURL)
		var bare, hooked time.Duration
		for i := range 1000 {
			start := time.Now()
			statements := []string{
				"CREATE ROLE bare%d LOGIN PASSWORD 'password'",
				"CREATE DATABASE bare%[1]d OWNER bare%[1]d",
			}
			for _, statement := range statements {
				_, err := admin.ExecContext(b.Context(), fmt.Sprintf(statement, i))
				require.NoError(b, err)
			}
			bare += time.Since(start)

			w := newWorld(b, replica, server)
			key := w.create("shop", fmt.Sprint("hooked", i), named(fmt.Sprint("hooked", i)))
			start = time.Now()
			w.awaitReady(key)
			// The write of the status makes Metacontroller call once more.
			w.awaitReady(key)
			hooked += time.Since(start)
		}
		b.ReportMetric(bare.Seconds(), "bare-s")
		b.ReportMetric(hooked.Seconds(), "hooks-s")
		b.ReportMetric(float64(hooked)/float64(bare), "ratio")
		require.LessOrEqual(b, float64(hooked)/float64(bare), 1.6)
	}
}

func BenchmarkCallsBesideAStalledServer(b *testing.B) {
	for b.Loop() {
		longest := crowdStalledServer(b)
		b.ReportMetric(longest.Seconds(), "longest-call-s")
		require.Less(b, longest, 1500*time.Millisecond)
	}
}

// timedAdmin adds up how long the hook waits for SQL.
type timedAdmin struct {
	sqladmin.Admin
	total time.Duration
}

func (a *timedAdmin) Ensure(ctx context.Context, tenant sqladmin.Tenant) error {
	defer func(start time.Time) { a.total += time.Since(start) }(time.Now())
	return a.Admin.Ensure(ctx, tenant)
}

// BenchmarkSQLOfASettledSync has no target. Its yardstick is one bare login, of which a sync needs one or two.
func BenchmarkSQLOfASettledSync(b *testing.B) {
	const rounds = 200
	server := sqltest.StartPostgres(b)
	admin := &timedAdmin{Admin: sqladmin.NewLive(patience)}
	w := newWorld(b, hooks.Database(database.Syncer{Namespace: "statehook", Admin: admin}), server)
	key := w.create("shop", "orders", named("orders"))
	w.awaitReady(key)
	admin.total = 0
	uri := w.uri(key)
	var login time.Duration
	for b.Loop() {
		for range rounds {
			require.NoError(b, w.Sync(b.Context(), key))
			w.RequireReady(key)
			start := time.Now()
			require.NoError(b, sqltest.Login(uri))
			login += time.Since(start)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(admin.total.Seconds()*1000/float64(rounds*b.N), "sql-ms/sync")
	b.ReportMetric(login.Seconds()*1000/float64(rounds*b.N), "ms/login")
}
