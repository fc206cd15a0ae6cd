package pause

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	// connectTimeout is short, because a Service may lead to a Pod that is gone.
	connectTimeout = 2 * time.Second
	queryTimeout   = 3 * time.Second
)

// run is one instance's PostgreSQL, from its start to its stop.
type run struct{ address, startedAt string }

// session is one on an instance. It is for one goroutine at a time.
type session struct {
	conn *pgconn.PgConn
	run
	// system is PostgreSQL's system identifier.
	system string
	// isDirect is false for a session through the Service. Only the others prove that the Pod's address can be used.
	isDirect bool

	// The rest is as of the last look.
	inRecovery bool
	// says is what the manager says. It is empty while that starts or stops PostgreSQL, and from an older manager.
	says       string
	successors []string
}

// The settings hold whatever users have configured.
const introduce = `
SET search_path = pg_catalog; SET statement_timeout = 0; SET default_transaction_isolation = 'read committed';
SET application_name = '` + contract.PoolerWatching + `';
SELECT host(inet_server_addr()), extract(epoch FROM pg_postmaster_start_time()), system_identifier
FROM pg_control_system()`

const whatTheManagerSays = `
SELECT pg_is_in_recovery(), array_to_string(ARRAY(
  SELECT application_name FROM pg_stat_activity
  WHERE usename = '` + postgres.Superuser + `' AND starts_with(application_name, '` + contract.ManagerSays + `')), ',')`

// open makes the session known before its first look. So either the manager sees it, or it sees the manager's notice.
func (f *Follower) open(ctx context.Context, host string) (*session, error) {
	connecting, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := f.options.Connect(connecting, host)
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn, isDirect: host != f.options.Service}
	row, err := s.query(ctx, introduce)
	if err == nil {
		s.run = run{address: row[0], startedAt: row[1]}
		s.system = row[2]
		err = s.look(ctx)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// query returns the one row that the statements give.
func (s *session) query(ctx context.Context, statements string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	rows, err := postgres.Rows(ctx, s.conn, statements)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

func (s *session) look(ctx context.Context) error {
	row, err := s.query(ctx, whatTheManagerSays)
	if err != nil {
		return err
	}
	s.inRecovery = row[0] == "t"
	s.says = ""
	s.successors = nil
	for name := range strings.SplitSeq(row[1], ",") {
		if address, isSuccessor := strings.CutPrefix(name, contract.ManagerSuccessor); isSuccessor {
			s.successors = append(s.successors, address)
		} else if !s.isStopping() {
			s.says = name
		}
	}
	return nil
}

func (s *session) isStopping() bool {
	return s.says == contract.ManagerWillStop || s.says == contract.ManagerStops
}

func (s *session) sayAlert(ctx context.Context) error {
	_, err := s.query(ctx, "SELECT set_config('application_name', "+pgtext.Literal(contract.PoolerAlert)+", false)")
	return err
}

func (s *session) close() {
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	_ = s.conn.Close(ctx)
}

// suits reports whether the Pooler's clients may be sent to that instance.
func (f *Follower) suits(s *session) bool {
	if f.known.hasLeft(s.run) {
		return false
	}
	switch s.says {
	case contract.ManagerServesAsPrimary:
		return f.options.Type != "ro"
	case contract.ManagerServesAsReplica:
		return !f.needsPrimary()
	case "":
		// An older manager says nothing, so the Service's word must do.
		return !s.isDirect && (!f.needsPrimary() || !s.inRecovery)
	}
	return false
}
