package postgres

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/contract"
)

// sqlTimeout is the most that a call of [Layout.Query] takes.
const sqlTimeout = 30 * time.Second

// Connect opens a session as the superuser. The parameters add to the manager's own.
func (l Layout) Connect(ctx context.Context, database string, parameters map[string]string) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig("sslmode=disable user=" + Superuser)
	if err != nil {
		return nil, err
	}
	config.Host = l.Path(contract.SocketDir)
	config.Port = uint16(l.PostgresPort)
	config.Database = database
	// These hold whatever users have configured.
	config.RuntimeParams = map[string]string{
		"application_name":              "statehook-manager",
		"search_path":                   "pg_catalog",
		"client_encoding":               "UTF8",
		"default_transaction_read_only": "off",
		"default_transaction_isolation": "read committed",
		"statement_timeout":             "0",
		// No commit may wait for the replicas that it is about to let in.
		"synchronous_commit": "local",
		// The log must not get a password's verifier.
		"log_statement":              "none",
		"log_min_error_statement":    "panic",
		"log_min_duration_statement": "-1",
	}
	maps.Copy(config.RuntimeParams, parameters)
	return ConnectPeer(ctx, config)
}

// ConnectPeer also gets in when clients have taken every slot of max_connections, the superuser's too. It then takes
// one of max_wal_senders, whose session runs all that [Rows] sends. The role must be allowed to replicate.
func ConnectPeer(ctx context.Context, config *pgconn.Config) (*pgconn.PgConn, error) {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if !IsFull(err) || config.RuntimeParams["replication"] != "" {
		return conn, err
	}
	config = config.Copy()
	config.RuntimeParams["replication"] = "database"
	return pgconn.ConnectConfig(ctx, config)
}

// IsFull reports whether a login failed for lack of a connection slot.
func IsFull(err error) bool {
	const tooManyConnections = "53300"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == tooManyConnections
}

// Rows runs statements on a session, and returns the rows of the last one. NULL is "".
func Rows(ctx context.Context, conn *pgconn.PgConn, statements ...string) (rows [][]string, err error) {
	for _, statement := range statements {
		results, err := conn.Exec(ctx, statement).ReadAll()
		if err != nil {
			return nil, err
		}
		rows = nil
		for _, result := range results {
			for _, values := range result.Rows {
				row := make([]string, len(values))
				for i, value := range values {
					row[i] = string(value)
				}
				rows = append(rows, row)
			}
		}
	}
	return rows, nil
}

// Session is [Rows] in a session of its own, which has no time limit.
func (l Layout) Session(
	ctx context.Context, database string, parameters map[string]string, statements ...string,
) ([][]string, error) {
	conn, err := l.Connect(ctx, database, parameters)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	return Rows(ctx, conn, statements...)
}

// Query runs statements in a new session, and returns the first column of the last one.
func (l Layout) Query(ctx context.Context, statements ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, sqlTimeout)
	defer cancel()
	// A lock that a user holds must not keep a new primary from serving.
	rows, err := l.Session(ctx, MaintenanceDatabase, map[string]string{"lock_timeout": "2s"}, statements...)
	return firstColumn(rows), err
}

func firstColumn(rows [][]string) []string {
	column := make([]string, len(rows))
	for i, row := range rows {
		column[i] = row[0]
	}
	return column
}

// Execute is [Layout.Query] without a result. Without statements, it only logs in.
func (l Layout) Execute(ctx context.Context, statements ...string) error {
	_, err := l.Query(ctx, statements...)
	return err
}
