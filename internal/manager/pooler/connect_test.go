package pooler

import (
	"io"
	"net"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/pgtest"
)

// PgBouncer takes a cancel request for its console as RESUME.
func TestFullACommandThatGetsNoAnswerIsNotCancelled(t *testing.T) {
	t.Parallel()
	b := &bouncer{pod: Pod{RunDir: pgtest.TempDir(t), Port: 5432}}
	listener, err := net.Listen("unix", filepath.Join(b.pod.RunDir, ".s.PGSQL.5432"))
	require.NoError(t, err)
	defer listener.Close()
	endings := make(chan string, 2)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serveSilentConsole(conn, endings)
		}
	}()

	_, err = b.command(t.Context(), "SHOW VERSION")
	require.Error(t, err)
	require.Equal(t, "closed", <-endings)
}

func serveSilentConsole(conn net.Conn, endings chan<- string) {
	defer conn.Close()
	backend := pgproto3.NewBackend(conn, conn)
	first, _ := backend.ReceiveStartupMessage()
	if _, isCancel := first.(*pgproto3.CancelRequest); isCancel {
		endings <- "cancelled"
		return
	}
	backend.Send(&pgproto3.AuthenticationOk{})
	backend.Send(&pgproto3.BackendKeyData{ProcessID: 1, SecretKey: []byte("four")})
	backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
	_ = backend.Flush()
	_, _ = io.Copy(io.Discard, conn)
	endings <- "closed"
}
