package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/manager/postgres"
)

// session is a connection to an instance.
type session struct{ *pgconn.PgConn }

// instance is the name of the one to back up.
func (j Job) instance() string { return cmp.Or(j.Plan.Instance, j.Instance) }

// connect refuses any server but the planned one, since Pod IPs are used again and primaries change.
func (j Job) connect(ctx context.Context) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, err := j.dial(ctx, j.Plan.Address, applicationName)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", j.instance(), err)
	}
	if err := j.checkServer(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	if err := j.checkArchive(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

func (j Job) checkServer(ctx context.Context, conn *session) error {
	row, err := queryRow(ctx, conn.PgConn, "SELECT current_setting('cluster_name'), pg_is_in_recovery()")
	if err != nil {
		return fmt.Errorf("asking the server which instance it is: %w", err)
	}
	if name := row[0]; name != j.instance() {
		return fmt.Errorf("the server at %s is %s, but the backup is to be of %s", j.Plan.Address, name, j.instance())
	}
	isPrimary := row[1] == "f"
	switch wasPrimary := j.Plan.PrimaryAddress == ""; {
	case wasPrimary && !isPrimary:
		return fmt.Errorf("%s is no longer the primary", j.instance())
	case !wasPrimary && isPrimary:
		return fmt.Errorf("%s is no longer a replica", j.instance())
	}
	return nil
}

// checkArchive makes sure that the WAL goes where the Backup will say that it is.
func (j Job) checkArchive(ctx context.Context, conn *session) error {
	if j.Plan.Store == nil {
		return nil
	}
	in, err := j.ReadInput()
	if err != nil {
		return fmt.Errorf("reading the instances' input: %w", err)
	}
	storeInUse := in.Spec.Backup.BarmanObjectStore.Named(j.Cluster)
	if !reflect.DeepEqual(storeInUse, j.Plan.Store) {
		return errors.New("the instances do not use the Cluster's present spec.backup.barmanObjectStore; " +
			"see the Cluster's conditions")
	}
	row, err := queryRow(ctx, conn.PgConn, "SELECT current_setting('archive_mode')")
	if err != nil {
		return fmt.Errorf("reading archive_mode: %w", err)
	}
	if row[0] == "off" {
		return fmt.Errorf("%s does not archive its WAL", j.instance())
	}
	return nil
}

// connInfo lifts the timeout, because a checkpoint takes as long as it takes.
func (j Job) connInfo(address, name string) string {
	return j.PeerConnInfo(address) + " application_name=" + name + " options='-cstatement_timeout=0'"
}

// liftTimeouts is a statement, because a version that lacks one of them would refuse it at the login.
const liftTimeouts = `SELECT set_config(name, '0', false) FROM pg_settings
WHERE name IN ('idle_session_timeout', 'transaction_timeout')`

// dial returns a session that outlasts a checkpoint, whatever limits the user has set.
func (j Job) dial(ctx context.Context, address, name string) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, err := logIn(ctx, j.connInfo(address, name))
	if err != nil {
		return nil, err
	}
	if _, err := postgres.Rows(ctx, conn.PgConn, liftTimeouts); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// logIn prefers a WAL sender's slot, which runs SQL too, and which no pool of the application can have taken.
func logIn(ctx context.Context, connInfo string) (*session, error) {
	if sender := dialWALSender(ctx, connInfo+" replication=database"); sender != nil {
		return sender, nil
	}
	conn, err := pgconn.Connect(ctx, connInfo)
	if err != nil {
		return nil, err
	}
	return &session{PgConn: conn}, nil
}

// sendersLeftQuery is true while replicas that reconnect would still find WAL senders.
const sendersLeftQuery = "SELECT current_setting('max_wal_senders')::int - count(*) >= 3 FROM pg_stat_replication"

// dialWALSender returns nil if the server has none to spare.
func dialWALSender(ctx context.Context, connInfo string) *session {
	conn, err := pgconn.Connect(ctx, connInfo)
	if err != nil {
		return nil
	}
	left, err := queryRow(ctx, conn, sendersLeftQuery)
	if err != nil || left[0] != "t" {
		_ = conn.Close(ctx)
		return nil
	}
	return &session{PgConn: conn}
}

// now is the server's time, which recovery targets are compared with.
func (s *session) now(ctx context.Context) (time.Time, error) {
	const query = `SELECT to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')`
	now, err := s.ask(ctx, query)
	if err != nil {
		return time.Time{}, fmt.Errorf("reading the server's clock: %w", err)
	}
	return time.Parse(time.DateTime, now)
}

// queryRow is for a statement that always has a row.
func queryRow(ctx context.Context, conn *pgconn.PgConn, statement string) ([]string, error) {
	rows, err := postgres.Rows(ctx, conn, statement)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

// ask returns the one value of a query that a server answers at once.
func (s *session) ask(ctx context.Context, query string) (string, error) {
	silence := fmt.Errorf("the server has not answered within %s", answerTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, silence)
	defer cancel()
	row, err := queryRow(ctx, s.PgConn, query)
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	return row[0], nil
}
