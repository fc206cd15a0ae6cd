package sqladmin

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// maxPinnedMessageBytes limits the answers of a pinned server. A tenant may run that server, and must not be able to
// fill the memory of the hook service, which all tenants share.
const maxPinnedMessageBytes = 1 << 20

// pgDefaults is the config that every connection starts from.
//
// pgx makes a config only by parsing, which reads the PG* variables and files in the home directory. Neither may have
// a say, so the variables are unset for a moment. That happens at start-up, before anything else could read them.
var pgDefaults = parseWithoutEnvironment()

func parseWithoutEnvironment() *pgx.ConnConfig {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "PG") {
			_ = os.Unsetenv(name)
			defer os.Setenv(name, value)
		}
	}
	config, err := pgx.ParseConfig(
		"host=unset user=unset password=unset sslmode=disable sslrootcert='' sslcert='' sslkey=''")
	if err != nil {
		panic(err)
	}
	// Most connections run no statement twice, and a pooler may lose one that is prepared.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams = map[string]string{
		"application_name": "statehook",
		"client_encoding":  "UTF8",
		// A tenant may be able to create functions in the schema public.
		"search_path":       "pg_catalog",
		"lock_timeout":      fmt.Sprintf("%ds", lockWaitSeconds),
		"statement_timeout": "0",
	}
	return config
}

func connectPostgres(ctx context.Context, server Server, user, password, database string) (*pgx.Conn, error) {
	config := pgDefaults.Copy()
	config.Host = server.Host
	config.Port = server.portNumber()
	config.TLSConfig = server.tlsConfig()
	config.User = user
	config.Password = password
	config.Database = database
	if server.IP != "" {
		config.Host = server.IP
		config.MaxProtocolMessageBodyLen = maxPinnedMessageBytes
		// A Cluster's own authority may sign with Ed25519, which has no hash to bind with. Its certificate is verified.
		config.ChannelBinding = "disable"
	}
	if server.tlsOptional() {
		// The second attempt is without TLS.
		config.Fallbacks = []*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port}}
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	return conn, mostUsefulFailure(err)
}

// enter opens a second connection, to the tenant's database.
func (p *postgresSession) enter(ctx context.Context, user, password string) (*pgx.Conn, error) {
	server := p.Server
	if p.lacksTLS && server.tlsOptional() {
		// The attempt with TLS would have the server start a process only to refuse it.
		server.sslMode = sslDisable
	}
	return connectPostgres(ctx, server, user, password, p.database())
}

// checkServer refuses a server on which the admin's work would be wrong or in vain.
func (p *postgresSession) checkServer(ctx context.Context) error {
	const query = `SELECT pg_catalog.current_setting('search_path'), pg_catalog.current_setting('lock_timeout'),
  pg_catalog.pg_is_in_recovery(), pg_catalog.current_setting('transaction_read_only')::boolean,
  pg_catalog.pg_backend_pid(), pg_catalog.current_setting('ssl')::boolean`
	var searchPath, lockTimeout string
	var isStandby, isReadOnly, offersTLS bool
	var backend int64
	err := p.conn.QueryRow(ctx, query).Scan(&searchPath, &lockTimeout, &isStandby, &isReadOnly, &backend, &offersTLS)
	if err != nil {
		return err
	}
	// A pooler makes up the process ID that it announces at the login.
	p.isDirect = backend == int64(p.conn.PgConn().PID())
	_, usesTLS := p.conn.PgConn().Conn().(*tls.Conn)
	p.lacksTLS = p.isDirect && !offersTLS && !usesTLS
	sent := pgDefaults.RuntimeParams
	switch {
	case isStandby:
		return p.steps.readOnly("it is a standby")
	case isReadOnly:
		return p.steps.readOnly("default_transaction_read_only is on")
	case searchPath != sent["search_path"] || lockTimeout != sent["lock_timeout"]:
		return p.acceptPooler(ctx)
	}
	return nil
}

// mostUsefulFailure picks one of the attempts with and without TLS, whose errors pgx joins. If pg_hba.conf shuts out
// one of the two, what the server said to the other is the real cause.
func mostUsefulFailure(err error) error {
	var attempts interface{ Unwrap() []error }
	if errors.As(err, &attempts) {
		for _, attempt := range attempts.Unwrap() {
			if code, _ := serverAnswer(attempt); code != "" && code != pgNotAuthorized {
				return attempt
			}
		}
	}
	return err
}
