package instance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtext"
)

// No statement of the manager may hold up a shutdown for longer.
const sqlTimeout = 30 * time.Second

// query runs statements in one session as the superuser, and returns the first column of the last one.
func (l Layout) query(ctx context.Context, statements ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, sqlTimeout)
	defer cancel()
	config, err := pgconn.ParseConfig("sslmode=disable dbname=postgres user=" + superuser)
	if err != nil {
		return nil, err
	}
	config.Host, config.Port = l.path(pgpod.SocketDir), uint16(l.PostgresPort)
	// These hold whatever users have configured. The log must not get a password's verifier.
	config.RuntimeParams = map[string]string{
		"application_name": "statehook-manager", "search_path": "pg_catalog", "client_encoding": "UTF8",
		"default_transaction_read_only": "off", "statement_timeout": "0",
		"log_statement": "none", "log_min_error_statement": "panic", "log_min_duration_statement": "-1",
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	var column []string
	for _, statement := range statements {
		result := conn.ExecParams(ctx, statement, nil, nil, nil, nil).Read()
		if result.Err != nil {
			return nil, result.Err
		}
		column = nil
		for _, row := range result.Rows {
			column = append(column, string(row[0]))
		}
	}
	return column, nil
}

func (l Layout) execute(ctx context.Context, statements ...string) error {
	_, err := l.query(ctx, statements...)
	return err
}

func (l Layout) ping(ctx context.Context) error { return l.execute(ctx) }

func (l Layout) setPassword(ctx context.Context, in input) error {
	owner := in.spec.Bootstrap.InitDB.Owner
	if err := pgtext.CheckPassword(in.password); err != nil {
		return fmt.Errorf("the role %s keeps its old password, because the one in its Secret %w", owner, err)
	}
	if err := l.execute(ctx, "ALTER ROLE "+pgtext.Identifier(owner)+" PASSWORD "+pgtext.Literal(pgtext.SCRAMVerifier(in.password))); err != nil {
		return fmt.Errorf("the role %s keeps its old password: %w", owner, err)
	}
	return nil
}

func (l Layout) createTablespaces(ctx context.Context, in input) error {
	var errs []error
	for _, tablespace := range in.spec.Tablespaces {
		// A Pod that lacks the volume is about to be replaced.
		if exists(l.path(pgpod.TablespaceMount(tablespace.Name))) {
			if err := l.createTablespace(ctx, tablespace.Name, in.spec.Bootstrap.InitDB.Owner); err != nil {
				errs = append(errs, fmt.Errorf("tablespace %s: %w", tablespace.Name, err))
			}
		}
	}
	return errors.Join(errs...)
}

func (l Layout) createTablespace(ctx context.Context, name, owner string) error {
	dir := l.tablespaceDir(name)
	locations, err := l.query(ctx, "SELECT pg_tablespace_location(oid) FROM pg_tablespace WHERE spcname = "+pgtext.Literal(name))
	switch {
	case err != nil:
		return err
	case len(locations) > 0 && !hasContent(locations[0]):
		return errors.New("its files are missing; restore its volume")
	case len(locations) > 0:
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return l.execute(ctx, "CREATE TABLESPACE "+pgtext.Identifier(name)+" OWNER "+pgtext.Identifier(owner)+" LOCATION "+pgtext.Literal(dir))
}
