package replication

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const manifestPieceBytes = 64 << 10

// UploadManifest tells the server which backup the next, incremental one builds on.
func (s *Server) UploadManifest(ctx context.Context, manifest io.Reader) error {
	if err := s.send(&pgproto3.Query{String: "UPLOAD_MANIFEST"}); err != nil {
		return err
	}
	message, err := s.receive(ctx, answerTimeout)
	if err != nil {
		return err
	}
	if _, isCopy := message.(*pgproto3.CopyInResponse); !isCopy {
		return errUnexpected(message)
	}
	piece := make([]byte, manifestPieceBytes)
	for {
		count, readErr := manifest.Read(piece)
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return readErr
		}
		if err := s.send(&pgproto3.CopyData{Data: piece[:count]}); err != nil {
			return err
		}
		if readErr != nil {
			break
		}
	}
	if err := s.send(&pgproto3.CopyDone{}); err != nil {
		return err
	}
	return s.awaitReady(ctx, answerTimeout)
}

func (s *Server) send(message pgproto3.FrontendMessage) error {
	if err := s.conn.Conn().SetWriteDeadline(time.Now().Add(answerTimeout)); err != nil {
		return err
	}
	defer func() { _ = s.conn.Conn().SetWriteDeadline(time.Time{}) }()
	s.conn.Frontend().Send(message)
	return s.conn.Frontend().Flush()
}

// receive returns the next message that is part of an answer. The server's errors become errors.
func (s *Server) receive(ctx context.Context, patience time.Duration) (pgproto3.BackendMessage, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		message, err := s.conn.ReceiveMessage(limited)
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil && limited.Err() != nil:
			return nil, fmt.Errorf("the server has sent nothing for %s", patience)
		case err != nil:
			return nil, fmt.Errorf("the connection to the server broke: %w", err)
		}
		switch message := message.(type) {
		case *pgproto3.ErrorResponse:
			refusal := pgconn.ErrorResponseToPgError(message)
			if s.damage != "" {
				refusal.Message += " (" + s.damage + ")"
			}
			return nil, refusal
		case *pgproto3.NoticeResponse:
			if s.damage == "" && strings.Contains(message.Message, "checksum") {
				s.damage = message.Message
			}
		case *pgproto3.ParameterStatus:
		default:
			return message, nil
		}
	}
}

// awaitReady returns once the command has succeeded.
func (s *Server) awaitReady(ctx context.Context, patience time.Duration) error {
	for {
		message, err := s.receive(ctx, patience)
		if err != nil {
			return err
		}
		if _, isReady := message.(*pgproto3.ReadyForQuery); isReady {
			return nil
		}
	}
}
