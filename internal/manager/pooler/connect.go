package pooler

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/pooler/pause"
)

// queryLimit bounds a login with its one query, whether to PgBouncer or to PostgreSQL.
const queryLimit = 4 * time.Second

// target is a login.
type target struct {
	host                     string
	port                     int
	database, user, password string
	tls                      *tls.Config
}

func (t target) connect(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig("sslmode=disable user=none")
	if err != nil {
		return nil, err
	}
	config.Host, config.Port, config.Fallbacks = t.host, uint16(t.port), nil
	config.Database, config.User, config.Password = t.database, t.user, t.password
	config.TLSConfig = t.tls
	config.RuntimeParams = map[string]string{}
	return pgconn.ConnectConfig(ctx, config)
}

// console logs in to PgBouncer's own database, which admits the user that PgBouncer runs as.
func (b *bouncer) console(ctx context.Context) (*pgconn.PgConn, error) {
	return target{host: b.pod.RunDir, port: b.pod.Port, database: consoleName, user: consoleName}.connect(ctx)
}

// row is one of the console's, by the names of its columns.
type row = map[string]string

// command runs one command of the console's. That is never PAUSE or RESUME, which are package pause's.
func (b *bouncer) command(ctx context.Context, text string) ([]row, error) {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	conn, err := b.console(ctx)
	if err != nil {
		return nil, err
	}
	deadline, _ := ctx.Deadline()
	return pause.Command(conn, text, time.Until(deadline))
}

// connectAsPoolerRole logs in to an instance, past PgBouncer.
func (b *bouncer) connectAsPoolerRole(ctx context.Context, host string) (*pgconn.PgConn, error) {
	in := b.input()
	if in.files[contract.PoolerCertFile] == nil {
		return nil, errors.New("the role " + contract.PoolerRole + " has no certificate")
	}
	security, err := in.serverTLS(contract.PoolerCertFile, contract.PoolerKeyFile)
	if err != nil {
		return nil, err
	}
	login := target{host: host, port: b.pod.ServerPort, database: "postgres", user: contract.PoolerRole, tls: security}
	return login.connect(ctx)
}

// serverTLS checks PostgreSQL as the mode verify-ca does. It shows the pair in those files, if the input has them.
func (in *input) serverTLS(certFile, keyFile string) (*tls.Config, error) {
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	options.Roots.AppendCertsFromPEM(in.files[contract.ServerCAFile])
	config := &tls.Config{
		// VerifyConnection checks all but the name.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		},
	}
	if in.files[certFile] == nil {
		return config, nil
	}
	pair, err := tls.X509KeyPair(in.files[certFile], in.files[keyFile])
	// It is shown whichever authorities the server names, as PgBouncer does.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	return config, err
}
