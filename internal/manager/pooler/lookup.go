package pooler

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/contract"
)

// checkLookup runs the query for a password through PgBouncer, on the very connections that clients' logins use.
// Its error stays the same while the cause does.
func (b *bouncer) checkLookup(ctx context.Context) error {
	in := b.input()
	login := target{
		host: b.pod.RunDir, port: b.pod.Port, database: "postgres", user: in.LookupUser, password: b.lookupPassword(in),
	}
	err := lookUp(ctx, login, in.LookupQuery)
	if err == nil {
		return nil
	}

	// PgBouncer keeps most causes to itself, and only lets its client wait. PostgreSQL tells them.
	login.host, login.port = in.Host, b.pod.ServerPort
	var cause error
	if login.tls, cause = in.serverTLS(contract.LookupCertFile, contract.LookupKeyFile); cause == nil {
		cause = lookUp(ctx, login, in.LookupQuery)
	}
	if cause != nil {
		return fmt.Errorf("as %s on %s: %s", in.LookupUser, in.Host, describe(cause))
	}
	return fmt.Errorf("%s, although %s lets %s in; see the Pod's log, and the parameters for servers",
		describe(err), in.Host, in.LookupUser)
}

func lookUp(ctx context.Context, login target, query string) error {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	conn, err := login.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	reader := conn.ExecParams(ctx, query, [][]byte{[]byte("statehook's check")}, nil, nil, nil)
	columns := len(reader.FieldDescriptions())
	if _, err := reader.Close(); err != nil {
		return err
	}
	if columns != 2 {
		return errors.New("the query must return two columns, a name and a hash")
	}
	return nil
}

// describe leaves out the ports and the times, which differ with each try.
func describe(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Message
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return "no such host"
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "the server's certificate has expired"
	}
	if timeout, ok := errors.AsType[net.Error](err); pgconn.Timeout(err) || (ok && timeout.Timeout()) {
		return "no answer in time"
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err.Error()
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
