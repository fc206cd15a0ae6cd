// Package replication asks a PostgreSQL server for a base backup, over the replication protocol of the versions 13
// and later. It talks to that server, and touches nothing else.
package replication

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/common/wal"
)

// answerTimeout bounds what a server answers at once, if it answers at all.
const answerTimeout = time.Minute

// Server is a session with a WAL sender, which also runs SQL.
type Server struct {
	Facts
	conn *pgconn.PgConn
	// damage is the first warning about a page whose checksum is wrong.
	damage string
}

// Facts describe a server at the moment of the login.
type Facts struct {
	// Name is its cluster_name, and System its database system identifier.
	Name, System string
	// Version is its server_version_num, such as 170004.
	Version           int
	Timeline          uint64
	SegmentSize       wal.SegmentSize
	DataDir           string
	SummarizesWAL     bool
	CheckpointTimeout time.Duration
}

// Connect logs in.
func Connect(ctx context.Context, connInfo string) (*Server, error) {
	config, err := pgconn.ParseConfig(connInfo)
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["replication"] = "database"
	config.RuntimeParams["statement_timeout"] = "0"
	config.RuntimeParams["search_path"] = "pg_catalog"
	config.RuntimeParams["client_encoding"] = "UTF8"
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Server{conn: conn}
	if err := s.readFacts(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the session, and with it a backup that has not ended.
func (s *Server) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.conn.Close(ctx)
}

const settingsQuery = `SELECT current_setting('cluster_name'), current_setting('server_version_num'),
  pg_size_bytes(current_setting('wal_segment_size')), current_setting('data_directory'),
  current_setting('summarize_wal', true), (SELECT setting FROM pg_settings WHERE name = 'checkpoint_timeout')`

func (s *Server) readFacts(ctx context.Context) error {
	identity, err := s.Row(ctx, "IDENTIFY_SYSTEM")
	if err != nil {
		return err
	}
	settings, err := s.Row(ctx, settingsQuery)
	if err != nil {
		return err
	}
	s.Facts = Facts{
		System:            identity[0],
		Timeline:          parseNumber(identity[1]),
		Name:              settings[0],
		Version:           int(parseNumber(settings[1])),
		SegmentSize:       wal.SegmentSize(parseNumber(settings[2])),
		DataDir:           settings[3],
		SummarizesWAL:     settings[4] == "on",
		CheckpointTimeout: time.Duration(parseNumber(settings[5])) * time.Second,
	}
	return nil
}

// Rows runs one statement, which has a time limit. NULL is "".
func (s *Server) Rows(ctx context.Context, statement string) ([][]string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	results, err := s.conn.Exec(ctx, statement).ReadAll()
	if err != nil {
		return nil, err
	}
	var rows [][]string
	for _, values := range results[0].Rows {
		rows = append(rows, asText(values))
	}
	return rows, nil
}

// Row is [Server.Rows] for a statement that has one row.
func (s *Server) Row(ctx context.Context, statement string) ([]string, error) {
	rows, err := s.Rows(ctx, statement)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("the server has answered with %d rows in place of one", len(rows))
	}
	return rows[0], nil
}

// AsRefusal returns the server's own words, if it has refused a command and is still there.
func AsRefusal(err error) (message string, isRefusal bool) {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || refusal.SeverityUnlocalized != "ERROR" {
		return "", false
	}
	return refusal.Message, true
}

func asText(values [][]byte) []string {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = string(value)
	}
	return row
}

// parseNumber is 0 for NULL.
func parseNumber(text string) uint64 {
	number, _ := strconv.ParseUint(text, 10, 64)
	return number
}
