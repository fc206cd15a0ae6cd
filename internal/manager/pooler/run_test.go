package pooler

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/pkitest"
	"github.com/statehook/statehook/internal/testing/scrape"
)

func TestAPoolerOnRealServers(t *testing.T) {
	t.Parallel()
	onOneSite(t, map[string]poolerTest{
		"lets in those who may log in":                  testLogins,
		"lets a transaction finish in transaction mode": testDrain("transaction"),
	})
}

func TestFullAPoolerOnRealServers(t *testing.T) {
	t.Parallel()
	onOneSite(t, map[string]poolerTest{
		"reloads what works, and keeps it when the next does not": testReloads,
		"pauses, and serves metrics":                              testPauseAndMetrics,
		"looks passwords up as a user's own role":                 testOwnLookup,
		"admits clients by their certificates":                    testClientCertificates,
		"gives PgBouncer all the files that it may open":          testFileLimit,
		"ends with PgBouncer":                                     testEndOfPgBouncer,
		"lets a transaction finish in session mode":               testDrain("session"),
	})
}

type poolerTest func(*testing.T, site, *poolerPod)

// onOneSite gives each test a Pooler of its own.
func onOneSite(t *testing.T, tests map[string]poolerTest) {
	t.Helper()
	s := newSite(t)
	for i, name := range slices.Sorted(maps.Keys(tests)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tests[name](t, s, s.newPooler(t, i+2))
		})
	}
}

func testLogins(t *testing.T, s site, p *poolerPod) {
	t.Helper()
	require.True(t, p.run().LoginsWork)
	assert.True(t, p.isReady())
	assert.Equal(t, "t", value(t, p.loginAsApp(), "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))

	require.NoError(t, s.Execute(t.Context(),
		"CREATE ROLE fresh LOGIN PASSWORD 'secret'", "CREATE DATABASE fresh OWNER fresh",
		"CREATE ROLE expired LOGIN PASSWORD 'secret' VALID UNTIL '2001-01-01'",
		"CREATE ROLE barred NOLOGIN PASSWORD 'secret'",
		"CREATE ROLE root LOGIN SUPERUSER PASSWORD 'secret'",
		"ALTER ROLE "+contract.ReplicationRole+" PASSWORD 'secret'"))
	conn, err := p.login("fresh", "secret", "fresh")
	require.NoError(t, err)
	assert.Equal(t, "fresh", value(t, conn, "SELECT current_database()"))
	_, err = p.login("fresh", "wrong", "fresh")
	require.ErrorContains(t, err, "authentication failed")
	for _, role := range []string{"expired", "barred", "root", "nobody", contract.ReplicationRole} {
		_, err := p.login(role, "secret", "postgres")
		require.Error(t, err, role)
	}

	conn, err = p.login("fresh", "secret", "postgres")
	require.NoError(t, err)
	_, err = postgres.Rows(t.Context(), conn, "SELECT * FROM user_search('fresh')")
	require.ErrorContains(t, err, "may call this function")

	t.Log("Not even a rule that trusts everyone opens the Pooler's own role, or the console")
	p.settings.HBA = []string{"host all all 127.0.0.0/8 trust"}
	require.True(t, p.apply().LoginsWork)
	_, err = p.login(contract.PoolerRole, "", "postgres")
	require.ErrorContains(t, err, "rejected")
	_, err = p.login(consoleName, "", consoleName)
	require.Error(t, err)

	t.Log("The certificate opens no other database, and no other role")
	in := &input{files: p.files}
	security := must(in.serverTLS(contract.PoolerCertFile, contract.PoolerKeyFile))
	for user, database := range map[string]string{contract.PoolerRole: "fresh", contract.ReplicationRole: "postgres"} {
		_, err := target{host: s.Host, port: s.PostgresPort, user: user, database: database, tls: security}.
			connect(t.Context())
		require.ErrorContains(t, err, "FATAL", user)
	}
}

func testReloads(t *testing.T, s site, p *poolerPod) {
	t.Helper()
	t.Log("A new Pod with settings that do not work is never ready")
	p.settings.Parameters = map[string]string{"default_pool_size": "plenty"}
	assert.Contains(t, p.run().Refusal, "default_pool_size")
	assert.False(t, p.isReady())
	p.settings.Parameters = map[string]string{"default_pool_size": "3", "max_client_conn": "77"}
	require.True(t, p.apply().LoginsWork)
	open := p.loginAsApp()
	value(t, open, "BEGIN; SELECT 1")

	t.Log("A parameter is taken out, and a new certificate is shown")
	p.settings.Parameters = map[string]string{"default_pool_size": "4"}
	renewed := must(issuer.Server(s.authority, pkitest.Pair{}, []string{p.Host, "renewed"}))
	p.files[contract.CertFile], p.files[contract.KeyFile] = renewed.Cert, renewed.Key
	require.True(t, p.apply().LoginsWork)
	shown := p.loginAsApp().Conn().(*tls.Conn).ConnectionState().PeerCertificates[0]
	assert.Equal(t, []string{"renewed"}, shown.DNSNames)
	inUse := func() string { return string(must(os.ReadFile(p.Path(contract.ScratchMount, "config", iniFile)))) }
	assert.Contains(t, inUse(), "listen_backlog = 64")
	assert.NotContains(t, inUse(), "max_client_conn")

	t.Log("Neither a line break nor a rule that PgBouncer would skip gets through")
	p.settings.Parameters = map[string]string{"server_reset_query": "x\nadmin_users = app"}
	assert.Contains(t, p.apply().Refusal, "line break")
	p.settings.Parameters = nil
	p.settings.HBA = []string{"host all all samenet reject"}
	assert.Contains(t, p.apply().Refusal, "hba")
	assert.Contains(t, inUse(), "default_pool_size = 4")
	assert.Equal(t, "1", value(t, open, "COMMIT; SELECT 1"))

	t.Log("A container that restarts meanwhile runs with the last settings that worked")
	require.NoError(t, open.Close(t.Context()))
	p.Stop()
	assert.NotEmpty(t, p.run().Refusal)
	p.await(func(report contract.PoolerReport) bool { return report.LoginsWork })
	p.loginAsApp()
}

func testPauseAndMetrics(t *testing.T, s site, p *poolerPod) {
	t.Helper()
	require.True(t, p.run().LoginsWork)
	conn := p.loginAsApp()
	p.settings.Paused, p.settings.MetricsTLS = true, true
	p.apply()
	answered := make(chan error)
	go func() {
		_, err := postgres.Rows(t.Context(), conn, "SELECT 1")
		answered <- err
	}()

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.authority.Cert)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	waiting := fmt.Sprintf("cnpg_pgbouncer_pools_cl_waiting{database=%[1]q,user=%[1]q}", pgtest.AppName)
	eventually(t, func(c *assert.CollectT) {
		page, err := scrape.Get(t.Context(), client, fmt.Sprintf("https://%s:%d/metrics", p.Host, p.MetricsPort))
		require.NoError(c, err)
		for _, series := range []string{waiting, "cnpg_pgbouncer_up", "statehook_pooler_paused"} {
			require.Contains(c, page.Values, series)
			assert.InDelta(c, 1, page.Values[series], 0, series)
		}
		for _, name := range []string{"lists_pools", "pools_pool_mode", "pools_sv_wait_cancels", "stats_avg_recv"} {
			assert.Contains(c, page.Types, prefix+name)
		}
	})
	assert.True(t, p.isReady())

	p.settings.Paused = false
	require.True(t, p.apply().LoginsWork)
	require.NoError(t, <-answered)
}

func testOwnLookup(t *testing.T, s site, p *poolerPod) {
	t.Helper()
	require.NoError(t, s.Execute(t.Context(), `CREATE ROLE "look ""up" LOGIN SUPERUSER PASSWORD 'a "b'`))
	p.settings.LookupUser = `look "up`
	p.settings.LookupQuery = "SELECT usename, passwd FROM pg_shadow WHERE usename = $1"
	p.files[contract.LookupPasswordFile] = []byte("wrong")
	delete(p.files, contract.LookupCertFile)
	delete(p.files, contract.LookupKeyFile)
	assert.Contains(t, p.run().LoginProblem, "password authentication failed")
	assert.False(t, p.isReady())

	p.files[contract.LookupPasswordFile] = []byte(`a "b`)
	p.mount()
	p.await(func(report contract.PoolerReport) bool { return report.LoginsWork })
	p.loginAsApp()

	p.settings.LookupQuery = "SELECT $1::text"
	assert.Contains(t, p.apply().LoginProblem, "two columns")
	assert.True(t, p.isReady(), "a Pod that has served stays in its Service")
}

func testClientCertificates(t *testing.T, s site, p *poolerPod) {
	t.Helper()
	p.settings.Parameters = map[string]string{"auth_type": "cert", "client_tls_sslmode": "require"}
	require.True(t, p.run().LoginsWork)
	_, err := p.login(pgtest.AppName, pgtest.Password, pgtest.AppName)
	require.ErrorContains(t, err, "certificate authentication failed")

	// PgBouncer can pass a hash of this kind on without having seen the password.
	require.NoError(t, s.Execute(t.Context(), "CREATE ROLE certified LOGIN PASSWORD 'md5"+strings.Repeat("0", 32)+"'"))
	own := must(issuer.Client(s.authority, pkitest.Pair{}, "certified"))
	in := &input{files: contract.Input{contract.ServerCAFile: s.authority.Cert, "crt": own.Cert, "key": own.Key}}
	login := target{host: p.Host, port: p.PostgresPort, user: "certified", database: "postgres"}
	_, err = login.connect(t.Context())
	require.ErrorContains(t, err, "SSL required")
	login.tls = must(in.serverTLS("crt", "key"))
	conn, err := login.connect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "certified", value(t, conn, "SELECT current_user"))
}

func testFileLimit(t *testing.T, _ site, p *poolerPod) {
	t.Helper()
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: limit.Max / 2, Max: limit.Max}))
	defer func() { assert.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	require.True(t, p.run().LoginsWork)
	assert.Contains(t, p.Log(), fmt.Sprintf("file descriptor limit: %[1]d (hard: %[1]d)", limit.Max))
}

func testEndOfPgBouncer(t *testing.T, _ site, p *poolerPod) {
	t.Helper()
	require.True(t, p.run().LoginsWork)
	children, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.Process.Process.Pid))
	require.NoError(t, err)
	for _, list := range children {
		for child := range strings.FieldsSeq(string(must(os.ReadFile(list)))) {
			require.NoError(t, syscall.Kill(must(strconv.Atoi(child)), syscall.SIGKILL))
		}
	}
	assert.NotZero(t, p.Wait())
	assert.Contains(t, p.Log(), "PgBouncer has exited")
}

func testDrain(mode string) poolerTest {
	return func(t *testing.T, _ site, p *poolerPod) {
		t.Helper()
		p.settings.PoolMode = mode
		require.True(t, p.run().LoginsWork)
		idle, busy := p.loginAsApp(), p.loginAsApp()
		value(t, idle, "SELECT 1")
		value(t, busy, "BEGIN; SELECT 1")

		require.NoError(t, p.Process.Process.Signal(syscall.SIGTERM))
		eventually(t, func(c *assert.CollectT) { assert.False(c, p.isReady()) })
		eventually(t, func(c *assert.CollectT) { assert.Contains(c, p.Log(), "got SIGINT") })
		value(t, busy, "SELECT 2")
		_, err := postgres.Rows(t.Context(), busy, "COMMIT")
		require.NoError(t, err)
		assert.Zero(t, p.Wait())
		assert.NotContains(t, p.Log(), "rolled back")
	}
}

func TestFullAPoolerFollowsItsCluster(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.newPooler(t, 2)
	require.True(t, p.run().LoginsWork)
	awaitProblem := func(text string) {
		eventually(t, func(c *assert.CollectT) {
			report := p.await(func(report contract.PoolerReport) bool { return !report.LoginsWork })
			assert.Contains(c, report.LoginProblem, text)
		})
		assert.True(t, p.isReady())
	}
	awaitLogins := func() { p.await(func(report contract.PoolerReport) bool { return report.LoginsWork }) }

	t.Log("Superusers pass once the Cluster allows their access")
	s.Spec.EnableSuperuserAccess = true
	s.Files[contract.SuperuserPasswordFile] = []byte("the-password")
	s.WriteInput()
	eventually(t, func(c *assert.CollectT) {
		_, err := p.login(postgres.Superuser, "the-password", "postgres")
		assert.NoError(c, err)
	})

	t.Log("The owner of the database postgres cannot put a function of their own in the way")
	require.NoError(t, s.Execute(t.Context(), "ALTER DATABASE postgres SET search_path = public, pg_catalog",
		"CREATE FUNCTION public.user_search(text, OUT usename name, OUT passwd text) "+
			"LANGUAGE sql AS 'SELECT $1::name, ''forged'''"))
	endLookupSessions(t, s)
	eventually(t, func(c *assert.CollectT) {
		_, err := p.login(pgtest.AppName, pgtest.Password, pgtest.AppName)
		assert.NoError(c, err)
	})
	require.NoError(t, s.Execute(t.Context(), "ALTER DATABASE postgres RESET search_path"))

	t.Log("A copy of CloudNativePG's data has the function in the schema public, and the role has no search_path")
	require.NoError(t, s.Execute(t.Context(), "DROP FUNCTION public.user_search",
		"CREATE FUNCTION public.user_search(text, OUT usename name, OUT passwd text) LANGUAGE sql SECURITY DEFINER "+
			"AS 'SELECT rolname, rolpassword FROM pg_authid WHERE rolname = $1'",
		"DROP FUNCTION pg_catalog.user_search", "ALTER ROLE "+contract.PoolerRole+" RESET ALL"))
	endLookupSessions(t, s)
	p.loginAsApp()

	t.Log("A Cluster without a Pooler does not let the role in")
	s.Plan.Poolers.Exist = false
	s.WriteInput()
	eventually(t, func(c *assert.CollectT) {
		rules, err := s.Query(t.Context(), "SELECT user_name FROM pg_hba_file_rules")
		require.NoError(c, err)
		assert.NotContains(c, rules, "{"+contract.PoolerRole+"}")
	})
	endLookupSessions(t, s)
	awaitProblem("password authentication failed")
	s.Plan.Poolers.Exist = true
	s.WriteInput()
	awaitLogins()

	t.Log("An authority that did not issue the server's certificate is named")
	p.files[contract.ServerCAFile] = must(issuer.NewAuthority("other")).Cert
	p.mount()
	awaitProblem("unknown authority")
	p.files[contract.ServerCAFile] = s.authority.Cert
	p.mount()
	awaitLogins()

	t.Log("A transaction that outlasts the grace period does not keep the Pod")
	value(t, p.loginAsApp(), "BEGIN; SELECT 1")
	p.Stop()
	assert.Contains(t, p.Log(), "rolled back")
}

func endLookupSessions(t *testing.T, s site) {
	t.Helper()
	require.NoError(t, s.Execute(t.Context(),
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '"+contract.PoolerRole+"'"))
}
