package postgres

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
)

const (
	peerTimeout = 5 * time.Second
	// A segment is copied in pieces, so that it is never in the manager's memory as a whole.
	pieceBytes = 512 << 10
)

// ErrPrimaryUnreachable means that no session could be opened.
var ErrPrimaryUnreachable = errors.New("the primary cannot be reached")

// serverAuthorityFile is what another instance's certificate is checked against.
func (l Layout) serverAuthorityFile() string {
	own := l.InputFile(contract.ServerCAFile)
	if _, err := os.Stat(own); err != nil {
		return l.InputFile(contract.CAFile)
	}
	return own
}

// Primary is the Cluster's primary, as another instance reaches it.
type Primary struct {
	Layout   Layout
	Address  string
	Timeline uint64
}

// PrimarySession is one connection to a [Primary]. Each of its calls has a time limit.
type PrimarySession struct {
	conn     *pgconn.PgConn
	timeline uint64
}

// Connect logs in as the replication role.
func (p Primary) Connect(ctx context.Context) (*PrimarySession, error) {
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	config, err := pgconn.ParseConfig(p.Layout.PeerConnInfo(p.Address))
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["bytea_output"] = "hex"
	conn, err := ConnectPeer(ctx, config)
	if err != nil {
		// The cause has a port number that changes, and would change the report with it.
		return nil, ErrPrimaryUnreachable
	}
	return &PrimarySession{conn: conn, timeline: p.Timeline}, nil
}

// Close ends the session.
func (s *PrimarySession) Close() { _ = s.conn.Close(context.Background()) }

// Column returns the first column of a query's rows.
func (s *PrimarySession) Column(ctx context.Context, query string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	rows, err := Rows(ctx, s.conn, query)
	return firstColumn(rows), err
}

// Queue lists the files that wait for the archive on the primary.
func (s *PrimarySession) Queue(ctx context.Context) (wal.Listing, error) {
	// Here and below, these are the forms that the replication role of a CloudNativePG database may call too.
	statuses, err := s.Column(ctx, "SELECT pg_ls_dir('pg_wal/archive_status', false, false)")
	return wal.Queued(statuses), err
}

// History is that of the primary's timeline.
func (s *PrimarySession) History(ctx context.Context, size wal.SegmentSize) (wal.History, error) {
	if s.timeline == 1 {
		return wal.ParseHistory(s.timeline, nil, size)
	}
	content, err := s.read(ctx, wal.HistoryFile(s.timeline), 0, pieceBytes)
	if err != nil {
		return wal.History{}, err
	}
	return wal.ParseHistory(s.timeline, content, size)
}

// HasRemoved reports whether the primary has gone past a segment, and no longer has it.
func (s *PrimarySession) HasRemoved(ctx context.Context, history wal.History, number uint64) (bool, error) {
	const position = "CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END"
	current, err := s.Column(ctx, "SELECT "+position+" WHERE "+
		"(pg_stat_file("+pgtext.Literal("pg_wal/"+history.Segment(number))+", true)).size IS NULL")
	return len(current) > 0 && number < history.Number(wal.ParseLSN(current[0])), err
}

// Fetch copies the first bytes of one of the primary's segments into a directory. The rest of the copy is zeros.
func (s *PrimarySession) Fetch(ctx context.Context, name string, bytes uint64, into wal.Dir) error {
	draft := into.File("fetched" + disk.Partial)
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	defer file.Close()
	for offset := uint64(0); offset < bytes; offset += pieceBytes {
		piece, err := s.read(ctx, name, offset, min(pieceBytes, bytes-offset))
		if err != nil {
			return err
		}
		if _, err := file.Write(piece); err != nil {
			return err
		}
	}
	if err := errors.Join(file.Truncate(int64(into.SegmentSize)), file.Sync()); err != nil {
		return err
	}
	return disk.Rename(draft, into.File(name))
}

func (s *PrimarySession) read(ctx context.Context, name string, offset, length uint64) ([]byte, error) {
	path := pgtext.Literal("pg_wal/" + name)
	content, err := s.Column(ctx, fmt.Sprintf("SELECT pg_read_binary_file(%s, %d, %d, false)", path, offset, length))
	if err != nil {
		return nil, fmt.Errorf("reading %s from the primary: %w", name, err)
	}
	return hex.DecodeString(strings.TrimPrefix(content[0], `\x`))
}
