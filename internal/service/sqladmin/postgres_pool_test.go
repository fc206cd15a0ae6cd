package sqladmin

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/sqltest"
)

// relay is an address that can move to another server, while its open connections stay with the old one.
type relay struct {
	mutex  sync.Mutex
	target string
	// upstream are the connections to the servers.
	upstream []net.Conn
}

// behindRelay returns a fixture whose connections never grow too old for the pool.
func behindRelay(t *testing.T, running *sqltest.Server) (fixture, *relay) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r := &relay{target: running.Address()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.serve(client)
		}
	}()
	f := newFixture(t, running, strings.Replace(running.AdminURL, running.Address(), listener.Addr().String(), 1))
	f.admin.pool.lifetime = time.Hour
	t.Cleanup(f.admin.pool.closeAll)
	return f, r
}

func (r *relay) serve(client net.Conn) {
	defer client.Close()
	r.mutex.Lock()
	server, err := net.Dial("tcp", r.target)
	if err == nil {
		r.upstream = append(r.upstream, server)
	}
	r.mutex.Unlock()
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		// After hang, the copy fails, and the client hears nothing more.
		if _, err := io.Copy(client, server); err == nil {
			_ = client.Close()
		}
	}()
	_, _ = io.Copy(server, client)
}

func (r *relay) moveTo(server *sqltest.Server) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.target = server.Address()
}

// hang holds back all further answers on the connections that are open.
func (r *relay) hang() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, conn := range r.upstream {
		_ = conn.SetReadDeadline(time.Now())
	}
}

// idleBackends are the server's processes behind the pool's connections.
func (f fixture) idleBackends() (pids []uint32) {
	f.admin.pool.mutex.Lock()
	defer f.admin.pool.mutex.Unlock()
	for _, idle := range f.admin.pool.idle {
		pids = append(pids, idle.conn.PgConn().PID())
	}
	return pids
}

// provisionAndKeep leaves a connection in the pool. A busy machine can miss [idleConnPatience], so it tries again.
func (f fixture) provisionAndKeep(t *testing.T, name string) Tenant {
	t.Helper()
	for range 10 {
		if tenant := f.provision(t, name); len(f.idleBackends()) == 1 {
			return tenant
		}
	}
	require.FailNow(t, "no connection is kept")
	return Tenant{}
}

func TestKeptConnections(t *testing.T) {
	t.Parallel()
	sqltest.Each(t, sqltest.PostgresEngines, func(t *testing.T, running *sqltest.Server) {
		t.Helper()
		run := func(name string, test func(fixture, *testing.T, *relay)) {
			t.Run(name, func(t *testing.T) {
				f, address := behindRelay(t, running)
				test(f, t, address)
			})
		}
		run("one serves the next call, and holds no lock", fixture.testReuse)
		run("the pool is bounded, and closed at shutdown", fixture.testPoolLimit)
		run("the server restarts, and the password has changed", fixture.testRestart)
		run("the server turns read-only, and the password is to change", fixture.testTurningReadOnly)
		run("it hangs, and the address moves to a standby", fixture.testHang)
	})
}

func (f fixture) testHang(t *testing.T, address *relay) {
	t.Helper()
	standby := f.StartStandby(t)
	tenant := f.provisionAndKeep(t, "hung")
	address.hang()
	require.NoError(t, f.admin.Ensure(t.Context(), tenant), "a new connection takes its place")
	f.provisionAndKeep(t, "hung")
	address.hang()
	address.moveTo(standby)
	assert.Equal(t, ServerReadOnly, ReasonOf(f.admin.Ensure(t.Context(), tenant)))
}

func (f fixture) testReuse(t *testing.T, _ *relay) {
	t.Helper()
	reused := false
	for i := 0; i < 10 && !reused; i++ {
		f.provisionAndKeep(t, "first")
		kept := f.idleBackends()
		f.provision(t, "second")
		reused = assert.ObjectsAreEqual(kept, f.idleBackends())
	}
	require.True(t, reused)
	assert.Equal(t, "0", sqltest.Value(t, f.SuperuserURL, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"))

	tenant := f.tenant("first")
	tenant.Server.password = "not-the-password"
	assert.Equal(t, AdminRefused, ReasonOf(f.admin.Ensure(t.Context(), tenant)), "another URL does not get it")

	f.Exec(t, "ALTER ROLE first NOLOGIN")
	assert.Equal(t, LoginRefused, ReasonOf(f.admin.Ensure(t.Context(), f.tenant("first"))))
	assert.Empty(t, f.idleBackends(), "none is kept after a failure")
}

func (f fixture) testPoolLimit(t *testing.T, _ *relay) {
	t.Helper()
	tenant := f.tenant("many")
	for i := range maxIdleConns + 2 {
		// That makes it another server, and has no other effect without TLS.
		tenant.Server.caPEM = fmt.Sprint(i)
		require.NoError(t, f.admin.Ensure(t.Context(), tenant))
	}
	assert.NotEmpty(t, f.idleBackends())
	assert.LessOrEqual(t, len(f.idleBackends()), maxIdleConns)
	require.NoError(t, f.admin.Shutdown(t.Context()))
	require.Eventually(t, func() bool {
		return sqltest.Value(t, f.SuperuserURL, "SELECT count(*) FROM pg_stat_activity WHERE usename = 'admin'") == "0"
	}, time.Minute, 10*time.Millisecond)
}

func (f fixture) testRestart(t *testing.T, _ *relay) {
	t.Helper()
	tenant := f.provisionAndKeep(t, "restarted")
	f.Exec(t, "ALTER ROLE restarted PASSWORD 'another-password'")
	f.Restart(t)
	require.NoError(t, f.admin.Ensure(t.Context(), tenant))
	require.NoError(t, sqltest.Login(tenant.uri()))

	f.provisionAndKeep(t, "restarted")
	f.Stop(t)
	defer f.Start(t)
	assert.Equal(t, Unreachable, ReasonOf(f.admin.Ensure(t.Context(), tenant)))
}

func (f fixture) testTurningReadOnly(t *testing.T, _ *relay) {
	t.Helper()
	setReadOnly := func(value string) {
		f.Exec(t, "ALTER SYSTEM SET default_transaction_read_only = "+value, "SELECT pg_reload_conf()")
		require.Eventually(t, func() bool {
			return sqltest.Value(t, f.SuperuserURL, "SHOW default_transaction_read_only") == value
		}, time.Minute, 10*time.Millisecond)
	}
	old := f.provisionAndKeep(t, "frozen")
	setReadOnly("on")
	defer setReadOnly("off")
	changed := old
	changed.Password = "second-password"
	assert.Equal(t, ServerReadOnly, ReasonOf(f.admin.Ensure(t.Context(), changed)))
	assert.NoError(t, sqltest.Login(old.uri()))
}

func TestTheAddressMovesWhileTheOldPrimaryStillAnswers(t *testing.T) {
	t.Parallel()
	old := sqltest.StartPostgres(t)
	f, address := behindRelay(t, old)
	tenant := f.provision(t, "orders")
	successor := old.StartStandby(t)
	move := func() {
		address.moveTo(old)
		f.provisionAndKeep(t, "orders")
		address.moveTo(successor)
	}

	move()
	assert.Equal(t, ServerReadOnly, ReasonOf(f.admin.Ensure(t.Context(), tenant)), "the login works, but cannot write")

	successor.Exec(t, "SELECT pg_promote()")
	move()
	changed := tenant
	changed.Password = "second-password"
	if f.admin.Ensure(t.Context(), changed) != nil {
		require.NoError(t, f.admin.Ensure(t.Context(), changed), "a second call reaches the successor")
	}
	require.NoError(t, sqltest.Login(changed.uri()))

	f.admin.pool.closeAll()
	move()
	require.NoError(t, f.admin.Drop(t.Context(), tenant))
	assert.False(t, successor.HasDatabase(t, "orders"))
	assert.True(t, old.HasDatabase(t, "orders"))
}

func TestAKeptConnectionExpires(t *testing.T) {
	t.Parallel()
	running := sqltest.StartPostgres(t)
	running.Exec(t, "CREATE DATABASE home")
	f := newFixture(t, running, strings.TrimSuffix(running.AdminURL, "postgres")+"home")
	tenant := f.provision(t, "orders")

	f.Exec(t, "ALTER ROLE admin PASSWORD 'revoked'")
	refused := func() bool { return ReasonOf(f.admin.Ensure(t.Context(), tenant)) == AdminRefused }
	require.Eventually(t, refused, time.Minute, 100*time.Millisecond, "steady use does not prolong its life")

	f.Exec(t, "ALTER ROLE admin PASSWORD '"+sqltest.AdminPassword+"'")
	f.provision(t, "orders")
	f.Exec(t, "DROP DATABASE home")
}

func TestNoConnectionToAPoolerIsKept(t *testing.T) {
	t.Parallel()
	running := sqltest.StartPostgres(t)
	pooler := running.StartPgBouncer(t, "pool_mode = session", "auth_user = superuser",
		"ignore_startup_parameters = search_path,lock_timeout,statement_timeout")
	f, _ := behindRelay(t, pooler)
	f.provision(t, "orders")
	assert.Empty(t, f.idleBackends())
}

func TestACrashOfTheServerLosesNothingThatWasReported(t *testing.T) {
	t.Parallel()
	running := sqltest.StartPostgres(t)
	// A commit that does not wait stays in memory for that long.
	running.Restart(t, "--wal_writer_delay=10s")
	f, _ := behindRelay(t, running)
	crash := func() {
		var backend int
		session := sqltest.Session(t, f.SuperuserURL)
		witness := sqltest.Session(t, f.SuperuserURL)
		require.NoError(t, session.QueryRowContext(t.Context(), "SELECT pg_backend_pid()").Scan(&backend))
		require.NoError(t, syscall.Kill(backend, syscall.SIGKILL))
		requireEnded(t, witness)
		recovered := func() bool { return sqltest.Login(f.SuperuserURL) == nil }
		require.Eventually(t, recovered, time.Minute, 20*time.Millisecond)
	}
	for _, step := range []string{"claim", "grant", "enable-login"} {
		tenant := f.tenant(step)
		require.Equal(t, Injected, ReasonOf(f.admin.Ensure(t.Context(), failing(t, tenant, step+"=error-after"))))
		crash()
		require.NoError(t, f.admin.Ensure(t.Context(), tenant))
		crash()
		require.NoError(t, sqltest.Login(tenant.uri(), "CREATE TABLE items (id int)"), step)
	}
}
