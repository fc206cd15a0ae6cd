package verify_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

func check(sql string) v1alpha1.DrillCheck { return v1alpha1.DrillCheck{Name: "mine", SQL: sql} }

func TestADrillOnlyReads(t *testing.T) {
	s := newSource(t)
	publisher, calls := newListener(t)
	s.sql(t,
		"CREATE TABLESPACE cold LOCATION "+pgtext.Literal(s.TablespaceDir("cold")),
		"CREATE TABLE orders (n int PRIMARY KEY) TABLESPACE cold",
		"INSERT INTO orders VALUES (1)",
		"CREATE SUBSCRIPTION feed CONNECTION '"+publisher+"' PUBLICATION p WITH (connect = false)",
		"ALTER SUBSCRIPTION feed ENABLE",
		// The source would take this only at its next start.
		"ALTER SYSTEM SET max_logical_replication_workers = 4")
	id := s.backUp(t)
	hasBothRows := check("SELECT count(*) = 2 FROM orders")

	t.Run("snapshots", func(t *testing.T) {
		d := s.newDrill(t, "", hasBothRows)
		s.copyAsSnapshots(t, d)
		s.sql(t, "INSERT INTO orders VALUES (2)")
		s.awaitArchive(t)
		d.passes(t)
	})
	t.Run("a good backup", func(t *testing.T) {
		s.sql(t, "INSERT INTO orders VALUES (2) ON CONFLICT DO NOTHING")
		s.awaitArchive(t)
		d := s.newDrill(t, id, hasBothRows,
			check("\ufeffSELECT n FROM orders WHERE false;\r\nSELECT true, 0, pg_sleep(1);\r\n"),
			v1alpha1.DrillCheck{Name: "alone", Database: "postgres", SQL: `SELECT current_database() = 'postgres',
				current_setting('archive_mode') = 'off', current_setting('listen_addresses') = '',
				NOT EXISTS (SELECT FROM pg_stat_activity WHERE backend_type LIKE 'logical%')`})
		assert.Equal(t, "pg_amcheck", d.passes(t).CheckedWith)
	})
	for sql, cause := range map[string]string{
		"SELECT n = 1 AS first FROM orders ORDER BY n; SELECT true": `the column "first" is false in row 2`,
		"SELECT max(n) > 0 AS any FROM orders WHERE false":          `the column "any" is NULL`,
		"SELECT true FROM orders WHERE false":                       "has returned no row",
		"SELECT true; DELETE FROM orders":                           "read-only transaction",
	} {
		t.Run("a check that fails", func(t *testing.T) {
			d := s.newDrill(t, id, check(sql))
			d.plan.Amcheck = false
			message := d.fails(t, contract.DrillCheckFailed)
			assert.Contains(t, message, "the check mine fails")
			assert.Contains(t, message, cause)
		})
	}
	t.Run("a store that hangs", func(t *testing.T) {
		d := s.newDrill(t, id)
		d.Env = append(d.Env, envImpatient+"=true")
		s.store.Hang()
		defer s.store.Mend()
		assert.Contains(t, d.fails(t, contract.DrillStoreUnavailable), "has not answered")
	})
	t.Run("a store that refuses", func(t *testing.T) {
		s.store.Refuse()
		defer s.store.Mend()
		s.newDrill(t, id).fails(t, contract.DrillStoreUnavailable)
	})
	t.Run("a download that outlasts the timeout", func(t *testing.T) {
		d := s.newDrill(t, id)
		d.plan.TimeoutSeconds = 3
		s.hangsAtData.Store(true)
		defer s.hangsAtData.Store(false)
		assert.Contains(t, d.fails(t, contract.DrillTimedOut), "during the restore")
	})
	t.Run("a scratch volume that is too small", func(t *testing.T) {
		d := s.newDrill(t, id)
		d.MountDisk(contract.DataMount)
		leaveFree(t, d.Path(contract.DataMount), 8<<20)
		assert.Contains(t, d.fails(t, contract.DrillVolumeFull), "raise its size in spec.drill")
	})
	t.Run("a database that is lost", func(t *testing.T) {
		require.NoError(t, s.Execute(t.Context(),
			"ALTER DATABASE "+pgtext.Identifier(pgtest.AppName)+" RENAME TO elsewhere"))
		s.awaitArchive(t)
		assert.Contains(t, s.newDrill(t, id).fails(t, contract.DrillCheckFailed), "lacks the application's database")
	})
	t.Run("an object that is damaged", func(t *testing.T) {
		damageObject(t, s.store.Spec.EndpointURL+"/backups/"+serverName+"/base/"+id+"/data.tar.gz")
		assert.Contains(t, s.newDrill(t, id).fails(t, contract.DrillRestoreFailed), id)
	})

	assert.Zero(t, s.writes.Load(), "no drill may write to the store")
	assert.Zero(t, calls.Load(), "no drill may reach a publisher")
}

func TestADrillFindsCorruptionInAWellFormedBackup(t *testing.T) {
	for checker, programs := range map[string]func(testing.TB) string{
		"pg_amcheck":     sqltest.PostgresBin,
		"bt_index_check": sqltest.OldestPostgresBin,
	} {
		t.Run(checker, func(t *testing.T) {
			t.Setenv("PATH", programs(t)+":"+os.Getenv("PATH"))
			s := newSource(t)
			fill := func() {
				s.sql(t, "DROP TABLE IF EXISTS orders",
					"CREATE TABLE orders AS SELECT generate_series(1, 2000) AS n",
					"CREATE INDEX by_number ON orders (n)",
					"VACUUM orders", "CHECKPOINT")
			}
			fill()
			assert.Equal(t, checker, s.newDrill(t, s.backUp(t)).passes(t).CheckedWith)

			const pageSize = 8192
			s.damageRelation(t, "by_number", pageSize+pageSize/2)
			assert.Contains(t, s.newDrill(t, s.backUp(t)).fails(t, contract.DrillDataCorrupt), "by_number")

			fill()
			s.damageRelation(t, "orders", pageSize)
			assert.Contains(t, s.newDrill(t, s.backUp(t)).fails(t, contract.DrillDataCorrupt), "orders")
		})
	}
}

func TestADrillCombinesAnIncrementalBackup(t *testing.T) {
	t.Setenv("PATH", sqltest.NewestPostgresBin(t)+":"+os.Getenv("PATH"))
	s := newSource(t)
	s.sql(t, "ALTER SYSTEM SET summarize_wal = on", "SELECT pg_reload_conf()",
		"CREATE TABLESPACE cold LOCATION "+pgtext.Literal(s.TablespaceDir("cold")),
		"CREATE TABLE orders (n int PRIMARY KEY) TABLESPACE cold")
	s.backUp(t)
	s.sql(t, "INSERT INTO orders VALUES (1)")

	store, err := barman.Open(s.Layout, s.store.Spec.Named(serverName))
	require.NoError(t, err)
	request := protocol.Take{Name: "incremental", Source: s.connInfo(), Incremental: true, Patience: pgtest.Patience}
	taken, err := store.TakeBackup(t.Context(), request)
	require.NoError(t, err)
	require.Empty(t, taken.WhyFull)
	s.newDrill(t, taken.Backup.ID, check("SELECT count(*) = 1 FROM orders")).passes(t)
}

func TestTheUsersTimeoutsFailNoDrill(t *testing.T) {
	t.Setenv("PATH", sqltest.NewestPostgresBin(t)+":"+os.Getenv("PATH"))
	s := newSource(t)
	s.sql(t, "CREATE TABLE orders AS SELECT generate_series(1, 200000) AS n", "CREATE INDEX ON orders (n)",
		"ALTER DATABASE "+pgtext.Identifier(pgtest.AppName)+" SET transaction_timeout = '20ms'")
	s.newDrill(t, s.backUp(t), check("SELECT pg_sleep(0.1)")).passes(t)
}

// leaveFree fills a volume but for so many bytes.
func leaveFree(t *testing.T, volume string, free int64) {
	t.Helper()
	space, err := disk.SpaceOf(volume)
	require.NoError(t, err)
	size := fmt.Sprint(int64(space.Free) - free)
	output, err := exec.CommandContext(t.Context(), "fallocate", "--length", size, volume+"/filler").CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// newListener returns the connection string of a port on loopback, and counts who calls it.
func newListener(t *testing.T) (connInfo string, calls *atomic.Int32) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	calls = &atomic.Int32{}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			calls.Add(1)
			_ = conn.Close()
		}
	}()
	return fmt.Sprint("host=127.0.0.1 port=", listener.Addr().(*net.TCPAddr).Port), calls
}

// copyAsSnapshots gives a drill the files of the running source, from within a backup.
func (s *source) copyAsSnapshots(t *testing.T, d *drill) {
	t.Helper()
	output, err := testproc.Unprivileged(exec.Command(sqltest.PostgresBin(t)+"/pg_basebackup",
		"--dbname", s.connInfo(), "--checkpoint=fast", "--no-sync",
		"--pgdata", d.Path(contract.DataDir), "--waldir", d.Path(contract.WALDir),
		"--tablespace-mapping", s.TablespaceDir("cold")+"="+d.TablespaceDir("cold"))).CombinedOutput()
	require.NoError(t, err, "%s", output)
	d.plan.FromSnapshots = true
	d.plan.Label, err = os.ReadFile(d.Path(contract.DataDir, "backup_label"))
	require.NoError(t, err)
	require.NoError(t, os.Remove(d.Path(contract.DataDir, "backup_label")))
}

var garbage = bytes.Repeat([]byte{0x55}, 256)

// damageRelation writes into a file behind the server's back, as a bad disk does.
func (s *source) damageRelation(t *testing.T, name string, offset int64) {
	t.Helper()
	path := s.Path(contract.DataDir, s.sql(t, "SELECT pg_relation_filepath('"+name+"')"))
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.WriteAt(garbage, offset)
	require.NoError(t, err)
}

// damageObject overwrites the middle of an object, and keeps its size.
func damageObject(t *testing.T, url string) {
	t.Helper()
	send := func(method string, body []byte) []byte {
		request, err := http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(body))
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		require.Equal(t, http.StatusOK, response.StatusCode)
		content, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return content
	}
	content := send(http.MethodGet, nil)
	copy(content[len(content)/2:], garbage)
	send(http.MethodPut, content)
}
