package replication

import (
	"bytes"
	"context"
	"io"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

// replying is a server that has sent these bytes and hung up.
func replying(t *testing.T, version int, replies []byte) *Server {
	t.Helper()
	config, err := pgconn.ParseConfig("host=127.0.0.1 sslmode=disable")
	require.NoError(t, err)
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }
	config.BuildFrontend = func(io.Reader, io.Writer) *pgproto3.Frontend {
		frontend := pgproto3.NewFrontend(bytes.NewReader(replies), io.Discard)
		// A made-up length would otherwise be allocated.
		frontend.SetMaxBodyLen(len(replies) + 1)
		return frontend
	}
	client, peer := net.Pipe()
	t.Cleanup(func() { _ = peer.Close() })
	conn, err := pgconn.Construct(&pgconn.HijackedConn{
		Conn: client, Config: config, ParameterStatuses: map[string]string{},
	})
	require.NoError(t, err)
	return &Server{Facts: Facts{Version: version}, conn: conn}
}

// receiveBackup returns the content of all files, one after the other.
func receiveBackup(ctx context.Context, server *Server) ([]byte, error) {
	backup, err := server.StartBackup(ctx, Options{Patience: time.Minute})
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	for range len(backup.Directories) + 1 {
		file, err := backup.Next(ctx)
		if err != nil {
			return nil, err
		}
		if _, err := content.ReadFrom(file); err != nil {
			return nil, err
		}
	}
	_, err = backup.End(ctx)
	return content.Bytes(), err
}

func encode(tb testing.TB, messages ...pgproto3.BackendMessage) (encoded []byte) {
	tb.Helper()
	for _, message := range messages {
		var err error
		encoded, err = message.Encode(encoded)
		require.NoError(tb, err)
	}
	return encoded
}

func FuzzOnlyAServersLastWordCompletesABackup(f *testing.F) {
	var (
		position  = &pgproto3.DataRow{Values: [][]byte{[]byte("0/2000028"), []byte("1")}}
		directory = &pgproto3.DataRow{Values: [][]byte{nil, nil, []byte("8")}}
		complete  = &pgproto3.CommandComplete{}
		begin     = &pgproto3.CopyOutResponse{}
		done      = &pgproto3.CopyDone{}
		ready     = &pgproto3.ReadyForQuery{TxStatus: 'I'}
	)
	data := func(text string) *pgproto3.CopyData { return &pgproto3.CopyData{Data: []byte(text)} }
	whole := map[int][]byte{
		130000: encode(f, position, complete, directory, complete,
			begin, data("tar"), done, begin, data("{}"), done, position, complete, ready),
		170000: encode(f, position, complete, directory, complete,
			begin, data("n"), data("dtar"), data("p"), data("m"), data("d{}"), done, position, complete, ready),
	}
	for version, replies := range whole {
		f.Add(version, replies)
	}
	f.Add(170000, encode(f, position, complete, position, complete))
	f.Fuzz(func(t *testing.T, version int, replies []byte) {
		content, err := receiveBackup(t.Context(), replying(t, version, replies))
		if len(replies) > 0 && bytes.Equal(replies, whole[version]) {
			require.NoError(t, err)
			require.Equal(t, "tar{}", string(content))
		}
		if err == nil {
			// This is the type and the length of ReadyForQuery.
			require.Contains(t, string(replies), "Z\x00\x00\x00\x05")
		}
	})
}
