package sqltest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testproc"
)

// StartPostgres starts a new PostgreSQL server.
func StartPostgres(tb testing.TB) *Server {
	tb.Helper()
	initdb := filepath.Join(PostgresBin(tb), "initdb")
	s := newServer(tb, "postgres", "postgres")
	s.initialize(tb, initdb, "--pgdata", s.path("data"), "--username=superuser", "--pwfile", s.writeFile(tb, "password", SuperuserPassword),
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
	// SIGINT ends the sessions instead of waiting for them.
	s.stopSignal = syscall.SIGINT
	s.argv = []string{
		filepath.Join(filepath.Dir(initdb), "postgres"), "-D", s.path("data"), "-h", "127.0.0.1", "-p", fmt.Sprint(s.Port),
		"--unix_socket_directories=", "--fsync=off", "--full_page_writes=off", "--shared_buffers=32MB",
		"--max_prepared_transactions=2", "--log_statement=ddl",
	}
	s.Start(tb)
	s.Exec(tb, "CREATE ROLE admin LOGIN CREATEDB CREATEROLE PASSWORD '"+AdminPassword+"'")
	return s
}

const mariaDBAccounts = `CREATE USER IF NOT EXISTS superuser IDENTIFIED BY '` + SuperuserPassword + `';
GRANT ALL ON *.* TO superuser WITH GRANT OPTION;
`

const mariaDBAdminPrivileges = "SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, REFERENCES, INDEX, ALTER, CREATE TEMPORARY TABLES, LOCK TABLES, " +
	"EXECUTE, CREATE VIEW, SHOW VIEW, CREATE ROUTINE, ALTER ROUTINE, EVENT, TRIGGER, CREATE USER, PROCESS, CONNECTION ADMIN"

// StartMariaDB starts a new MariaDB server.
func StartMariaDB(tb testing.TB) *Server {
	tb.Helper()
	mariadbd, install := findProgram(tb, "mariadbd", "/usr/sbin"), findProgram(tb, "mariadb-install-db", "/usr/bin")
	s := newServer(tb, "mysql", "")
	options := []string{
		"--no-defaults", "--datadir=" + s.path("data"), "--skip-name-resolve",
		"--innodb-buffer-pool-size=16M", "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--debug-no-sync",
	}
	s.initialize(tb, slices.Concat([]string{install}, options, []string{"--skip-test-db"})...)
	s.stopSignal = syscall.SIGTERM
	s.argv = slices.Concat([]string{mariadbd}, options, []string{
		"--bind-address=127.0.0.1", fmt.Sprint("--port=", s.Port), "--socket=" + s.path("socket"),
		"--init-file=" + s.writeFile(tb, "init.sql", mariaDBAccounts),
	})
	s.Start(tb)
	s.Exec(tb, "CREATE USER admin IDENTIFIED BY '"+AdminPassword+"'", "GRANT "+mariaDBAdminPrivileges+" ON *.* TO admin WITH GRANT OPTION")
	return s
}

// PostgresBin returns the directory of PostgreSQL's server programs.
func PostgresBin(tb testing.TB) string {
	tb.Helper()
	return filepath.Dir(findProgram(tb, "initdb", "/usr/lib/postgresql/*/bin"))
}

// findProgram looks on PATH, and then in the last directory that matches the pattern.
func findProgram(tb testing.TB, name, pattern string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		matches, _ := filepath.Glob(filepath.Join(pattern, name))
		require.NotEmpty(tb, matches, "%s is neither on PATH nor in %s; run: hack/install postgres mariadb", name, pattern)
		path = matches[len(matches)-1]
	}
	// A program's siblings are beside the file itself, not beside a link to it.
	path, err = filepath.EvalSymlinks(path)
	require.NoError(tb, err)
	return path
}

func (s *Server) writeFile(tb testing.TB, name, content string) string {
	tb.Helper()
	require.NoError(tb, os.WriteFile(s.path(name), []byte(content), 0o600))
	require.NoError(tb, testproc.HandOver(s.path(name)))
	return s.path(name)
}
