package sqladmin

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// This file keeps the admin's connections to PostgreSQL from one operation to the next. A new process of the server
// has to fill its caches, which costs more than all of a check's statements. pgxpool does not fit: it has a pool and a
// goroutine for each server, and users can name any number of those.

const (
	// connLifetime is how long after its login a connection can begin an operation. For that long, it may outlive the
	// admin's password, or lead to a server that has lost its address. It is less than the 5 seconds for which
	// PostgreSQL waits for a session to leave a database that is to be copied or dropped.
	connLifetime = 3 * time.Second
	// maxIdleConns is for all servers together.
	maxIdleConns = 2 * slotsPerServer
	// idleConnPatience limits the exchanges with which a connection enters and leaves the pool.
	idleConnPatience = time.Second
)

// idleConn is a connection of a server's admin that holds no lock.
type idleConn struct {
	server Server
	conn   *pgx.Conn
	// loggedInAt starts the connection's lifetime, at whose end the timer closes it.
	loggedInAt time.Time
	timer      *time.Timer
}

func (c *idleConn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), idleConnPatience)
	defer cancel()
	_ = c.conn.Close(ctx)
}

// connPool holds idle connections. Only a [Server] that is the same in all, such as its password and its CA, gets one
// back.
type connPool struct {
	// lifetime is [connLifetime], except in tests.
	lifetime time.Duration

	mutex sync.Mutex
	idle  []*idleConn
}

// put takes the connection over, unless the pool is full.
func (p *connPool) put(server Server, conn *pgx.Conn, loggedInAt time.Time) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) >= maxIdleConns {
		return false
	}
	added := &idleConn{server: server, conn: conn, loggedInAt: loggedInAt}
	added.timer = time.AfterFunc(p.lifetime-time.Since(loggedInAt), func() {
		p.closeWhere(func(c *idleConn) bool { return c == added })
	})
	p.idle = append(p.idle, added)
	return true
}

// take returns nil if the pool has no connection for the server.
func (p *connPool) take(server Server) *idleConn {
	return p.remove(func(c *idleConn) bool { return c.server == server && time.Since(c.loggedInAt) < p.lifetime })
}

// remove takes out the first connection that matches, or returns nil.
func (p *connPool) remove(matches func(*idleConn) bool) *idleConn {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	i := slices.IndexFunc(p.idle, matches)
	if i < 0 {
		return nil
	}
	removed := p.idle[i]
	removed.timer.Stop()
	p.idle = slices.Delete(p.idle, i, i+1)
	return removed
}

func (p *connPool) closeWhere(matches func(*idleConn) bool) {
	for removed := p.remove(matches); removed != nil; removed = p.remove(matches) {
		removed.close()
	}
}

func (p *connPool) closeFor(server Server) {
	p.closeWhere(func(c *idleConn) bool { return c.server == server })
}

func (p *connPool) closeAll() {
	p.closeWhere(func(*idleConn) bool { return true })
}

// resume goes on with a connection from the pool, if that passes the same check as a new one. Why it does not is of no
// interest, because the address may lead to another server by now.
func (p *postgresSession) resume(ctx context.Context, pool *connPool) bool {
	idle := pool.take(p.Server)
	if idle == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, idleConnPatience)
	defer cancel()
	p.conn, p.loggedInAt = idle.conn, idle.loggedInAt
	if p.checkServer(ctx) != nil {
		idle.close()
		p.conn = nil
		pool.closeFor(p.Server)
		return false
	}
	return true
}

func (p *postgresSession) keep(ctx context.Context, pool *connPool) {
	// An idle client would take up one of a pooler's sessions.
	if !p.isDirect {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, idleConnPatience)
	defer cancel()
	err := pgExec(ctx, p.conn, "SELECT pg_advisory_unlock_all()", "SET plan_cache_mode = force_generic_plan")
	if err != nil {
		return
	}
	// This query takes longer to plan than to run. pgx prepares it only once, and then finds it by its text.
	if _, err := p.conn.Prepare(ctx, pgInspect, pgInspect); err != nil {
		return
	}
	if pool.put(p.Server, p.conn, p.loggedInAt) {
		p.conn = nil
	}
}
