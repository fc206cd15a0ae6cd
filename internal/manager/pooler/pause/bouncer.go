package pause

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/statehook/statehook/internal/manager/flow"
)

const (
	consoleTimeout = 5 * time.Second
	// consoleInterval is between two looks at PgBouncer's servers.
	consoleInterval = 5 * time.Millisecond
	// pauseReplyTimeout is how long PAUSE is listened to. It takes effect at once, but answers only when all
	// transactions have ended.
	pauseReplyTimeout = 50 * time.Millisecond
	// loginLimit is how long a command is put off for servers that are logging in.
	loginLimit = time.Second
)

// holder is who wants a pause. PgBouncer is paused while any does.
type holder int

const (
	byUser holder = iota
	byFollower
	byReload

	holders
)

// bouncer gives PgBouncer its commands. It is for any goroutine.
type bouncer struct {
	connect func(context.Context) (*pgconn.PgConn, error)

	mutex sync.Mutex
	wants [holders]bool
	// isConfirmed is set while PgBouncer is known to do what is wanted. It logs a needless command as an error.
	isConfirmed bool
}

// setPaused is safe to repeat.
func (b *bouncer) setPaused(ctx context.Context, who holder, wanted bool) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	wasPaused := slices.Contains(b.wants[:], true)
	b.wants[who] = wanted
	isPaused := slices.Contains(b.wants[:], true)
	if b.isConfirmed && isPaused == wasPaused {
		return nil
	}
	err := b.pauseOrResume(ctx, isPaused)
	b.isConfirmed = err == nil
	return err
}

func (b *bouncer) pauseOrResume(ctx context.Context, isPaused bool) error {
	ctx, cancel := context.WithTimeout(ctx, consoleTimeout)
	defer cancel()
	console, err := b.open(ctx)
	if err != nil {
		return err
	}
	defer console.close()
	if isPaused {
		return console.pause(ctx)
	}
	return console.resume()
}

func (b *bouncer) isPaused() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Contains(b.wants[:], true)
}

// release ends one holder's pause. It tries until that works, and once more if ctx has ended.
func (b *bouncer) release(ctx context.Context, who holder) {
	for {
		err := b.setPaused(context.WithoutCancel(ctx), who, false)
		if err == nil {
			return
		}
		slog.Warn("PgBouncer cannot be resumed", "error", err)
		if flow.Pause(ctx, time.Second) != nil {
			return
		}
	}
}

// awaitAllServers waits until a paused PgBouncer has closed its last connection to PostgreSQL.
func (b *bouncer) awaitAllServers(ctx context.Context) error {
	return b.awaitServers(ctx, func(server) bool { return true })
}

// awaitObsoleteServers waits until PgBouncer has closed the connections from before a redirection.
func (b *bouncer) awaitObsoleteServers(ctx context.Context) error {
	return b.awaitServers(ctx, func(s server) bool { return s.isObsolete })
}

func (b *bouncer) awaitServers(ctx context.Context, isAwaited func(server) bool) error {
	console, err := b.open(ctx)
	if err != nil {
		return err
	}
	defer console.close()
	return console.awaitServers(ctx, isAwaited)
}

// console is a session with PgBouncer. It does without pgconn's queries, which send a cancel request when their time
// is up. PgBouncer would take that for RESUME.
type console struct{ *pgconn.HijackedConn }

func (b *bouncer) open(ctx context.Context) (console, error) {
	conn, err := b.connect(ctx)
	if err != nil {
		return console{}, fmt.Errorf("logging in to PgBouncer: %w", err)
	}
	hijacked, err := conn.Hijack()
	return console{hijacked}, err
}

// Command runs one command in a session on the console, and ends the session. It returns the rows, each by the names
// of its columns. Unlike pgconn's own queries, it ends no pause when its time is up.
func Command(conn *pgconn.PgConn, text string, timeout time.Duration) ([]map[string]string, error) {
	hijacked, err := conn.Hijack()
	if err != nil {
		return nil, err
	}
	session := console{hijacked}
	defer session.close()
	return session.command(text, timeout)
}

func (c console) close() {
	c.Frontend.Send(&pgproto3.Terminate{})
	_ = c.Frontend.Flush()
	_ = c.Conn.Close()
}

// command returns the rows, each by the names of its columns.
func (c console) command(text string, timeout time.Duration) (rows []map[string]string, err error) {
	c.Frontend.Send(&pgproto3.Query{String: text})
	if err := errors.Join(c.Conn.SetReadDeadline(time.Now().Add(timeout)), c.Frontend.Flush()); err != nil {
		return nil, err
	}
	var columns []string
	for {
		message, err := c.Frontend.Receive()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", text, err)
		}
		switch message := message.(type) {
		case *pgproto3.RowDescription:
			for _, field := range message.Fields {
				columns = append(columns, string(field.Name))
			}
		case *pgproto3.DataRow:
			row := map[string]string{}
			for i, value := range message.Values {
				row[columns[i]] = string(value)
			}
			rows = append(rows, row)
		case *pgproto3.ErrorResponse:
			return nil, fmt.Errorf("%s: %s", text, message.Message)
		case *pgproto3.ReadyForQuery:
			return rows, nil
		}
	}
}

func (c console) pause(ctx context.Context) error {
	c.awaitLogins(ctx)
	_, err := c.command("PAUSE", pauseReplyTimeout)
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) || strings.Contains(err.Error(), "already suspended") {
		return nil
	}
	return err
}

func (c console) resume() error {
	_, err := c.command("RESUME", consoleTimeout)
	if err == nil || strings.Contains(err.Error(), "not paused") {
		return nil
	}
	return err
}

// awaitLogins comes before a pause. That would cut a server's login short, which PgBouncer counts as a failure.
// It would then turn queries away until server_login_retry has passed.
func (c console) awaitLogins(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, loginLimit)
	defer cancel()
	_ = c.awaitServers(ctx, func(s server) bool { return s.isLoggingIn })
}

// server is one of PgBouncer's connections to PostgreSQL.
type server struct{ isLoggingIn, isObsolete bool }

// awaitServers waits until there is no such server.
func (c console) awaitServers(ctx context.Context, isAwaited func(server) bool) error {
	for {
		rows, err := c.command("SHOW SERVERS", consoleTimeout)
		if err != nil {
			return err
		}
		rows = slices.DeleteFunc(rows, func(row map[string]string) bool {
			return !isAwaited(server{isLoggingIn: row["state"] == "new", isObsolete: row["close_needed"] == "1"})
		})
		if len(rows) == 0 {
			return nil
		}
		if flow.Pause(ctx, consoleInterval) != nil {
			return fmt.Errorf("%d connections to PostgreSQL are still in a transaction or a session", len(rows))
		}
	}
}
