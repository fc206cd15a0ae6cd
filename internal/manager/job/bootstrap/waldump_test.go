package bootstrap

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/waldump"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

func TestTheLastCommitIsFoundBehindRecordsThatSpanSegments(t *testing.T) {
	for name, findBin := range map[string]func(testing.TB) string{
		"13": sqltest.OldestPostgresBin, "the system's": sqltest.PostgresBin, "18": newestPostgresBin,
	} {
		t.Run(name, func(t *testing.T) {
			const size wal.SegmentSize = 1 << 20
			path := findBin(t) + ":/usr/bin:/bin"
			t.Setenv("PATH", path)
			p := pgtest.NewPod(t)
			p.Env, p.Spec.Bootstrap.InitDB.WalSegmentSize = []string{"PATH=" + path}, 1
			p.Spec.PostgreSQL.Parameters = map[string]string{
				"track_commit_timestamp": "on", "wal_keep_size": "99MB", "autovacuum": "off",
			}
			fillAndServe(t, p, "init")
			first := size.Number(wal.ParseLSN(p.Value("SELECT pg_current_wal_insert_lsn()")))
			rows(t, p, "postgres", "CREATE TABLE t ()")
			committed := p.Value("SELECT timestamp AT TIME ZONE 'UTC' FROM pg_last_committed_xact()")
			message := func(bytes int) string {
				return fmt.Sprintf("SELECT pg_logical_emit_message(false, 'filler', repeat('x', %d))", bytes)
			}
			rows(t, p, "postgres", message(1<<20), "SELECT pg_sleep(1)", "CHECKPOINT", message(5<<19), message(3<<20))
			// The archive ends in the middle of the last record.
			last := size.Number(wal.ParseLSN(p.Value("SELECT pg_switch_wal()"))) - 1

			reader := waldump.Reader{
				History:    wal.History{SegmentSize: size, Timeline: 1},
				ScratchDir: p.Path(contract.ScratchMount),
				Fetch: func(_ context.Context, name, destination string) error {
					return os.Symlink(filepath.Join(p.Path(contract.DataDir), "pg_wal", name), destination)
				},
			}
			run := waldump.Run{First: first, End: size.Start(last + 1)}
			for number := first; number <= last; number++ {
				run.Files = append(run.Files, reader.History.Segment(number))
			}
			found, err := reader.ReadTail(t.Context(), run, true)
			require.NoError(t, err)
			assert.Empty(t, found.Damage)
			assert.Equal(t, committed, found.LastCommit.Format("2006-01-02 15:04:05.999999"))
			assert.WithinRange(t, found.KnownUntil, found.LastCommit, time.Now())
			assert.Greater(t, size.Number(found.LastRecord), first)
			leftovers, err := os.ReadDir(p.Path(contract.ScratchMount))
			require.NoError(t, err)
			assert.NotContains(t, fmt.Sprint(leftovers), "wal-")
		})
	}
}
