package sqladmin

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/sqltest"
)

var awkwardTexts = []string{"orders", "a`b'c\\", "a_b%", "/?host=other#@:", "%41 größe+", "'; SELECT 1 -- ", ".."}

func FuzzSQLReadsBackOnMariaDB(f *testing.F) {
	conn := mysqlConn{Conn: sqltest.Session(f, sqltest.StartMariaDB(f).AdminURL)}
	_, err := conn.configure(f.Context())
	require.NoError(f, err)
	for _, seed := range awkwardTexts {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		// The server strips control characters from the start of a column's name, but not of a database's.
		name = "n" + name
		if !utf8.ValidString(name) || !utf8.ValidString(text) || (Server{Engine: MySQL}).CheckName(name) != nil {
			t.Skip()
		}
		rows, err := conn.QueryContext(t.Context(), "SELECT "+myLiteral(text)+" AS "+myIdent(name))
		require.NoError(t, err)
		defer rows.Close()
		columns, err := rows.Columns()
		require.NoError(t, err)
		require.Equal(t, []string{name}, columns)
		var read string
		require.True(t, rows.Next())
		require.NoError(t, rows.Scan(&read))
		require.NoError(t, rows.Err())
		require.Equal(t, text, read)
	})
}

func FuzzURIReadsBackInPgx(f *testing.F) {
	server, err := ParseServer("postgres://admin:secret@db.invalid:5433/postgres?sslmode=disable")
	require.NoError(f, err)
	for _, seed := range awkwardTexts {
		f.Add(seed, strings.ReplaceAll(seed, "größe", ""))
	}
	f.Fuzz(func(t *testing.T, name, password string) {
		if server.CheckName(name) != nil || CheckPassword(password) != nil {
			t.Skip()
		}
		config, err := pgconn.ParseConfig(server.URI(name, password))
		require.NoError(t, err)
		require.Equal(t, []any{"db.invalid", uint16(5433), name, password, name},
			[]any{config.Host, config.Port, config.User, config.Password, config.Database})
	})
}
