package sqltest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/service/pki"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// Engine starts one kind of server.
type Engine struct {
	Name  string
	Start func(testing.TB) *Server
}

// The kinds of server that Databases are tested on. MySQL and PostgreSQL 13 and 18 are optional: their tests are
// skipped if they are not installed.
var (
	PostgresEngines = []Engine{
		{"postgres", StartPostgres},
		optionalPostgres("postgres-13"),
		optionalPostgres("postgres-18"),
	}
	MySQLEngines = []Engine{{"mariadb", StartMariaDB}, {"mysql", StartMySQL}}
	Engines      = slices.Concat(PostgresEngines, MySQLEngines)
)

// Each runs a test on a new server of each kind, side by side.
func Each(t *testing.T, engines []Engine, test func(*testing.T, *Server)) {
	t.Helper()
	for _, engine := range engines {
		t.Run(engine.Name, func(t *testing.T) {
			t.Parallel()
			test(t, engine.Start(t))
		})
	}
}

func optionalPostgres(tool string) Engine {
	return Engine{tool, func(tb testing.TB) *Server {
		tb.Helper()
		return startPostgres(tb, optionalProgram(tb, tool, "initdb"))
	}}
}

func optionalProgram(tb testing.TB, tool, name string) string {
	tb.Helper()
	return optionalFile(tb, tool, filepath.Join("bin", name))
}

// optionalFile looks where hack/install puts SQL servers, and skips the test if the file is not there.
func optionalFile(tb testing.TB, tool, name string) string {
	tb.Helper()
	cache := "/var/cache/statehook"
	if os.Geteuid() != 0 {
		cache = cmp.Or(os.Getenv("STATEHOOK_CACHE"), filepath.Join(os.Getenv("HOME"), ".cache", "statehook"))
	}
	path := filepath.Join(cache, "tools", tool, name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("%v; run: hack/install %s", err, tool)
	}
	return path
}

// StartPostgres starts a new server of the system's PostgreSQL.
func StartPostgres(tb testing.TB) *Server {
	tb.Helper()
	return startPostgres(tb, filepath.Join(PostgresBin(tb), "initdb"))
}

func startPostgres(tb testing.TB, initdb string) *Server {
	tb.Helper()
	s := newServer(tb, "postgres", "postgres")
	s.initialize(tb, initdb, "--pgdata", s.path("data"),
		"--username=superuser", "--pwfile", s.writeFile(tb, "password", SuperuserPassword),
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
	// SIGINT ends the sessions instead of waiting for them.
	s.stopSignal = syscall.SIGINT
	s.argv = []string{
		filepath.Join(filepath.Dir(initdb), "postgres"), "-D", s.path("data"),
		"-h", "127.0.0.1", "-p", fmt.Sprint(s.Port), "--unix_socket_directories=",
		"--fsync=off", "--full_page_writes=off", "--shared_buffers=32MB",
		"--max_prepared_transactions=2", "--log_statement=ddl",
	}
	s.Start(tb)
	s.Exec(tb, "CREATE ROLE admin LOGIN CREATEDB CREATEROLE PASSWORD '"+AdminPassword+"'")
	return s
}

const superuserAccount = `CREATE USER IF NOT EXISTS superuser IDENTIFIED BY '` + SuperuserPassword + `';
GRANT ALL ON *.* TO superuser WITH GRANT OPTION;
`

const adminPrivileges = "SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, REFERENCES, INDEX, ALTER, " +
	"CREATE TEMPORARY TABLES, LOCK TABLES, EXECUTE, CREATE VIEW, SHOW VIEW, CREATE ROUTINE, ALTER ROUTINE, " +
	"EVENT, TRIGGER, CREATE USER, PROCESS"

// StartMariaDB starts a new MariaDB server.
func StartMariaDB(tb testing.TB) *Server {
	tb.Helper()
	mariadbd := findProgram(tb, "mariadbd", "/usr/sbin")
	install := findProgram(tb, "mariadb-install-db", "/usr/bin")
	s := newServer(tb, "mysql", "")
	options := []string{
		"--no-defaults", "--datadir=" + s.path("data"), "--skip-name-resolve",
		"--innodb-buffer-pool-size=16M", "--innodb-log-file-size=8M",
		"--innodb-flush-log-at-trx-commit=0", "--debug-no-sync",
	}
	s.initialize(tb, slices.Concat([]string{install}, options, []string{"--skip-test-db"})...)
	s.serveMySQL(tb, mariadbd, options, "CONNECTION ADMIN")
	return s
}

// StartMySQL starts a new MySQL server.
func StartMySQL(tb testing.TB) *Server {
	tb.Helper()
	mysqld := optionalProgram(tb, "mysql", "mysqld")
	s := newServer(tb, "mysql", "")
	options := []string{
		"--no-defaults", "--datadir=" + s.path("data"), "--skip-name-resolve",
		"--skip-log-bin", "--mysqlx=OFF", "--performance-schema=OFF", "--auto-generate-certs=OFF",
		"--innodb-buffer-pool-size=32M", "--innodb-redo-log-capacity=8M",
		"--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--innodb-doublewrite=OFF",
	}
	s.initialize(tb, slices.Concat([]string{mysqld}, options, []string{"--initialize-insecure"})...)
	s.serveMySQL(tb, mysqld, options, "CONNECTION_ADMIN")
	return s
}

// serveMySQL starts MariaDB or MySQL, and makes the admin. The two spell the privilege to end sessions differently.
func (s *Server) serveMySQL(tb testing.TB, program string, options []string, killPrivilege string) {
	tb.Helper()
	s.stopSignal = syscall.SIGTERM
	s.argv = slices.Concat([]string{program}, options, []string{
		"--bind-address=127.0.0.1", fmt.Sprint("--port=", s.Port), "--socket=" + s.path("socket"),
		"--init-file=" + s.writeFile(tb, "init.sql", superuserAccount),
	})
	s.Start(tb)
	s.Exec(tb,
		"CREATE USER admin IDENTIFIED BY '"+AdminPassword+"'",
		"GRANT "+adminPrivileges+", "+killPrivilege+" ON *.* TO admin WITH GRANT OPTION")
}

// EnableTLS restarts the server with a certificate for localhost and the other hosts, and returns the
// new authority that issued it.
func (s *Server) EnableTLS(tb testing.TB, hosts ...string) []byte {
	tb.Helper()
	issuer := pki.Issuer{Now: time.Now(), Rand: rand.Reader}
	authority, err := issuer.NewAuthority("test")
	require.NoError(tb, err)
	pair, err := issuer.Server(authority, pki.Pair{}, append([]string{"localhost"}, hosts...))
	require.NoError(tb, err)
	s.Serve(tb, pair)
	return authority.Cert
}

// Serve restarts the server with that certificate.
func (s *Server) Serve(tb testing.TB, pair pki.Pair) {
	tb.Helper()
	cert := s.writeFile(tb, "tls.crt", string(pair.Cert))
	key := s.writeFile(tb, "tls.key", string(pair.Key))
	if s.Scheme == "mysql" {
		s.Restart(tb, "--ssl-cert="+cert, "--ssl-key="+key)
	} else {
		s.Restart(tb, "--ssl=on", "--ssl_cert_file="+cert, "--ssl_key_file="+key)
	}
}

// SetHBA restarts PostgreSQL with that pg_hba.conf.
func (s *Server) SetHBA(tb testing.TB, rules string) {
	tb.Helper()
	s.Restart(tb, "--hba_file="+s.writeFile(tb, "hba.conf", rules))
}

// Bin is the directory of the server's program.
func (s *Server) Bin() string { return filepath.Dir(s.argv[0]) }

// PostgresBin returns the directory of PostgreSQL's server programs.
func PostgresBin(tb testing.TB) string {
	tb.Helper()
	return filepath.Dir(findProgram(tb, "initdb", "/usr/lib/postgresql/*/bin"))
}

// OldestPostgresBin is [PostgresBin] for PostgreSQL 13. It skips the test if that is not installed.
func OldestPostgresBin(tb testing.TB) string {
	tb.Helper()
	return filepath.Dir(optionalProgram(tb, "postgres-13", "initdb"))
}

// NewestPostgresBin is [PostgresBin] for PostgreSQL 18. It skips the test if that is not installed.
func NewestPostgresBin(tb testing.TB) string {
	tb.Helper()
	return filepath.Dir(optionalProgram(tb, "postgres-18", "initdb"))
}

// findProgram looks on PATH, and then in the last directory that matches the pattern.
func findProgram(tb testing.TB, name, pattern string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		matches, _ := filepath.Glob(filepath.Join(pattern, name))
		require.NotEmpty(tb, matches,
			"%s is neither on PATH nor in %s; run: hack/install postgres mariadb pgbouncer", name, pattern)
		path = matches[len(matches)-1]
	}
	// A program's siblings are beside the file itself, not beside a link to it.
	path, err = filepath.EvalSymlinks(path)
	require.NoError(tb, err)
	return path
}

// writeFile writes a file that the server can read, and returns its path.
func (s *Server) writeFile(tb testing.TB, name, content string) string {
	tb.Helper()
	require.NoError(tb, os.WriteFile(s.path(name), []byte(content), 0o600))
	require.NoError(tb, testproc.HandOver(s.path(name)))
	return s.path(name)
}
