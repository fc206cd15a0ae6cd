package backup

import (
	"context"
	"io"
	"net"
	"testing"
	"testing/synctest"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

// fallsSilent is a session whose server answers one query with a value, and then nothing.
func fallsSilent(t *testing.T, value string) *session {
	t.Helper()
	client, server := net.Pipe()
	t.Cleanup(func() { _ = server.Close() })
	go func() {
		backend := pgproto3.NewBackend(server, server)
		_, _ = backend.Receive()
		backend.Send(&pgproto3.RowDescription{Fields: make([]pgproto3.FieldDescription, 1)})
		backend.Send(&pgproto3.DataRow{Values: [][]byte{[]byte(value)}})
		backend.Send(&pgproto3.CommandComplete{})
		backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		_ = backend.Flush()
		_, _ = io.Copy(io.Discard, server)
	}()
	config, err := pgconn.ParseConfig("host=127.0.0.1 sslmode=disable")
	require.NoError(t, err)
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }
	conn, err := pgconn.Construct(&pgconn.HijackedConn{Conn: client, Config: config})
	require.NoError(t, err)
	return &session{PgConn: conn}
}

func TestAWaitForASilentServerEndsAndNamesItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		functions := backupFunctions{start: "pg_backup_start(%s, %t)"}
		err := Job{}.startBackup(t.Context(), fallsSilent(t, "300"), functions, false)
		require.EqualError(t, err, "the checkpoint has not ended within 20m0s")

		conn := fallsSilent(t, "2030-01-02 03:04:05")
		_, err = conn.now(t.Context())
		require.NoError(t, err)
		_, err = conn.now(t.Context())
		require.ErrorContains(t, err, "the server has not answered within 1m0s")
	})
}
