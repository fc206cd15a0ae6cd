package upgrade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// The ports only name sockets. pg_upgrade needs two.
const (
	oldPort = 50432
	newPort = 50433
)

// autoFile is what ALTER SYSTEM writes. It overrides postgresql.conf.
const autoFile = "postgresql.auto.conf"

// server runs one of the two versions, for this container alone. Unlike [postgres.Server], it keeps all its settings
// in the data directory, where they also hold when pg_upgrade starts it.
type server struct {
	// Layout has the server's own port.
	postgres.Layout
	bin, dataDir string

	// exited is nil before the first start.
	exited chan struct{}
	// exitErr is set before exited is closed.
	exitErr error
	// complaint is the last line of the log that tells of a failure.
	complaint atomic.Pointer[string]
}

func newServer(layout postgres.Layout, port int, bin, dataDir string) *server {
	layout.PostgresPort = port
	return &server{Layout: layout, bin: bin, dataDir: dataDir}
}

// isolation keeps a server from doing anything by itself, and from reaching anything outside the Pod.
var isolation = map[string]string{
	"listen_addresses":                "",
	"archive_mode":                    "off",
	"max_logical_replication_workers": "0",
	// This stops the workers of preloaded libraries, such as a scheduler of jobs.
	"max_worker_processes": "0",
	"autovacuum":           "off",
	"jit":                  "off",
	"huge_pages":           "off",
	// A draft is synced as a whole, or never used.
	"fsync":         "off",
	"wal_keep_size": "0",
	// A statement of the schema may hold a password.
	"log_min_error_statement": "panic",
	// The Job reads the messages.
	"lc_messages": "C",
	// These are as in an instance.
	"wal_level":             "logical",
	"wal_log_hints":         "on",
	"max_wal_senders":       "40",
	"max_replication_slots": "40",
}

// configure replaces the settings. Those of a later layer win.
func (s *server) configure(layers ...map[string]string) error {
	rules := s.Path(contract.ScratchMount, "upgrade_hba.conf")
	settings := map[string]string{
		"port":                    strconv.Itoa(s.PostgresPort),
		"unix_socket_directories": s.socketDir(),
		"hba_file":                rules,
	}
	for _, layer := range layers {
		maps.Copy(settings, layer)
	}
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		text = fmt.Appendf(text, "%s = %s\n", name, pgtext.ConfValue(settings[name]))
	}
	return errors.Join(
		os.MkdirAll(s.socketDir(), 0o700),
		// Only this container reaches the socket.
		os.WriteFile(rules, []byte("local all all trust\n"), 0o600),
		os.WriteFile(s.file(autoFile), text, 0o600),
	)
}

func (s *server) socketDir() string { return s.Path(contract.SocketDir) }

func (s *server) file(name string) string { return filepath.Join(s.dataDir, name) }

var complaintLine = regexp.MustCompile(`\b(ERROR|FATAL|PANIC): .*|new timeline \d+ forked off.*|recovery has paused`)

// start returns once the server takes connections. The caller must end it.
func (s *server) start(ctx context.Context, arguments ...string) error {
	// This names a process of an earlier container, whose number may now be anyone's.
	if err := os.RemoveAll(fmt.Sprintf("%s/.s.PGSQL.%d.lock", s.socketDir(), s.PostgresPort)); err != nil {
		return err
	}
	cmd := exec.Command(filepath.Join(s.bin, "postgres"), append([]string{"-D", s.dataDir}, arguments...)...)
	// The log names a program by this.
	cmd.Args[0] = "postgres"
	exited := make(chan struct{})
	s.exited = exited
	s.complaint.Store(nil)
	go func() {
		defer close(exited)
		s.exitErr = postgres.RunCommand(cmd, func(line string) bool {
			if complaint := complaintLine.FindString(line); complaint != "" {
				s.complaint.Store(&complaint)
			}
			return false
		})
	}()
	for {
		if _, state := s.readLockFile(); state == "ready" {
			return nil
		}
		if !s.isRunning() {
			return s.failure()
		}
		if flow.Pause(ctx, 10*time.Millisecond) != nil {
			s.abort()
			return context.Cause(ctx)
		}
	}
}

// readLockFile returns what a running server says of itself.
func (s *server) readLockFile() (pid int, state string) {
	const stateLine = 7
	content, _ := os.ReadFile(s.file("postmaster.pid"))
	lines := strings.Split(string(content), "\n")
	pid, _ = strconv.Atoi(lines[0])
	if len(lines) > stateLine {
		state = strings.TrimSpace(lines[stateLine])
	}
	return pid, state
}

func (s *server) isRunning() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.exited != nil
	}
}

// failure says why a server has ended by itself.
func (s *server) failure() error {
	if complaint := s.complaint.Load(); complaint != nil {
		return fmt.Errorf("PostgreSQL has ended: %s", *complaint)
	}
	return errors.Join(errors.New("PostgreSQL has ended"), s.exitErr)
}

// stop shuts the server down in good order, or aborts it when ctx ends.
func (s *server) stop(ctx context.Context) error {
	s.end(ctx, syscall.SIGINT)
	if s.isRunning() {
		s.abort()
		return context.Cause(ctx)
	}
	if s.exitErr != nil {
		return s.failure()
	}
	return nil
}

// abort ends the server at once, if it runs.
func (s *server) abort() { s.end(context.Background(), syscall.SIGQUIT) }

func (s *server) end(ctx context.Context, signal syscall.Signal) {
	for s.isRunning() && ctx.Err() == nil {
		// A server that is starting has no lock file yet.
		if pid, _ := s.readLockFile(); pid > 0 {
			_ = syscall.Kill(pid, signal)
		}
		select {
		case <-s.exited:
		case <-time.After(time.Second):
		}
	}
}

// while runs the server for as long as work lasts.
func (s *server) while(ctx context.Context, work func() error, arguments ...string) error {
	if err := s.start(ctx, arguments...); err != nil {
		return err
	}
	if err := work(); err != nil {
		s.abort()
		return err
	}
	return s.stop(ctx)
}

// rows returns those of the last statement. Names come and go as they are stored, whatever the database's encoding.
func (s *server) rows(ctx context.Context, database string, statements ...string) ([][]string, error) {
	settings := map[string]string{"client_encoding": "SQL_ASCII", "role": "none"}
	return s.Session(ctx, database, settings, statements...)
}

// column is [server.rows] for a query with one column.
func (s *server) column(ctx context.Context, database, query string) ([]string, error) {
	rows, err := s.rows(ctx, database, query)
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, err
}

// eachDatabase leaves out those that take no connections, which pg_upgrade refuses by itself.
func (s *server) eachDatabase(ctx context.Context, work func(database string) error) error {
	const list = "SELECT datname FROM pg_database WHERE datallowconn AND datconnlimit <> -2 ORDER BY oid"
	databases, err := s.column(ctx, "postgres", list)
	if err != nil {
		return fmt.Errorf("listing the databases: %w", err)
	}
	for _, database := range databases {
		if err := work(database); err != nil {
			return fmt.Errorf("in the database %s: %w", database, err)
		}
	}
	return nil
}

// command prepares a program that talks to the servers. Settings of a database or a role must not hinder it.
func (s *server) command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Env = append(os.Environ(), "PGHOST="+s.socketDir(), "LC_ALL=C",
		"PGOPTIONS=-c default_transaction_read_only=off -c statement_timeout=0 -c role=none")
	return cmd
}
