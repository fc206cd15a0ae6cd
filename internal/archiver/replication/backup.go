package replication

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/statehook/statehook/internal/common/wal"
)

// Since this version, BASE_BACKUP has its options in parentheses, and sends all its files in one COPY.
const newProtocolVersion = 150000

// Options say how a backup is taken.
type Options struct {
	Label               string
	ImmediateCheckpoint bool
	// Incremental needs [Server.UploadManifest] first.
	Incremental bool
	// Patience is how long the server may stay silent, once its checkpoint is done.
	Patience time.Duration
}

// Position is a place in the WAL.
type Position struct{ Timeline, LSN uint64 }

// Directory is the data directory, which has no OID, or a tablespace.
type Directory struct {
	OID      uint32
	Location string
	// Size is the server's estimate, in bytes. It is that of all files, also in an incremental backup.
	Size int64
}

// Backup is one that the server is sending. That is a tar file for each of the Directories, in their order, and then
// the manifest. Call [Backup.Next] for each of those, and then [Backup.End].
type Backup struct {
	Start       Position
	Directories []Directory

	server   *Server
	patience time.Duration
	// atNextFile is set if the message that begins the next file has been received.
	atNextFile bool
}

// StartBackup returns once the server has made its checkpoint.
func (s *Server) StartBackup(ctx context.Context, options Options) (*Backup, error) {
	if err := s.send(&pgproto3.Query{String: s.backupCommand(options)}); err != nil {
		return nil, err
	}
	// A checkpoint that is under way has to end before the backup's own begins.
	b := &Backup{server: s, patience: options.Patience + 2*s.CheckpointTimeout}
	start, err := b.receivePosition(ctx)
	if err != nil {
		return nil, err
	}
	b.Start = start
	b.patience = options.Patience
	rows, err := b.receiveRows(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if len(row) < 3 {
			return nil, errors.New("the server has not sent a list of directories")
		}
		kilobytes := int64(parseNumber(row[2]))
		directory := Directory{OID: uint32(parseNumber(row[0])), Location: row[1], Size: kilobytes << 10}
		b.Directories = append(b.Directories, directory)
	}
	return b, nil
}

// backupCommand does not have the server wait for its archive, which it would do for ever.
func (s *Server) backupCommand(options Options) string {
	label := quoteForWALSender(options.Label)
	if s.Version < newProtocolVersion {
		command := "BASE_BACKUP LABEL " + label + " PROGRESS NOWAIT MANIFEST 'yes' MANIFEST_CHECKSUMS 'CRC32C'"
		if options.ImmediateCheckpoint {
			command += " FAST"
		}
		return command
	}
	list := "LABEL " + label + ", PROGRESS, WAIT false, MANIFEST 'yes', MANIFEST_CHECKSUMS 'CRC32C'"
	if options.ImmediateCheckpoint {
		list += ", CHECKPOINT 'fast'"
	}
	if options.Incremental {
		list += ", INCREMENTAL"
	}
	return "BASE_BACKUP (" + list + ")"
}

// quoteForWALSender differs from SQL's quoting: replication commands know no backslash escapes.
func quoteForWALSender(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Next returns the next file. The previous one must have been read to its end.
func (b *Backup) Next(ctx context.Context) (io.Reader, error) {
	for !b.atNextFile {
		message, err := b.server.receive(ctx, b.patience)
		if err != nil {
			return nil, err
		}
		switch message := message.(type) {
		case *pgproto3.CopyOutResponse:
			b.atNextFile = b.server.Version < newProtocolVersion
		case *pgproto3.CopyData:
			b.atNextFile = beginsFile(message.Data)
		default:
			return nil, errUnexpected(message)
		}
	}
	b.atNextFile = false
	return &file{ctx: ctx, backup: b}, nil
}

// In the new protocol, the first byte of each piece of the COPY says what it is.
const (
	pieceNewArchive = 'n'
	pieceManifest   = 'm'
	pieceData       = 'd'
)

func beginsFile(piece []byte) bool {
	return len(piece) > 0 && (piece[0] == pieceNewArchive || piece[0] == pieceManifest)
}

// End returns the position up to which the backup needs WAL. It fails if the server has found a damaged page.
func (b *Backup) End(ctx context.Context) (Position, error) {
	end, err := b.receivePosition(ctx)
	if err != nil {
		return Position{}, err
	}
	return end, b.server.awaitReady(ctx, b.patience)
}

func (b *Backup) receivePosition(ctx context.Context) (Position, error) {
	rows, err := b.receiveRows(ctx)
	if err != nil {
		return Position{}, err
	}
	if len(rows) != 1 || len(rows[0]) != 2 {
		return Position{}, errors.New("the server has not sent a position in the WAL")
	}
	return Position{LSN: wal.ParseLSN(rows[0][0]), Timeline: parseNumber(rows[0][1])}, nil
}

func (b *Backup) receiveRows(ctx context.Context) ([][]string, error) {
	var rows [][]string
	for {
		message, err := b.server.receive(ctx, b.patience)
		if err != nil {
			return nil, err
		}
		switch message := message.(type) {
		case *pgproto3.RowDescription:
		case *pgproto3.DataRow:
			rows = append(rows, asText(message.Values))
		case *pgproto3.CommandComplete:
			return rows, nil
		default:
			return nil, errUnexpected(message)
		}
	}
}

// file reads one of a backup's files.
type file struct {
	ctx    context.Context
	backup *Backup
	// unread is the rest of the last message. It is valid until the next one is received.
	unread  []byte
	isAtEnd bool
}

// Read implements [io.Reader].
func (f *file) Read(buffer []byte) (int, error) {
	for len(f.unread) == 0 {
		if f.isAtEnd {
			return 0, io.EOF
		}
		if err := f.receive(); err != nil {
			return 0, err
		}
	}
	count := copy(buffer, f.unread)
	f.unread = f.unread[count:]
	return count, nil
}

func (f *file) receive() error {
	message, err := f.backup.server.receive(f.ctx, f.backup.patience)
	if err != nil {
		return err
	}
	switch message := message.(type) {
	case *pgproto3.CopyDone:
		f.isAtEnd = true
	case *pgproto3.CopyData:
		f.take(message.Data)
	default:
		return errUnexpected(message)
	}
	return nil
}

// take ignores the server's own reports of progress.
func (f *file) take(piece []byte) {
	switch {
	case f.backup.server.Version < newProtocolVersion:
		f.unread = piece
	case beginsFile(piece):
		f.isAtEnd = true
		f.backup.atNextFile = true
	case len(piece) > 0 && piece[0] == pieceData:
		f.unread = piece[1:]
	}
}

func errUnexpected(message pgproto3.BackendMessage) error {
	return fmt.Errorf("the server has sent an unexpected %T", message)
}
