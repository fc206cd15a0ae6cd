package sqladmin

import (
	"context"
	"database/sql"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/service/fault"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

// fixture is a real server, administered by a login that is no superuser.
type fixture struct {
	*sqltest.Server
	admin  *Live
	server Server
}

func newFixture(t *testing.T, running *sqltest.Server, url string) fixture {
	t.Helper()
	server, err := ParseServer(url)
	require.NoError(t, err)
	return fixture{running, NewLive(time.Hour), server}
}

func (f fixture) tenant(name string) Tenant {
	return Tenant{Server: f.server, Name: name, Password: "first-password", Owner: Owner{"here", "shop", name, "uid-1"}}
}

func (f fixture) provision(t *testing.T, name string) Tenant {
	t.Helper()
	require.NoError(t, f.server.CheckName(name))
	require.NoError(t, f.admin.Ensure(t.Context(), f.tenant(name)))
	return f.tenant(name)
}

func (f fixture) requireDropped(t *testing.T, tenant Tenant) {
	t.Helper()
	require.NoError(t, f.admin.Drop(t.Context(), tenant))
	assert.False(t, f.HasDatabase(t, tenant.Name))
	assert.False(t, f.HasRole(t, tenant.Name))
}

func (t Tenant) uri() string { return t.Server.URI(t.Name, t.Password) }

// testLifecycle holds what is the same on every engine.
func testLifecycle(t *testing.T, f fixture) {
	t.Helper()
	t.Run("a refusal that no password cures ends no session", f.testBarredLogin)
	t.Run("a password that cannot be put to work ends no session", f.testFruitlessPassword)
	t.Run("sessions of an old password end after any failure", f.testInterruptedPasswordChange)
	t.Run("any name is made, used and dropped twice", f.testNames)
	t.Run("a superuser can be the admin", f.testSuperuser)
	t.Run("tenants are kept apart", f.testIsolation)
	t.Run("the password follows", f.testPasswordChange)
	t.Run("unmarked objects are left alone", f.testUnmarked)
	t.Run("another owner's are left alone", f.testOtherOwner)
	t.Run("a successor takes its database back", f.testSuccessor)
	t.Run("a vanished database is reported", f.testVanished)
	t.Run("a bare claim is completed or dropped", f.testBareClaim)
	t.Run("a database is adopted on request", f.testAdoption)
	t.Run("the connection limit holds", f.testConnectionLimit)
	t.Run("further logins have their access and no more", f.testLoginAccess)
	t.Run("a login that is not asked for is dropped", f.testLoginRemoval)
	t.Run("a login takes nobody's name", f.testLoginNames)
	t.Run("replicas race", f.testRace)
	t.Run("steps are counted and timed", f.testMetrics)
	t.Run("a wrong admin password is reported", f.testWrongAdminPassword)
}

func (f fixture) testNames(t *testing.T) {
	awkward := []string{"ak-test", "user", "Mixed", "a'b\"c`d", `a\b%; --`, "a/b?c@d", "größe", strings.Repeat("_", 32)}
	for _, name := range awkward {
		tenant := f.provision(t, name)
		// An open transaction that has read a table blocks a plain drop.
		sqltest.Session(t, tenant.uri(), "CREATE TABLE items (id int)", "BEGIN", "SELECT * FROM items")
		require.NoError(t, f.admin.Ensure(t.Context(), tenant))
		f.requireDropped(t, tenant)
		f.requireDropped(t, tenant)
	}
}

func (f fixture) testSuperuser(t *testing.T) {
	f = newFixture(t, f.Server, f.SuperuserURL)
	tenant := f.provision(t, "by_superuser")
	require.NoError(t, sqltest.Login(tenant.uri(), "CREATE TABLE items (id int)"))
	f.requireDropped(t, tenant)
}

func (f fixture) testIsolation(t *testing.T) {
	wild, plain := f.provision(t, "a_b"), f.provision(t, "axb")
	require.ErrorContains(t, sqltest.Login(strings.TrimSuffix(wild.uri(), "a_b")+"axb"), "denied")
	neighbour := sqltest.Session(t, plain.uri())
	f.requireDropped(t, wild)
	assert.NoError(t, neighbour.PingContext(t.Context()))
}

func (f fixture) testPasswordChange(t *testing.T) {
	old := f.provision(t, "rotated")
	session := sqltest.Session(t, old.uri())
	require.NoError(t, f.admin.Ensure(t.Context(), old))
	require.NoError(t, session.PingContext(t.Context()), "the same password ends no session")

	changed := old
	changed.Password = `it's "new" \ $1 ? @/`
	require.NoError(t, f.admin.Ensure(t.Context(), changed))
	require.NoError(t, sqltest.Login(changed.uri()))
	require.Error(t, sqltest.Login(old.uri()))
	requireEnded(t, session)
}

func requireEnded(t *testing.T, session *sql.Conn) {
	t.Helper()
	ended := func() bool { return session.PingContext(t.Context()) != nil }
	require.Eventually(t, ended, 10*time.Second, 10*time.Millisecond)
}

// failing returns the tenant with a fault at one step.
func failing(t *testing.T, tenant Tenant, scenario string) Tenant {
	t.Helper()
	var err error
	tenant.Faults, err = fault.Parse(string(tenant.Server.Engine)+":"+scenario, FaultPoints(tenant.Server.Engine))
	require.NoError(t, err)
	return tenant
}

func (f fixture) testFruitlessPassword(t *testing.T) {
	tenant := f.provision(t, "fruitless")
	session := sqltest.Session(t, tenant.uri())
	tenant.Password = "second-password"
	require.Equal(t, Injected, ReasonOf(f.admin.Ensure(t.Context(), failing(t, tenant, "set-password"))))
	require.NoError(t, session.PingContext(t.Context()))

	if f.Scheme == "mysql" {
		f.Exec(t, "CREATE USER fruitless@'127.0.0.1' IDENTIFIED BY 'another-password'")
		for range 2 {
			err := f.admin.Ensure(t.Context(), tenant)
			require.ErrorContains(t, err, "at a more specific host")
			assert.Equal(t, LoginRefused, ReasonOf(err))
			require.NoError(t, session.PingContext(t.Context()))
		}
		f.Exec(t, "DROP USER fruitless@'127.0.0.1'")
	}
	require.NoError(t, f.admin.Ensure(t.Context(), tenant))
	requireEnded(t, session)
}

func (f fixture) testInterruptedPasswordChange(t *testing.T) {
	tenant := f.provision(t, "interrupted")
	for _, scenario := range []string{"mark=error-after", "set-password=error-after", "end-sessions"} {
		old := sqltest.Session(t, tenant.uri())
		tenant.Password = scenario
		require.Equal(t, Injected, ReasonOf(f.admin.Ensure(t.Context(), failing(t, tenant, scenario))))
		// A successor writes the mark anew.
		tenant.Owner.UID = scenario
		require.Equal(t, Injected, ReasonOf(f.admin.Ensure(t.Context(), failing(t, tenant, "login"))))
		require.NoError(t, f.admin.Ensure(t.Context(), tenant))
		requireEnded(t, old)

		current := sqltest.Session(t, tenant.uri())
		require.NoError(t, f.admin.Ensure(t.Context(), tenant))
		require.NoError(t, current.PingContext(t.Context()), scenario)
	}
}

func (f fixture) testUnmarked(t *testing.T) {
	f.Exec(t, "CREATE DATABASE their_database", "CREATE USER their_user")
	for _, name := range []string{"their_database", "their_user"} {
		assert.Equal(t, Conflict, ReasonOf(f.admin.Ensure(t.Context(), f.tenant(name))))
		assert.Equal(t, Conflict, ReasonOf(f.admin.Drop(t.Context(), f.tenant(name))))
		assert.Equal(t, name == "their_database", f.HasDatabase(t, name))
		assert.Equal(t, name == "their_user", f.HasRole(t, name))
	}
}

func (f fixture) testOtherOwner(t *testing.T) {
	first := f.provision(t, "taken")
	others := []Owner{
		{"there", "shop", "taken", "uid-1"},
		{"here", "blog", "taken", "uid-1"},
		{"here", "shop", "other", "uid-1"},
	}
	for _, owner := range others {
		second := first
		second.Owner, second.Password = owner, "second-password"
		require.ErrorContains(t, f.admin.Ensure(t.Context(), second), "belongs to the Database shop/taken")
		assert.Equal(t, Conflict, ReasonOf(f.admin.Drop(t.Context(), second)))
	}
	assert.NoError(t, sqltest.Login(first.uri()))
}

func (f fixture) testSuccessor(t *testing.T) {
	first := f.provision(t, "kept")
	require.NoError(t, sqltest.Login(first.uri(), "CREATE TABLE items (id int)"))
	second := first
	second.Owner.UID, second.Password = "uid-2", "second-password"
	assert.Equal(t, Conflict, ReasonOf(f.admin.Drop(t.Context(), second)), "before it has taken the database back")

	require.NoError(t, f.admin.Ensure(t.Context(), second))
	assert.Equal(t, Conflict, ReasonOf(f.admin.Drop(t.Context(), first)), "a late drop for the predecessor")
	require.NoError(t, sqltest.Login(second.uri(), "SELECT * FROM items"))
	f.requireDropped(t, second)
}

func (f fixture) testVanished(t *testing.T) {
	tenant := f.provision(t, "lost")
	f.Exec(t, "DROP DATABASE lost")
	for _, uid := range []string{"uid-1", "uid-2"} {
		tenant.Owner.UID = uid
		assert.Equal(t, Vanished, ReasonOf(f.admin.Ensure(t.Context(), tenant)))
		assert.False(t, f.HasDatabase(t, "lost"))
	}
	f.requireDropped(t, tenant)

	tenant.Provisioned = true
	assert.Equal(t, Vanished, ReasonOf(f.admin.Ensure(t.Context(), tenant)), "with the mark gone as well")
	assert.False(t, f.HasRole(t, "lost"))
	f.provision(t, "lost")
}

func claimOnly(ctx context.Context, _ Tenant, s session, _ state) error { return s.claim(ctx) }

func (f fixture) testBareClaim(t *testing.T) {
	for _, name := range []string{"resumed", "abandoned"} {
		require.NoError(t, f.admin.perform(t.Context(), f.tenant(name), claimOnly, nil))
	}
	require.NoError(t, sqltest.Login(f.provision(t, "resumed").uri()))
	f.requireDropped(t, f.tenant("abandoned"))

	stranger := f.tenant("abandoned")
	stranger.Owner.Name = "stranger"
	assert.NoError(t, f.admin.Ensure(t.Context(), stranger), "the name is free again")
}

func (f fixture) testRace(t *testing.T) {
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() { assert.NoError(t, NewLive(time.Hour).Ensure(t.Context(), f.tenant("raced"))) })
	}
	replicas.Wait()
	assert.NoError(t, sqltest.Login(f.tenant("raced").uri()))
}

func (f fixture) testWrongAdminPassword(t *testing.T) {
	f = newFixture(t, f.Server, strings.Replace(f.AdminURL, sqltest.AdminPassword, "not-the-password", 1))
	err := f.admin.Ensure(t.Context(), f.tenant("refused"))
	require.Equal(t, AdminRefused, ReasonOf(err))
	assert.NotContains(t, err.Error(), "not-the-password")
	assert.NotContains(t, err.Error(), "127.0.0.1", "the client's address differs between replicas")
}

func (f fixture) testBarredLogin(t *testing.T) {
	tenant := f.provision(t, "barred")
	session := sqltest.Session(t, tenant.uri())
	bars := map[string]string{"VALID UNTIL '2000-01-01'": "VALID UNTIL"}
	if f.Scheme == "mysql" {
		bars = map[string]string{"REQUIRE X509": "no client certificate", "REQUIRE SSL": "without TLS"}
		tenant.Server = newFixture(t, f.Server, f.AdminURL+"?sslmode=disable").server
	}
	for clause, cause := range bars {
		f.Exec(t, "ALTER USER barred "+clause)
		err := f.admin.Ensure(t.Context(), tenant)
		assert.Equal(t, LoginRefused, ReasonOf(err))
		require.ErrorContains(t, err, cause)
		assert.NoError(t, session.PingContext(t.Context()))
	}
}
