package sqladmin

import (
	"cmp"
	"context"
	"encoding/binary"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

// SQLSTATE codes.
const (
	pgProtocolViolation     = "08P01"
	pgNotAuthorized         = "28000"
	pgInvalidPassword       = "28P01"
	pgDependentObjects      = "2BP01"
	pgInsufficientPrivilege = "42501"
	pgLockNotAvailable      = "55P03"
	pgTooManyConnections    = "53300"
	pgObjectInUse           = "55006"
	pgWrongObjectState      = "55000"
	pgAdminShutdown         = "57P01"
	pgCannotConnectNow      = "57P03"
)

// postgresSession is the [session] for PostgreSQL. It keeps the mark in the role's comment, which the tenant cannot
// change. The database is ours exactly when that role owns it, or the role that the mark names in its place.
type postgresSession struct {
	Tenant
	steps stepRunner
	conn  *pgx.Conn
	// loggedInAt is when conn was made, which may have been for an earlier session.
	loggedInAt time.Time
	// isDirect is set if conn leads to the server itself, and not to a pooler.
	isDirect bool
	// lacksTLS is set if the server has TLS turned off, and conn has done without.
	lacksTLS bool
	// role carries the mark. It is the login, unless the database has an owner that is not ours.
	role string
	// owner is the role that is to own the database.
	owner string
	// roleIdent, ownerIdent and databaseIdent are quoted.
	roleIdent, ownerIdent, databaseIdent string
	// verifier returns the password as the server is to store it. The first call takes a millisecond or more.
	verifier func() string

	// facts are from inspect, and probe is from the last login.
	facts pgFacts
	probe pgProbe
}

func newPostgresSession(tenant Tenant, steps stepRunner) *postgresSession {
	role := tenant.Name
	if tenant.OwnerRole != "" && tenant.loginOf == "" {
		role = contract.MarkRole(tenant.Name)
	}
	owner := cmp.Or(tenant.OwnerRole, tenant.database())
	return &postgresSession{
		Tenant:        tenant,
		steps:         steps,
		role:          role,
		owner:         owner,
		roleIdent:     pgtext.Identifier(role),
		ownerIdent:    pgtext.Identifier(owner),
		databaseIdent: pgtext.Identifier(tenant.database()),
		verifier:      sync.OnceValue(func() string { return pgtext.SCRAMVerifier(tenant.Password) }),
	}
}

func (p *postgresSession) forLogin(login Tenant) session {
	shared := newPostgresSession(login, p.steps)
	shared.conn = p.conn
	shared.lacksTLS = p.lacksTLS
	return shared
}

func (p *postgresSession) connect(ctx context.Context, pool *connPool) error {
	return p.steps.run(ctx, stepConnect, func(ctx context.Context) (err error) {
		if pool != nil && p.resume(ctx, pool) {
			return nil
		}
		p.loggedInAt = time.Now()
		p.conn, err = connectPostgres(ctx, p.Server, p.Server.user, p.Server.password, p.Server.database)
		if err != nil {
			return err
		}
		return p.checkServer(ctx)
	})
}

func (p *postgresSession) close(ctx context.Context) {
	if p.conn != nil {
		_ = p.conn.Close(ctx)
	}
}

// exec runs statements as one step, in one transaction.
func (p *postgresSession) exec(ctx context.Context, name step, statements ...string) error {
	err := p.steps.run(ctx, name, func(ctx context.Context) error { return pgExec(ctx, p.conn, statements...) })
	return p.withMissingGrants(err)
}

// execBeforeMark is exec for a step that writeMark follows. Its commit does not wait for the disk or for a standby,
// because the mark's does, and so for all before it. A crash in between undoes the latest steps, which are repeated.
func (p *postgresSession) execBeforeMark(ctx context.Context, name step, statements ...string) error {
	return p.exec(ctx, name, append([]string{"SET LOCAL synchronous_commit = off"}, statements...)...)
}

// inDatabase runs a step on a second connection of the admin, to the tenant's database.
func (p *postgresSession) inDatabase(ctx context.Context, name step, do func(context.Context, *pgx.Conn) error) error {
	err := p.steps.run(ctx, name, func(ctx context.Context) error {
		conn, err := p.enter(ctx, p.Server.user, p.Server.password)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(ctx) }()
		// The tenant can give its database other defaults for both settings.
		if err := pgExec(ctx, conn, "SET ROLE NONE", "SET default_transaction_read_only = off"); err != nil {
			return err
		}
		// Behind a pooler, the tenant's search_path would be in force.
		if err := repeatSettings(ctx, conn); err != nil {
			return err
		}
		return do(ctx, conn)
	})
	return p.withMissingGrants(err)
}

// pgExec sends statements as one message, which makes them one transaction.
func pgExec(ctx context.Context, conn *pgx.Conn, statements ...string) error {
	return conn.PgConn().Exec(ctx, strings.Join(statements, "; ")).Close()
}

func (p *postgresSession) lock(ctx context.Context) error {
	key := lockKey(p.Name)
	return p.steps.run(ctx, stepLock, func(ctx context.Context) error {
		_, err := p.conn.Exec(ctx, "SELECT pg_advisory_lock($1::bigint)", int64(binary.BigEndian.Uint64(key[:])))
		return err
	})
}

func (p *postgresSession) markStatement(m mark) string {
	return "COMMENT ON ROLE " + p.roleIdent + " IS " + pgtext.Literal(m.encode())
}

// claimStatements mark the role, which they first create if it is missing. They also make the admin a member of the
// role, which it must be to create or drop the role's database.
func (p *postgresSession) claimStatements(roleExists bool) []string {
	var statements []string
	if !roleExists {
		statements = append(statements, "CREATE ROLE "+p.roleIdent)
	}
	return append(statements, p.markStatement(p.firstMark()), "GRANT "+p.roleIdent+" TO CURRENT_USER")
}

func (p *postgresSession) claim(ctx context.Context) error {
	return p.execBeforeMark(ctx, stepClaim, p.claimStatements(false)...)
}

// giveDatabaseStatements change the database's owner, and record that in the same transaction.
func (p *postgresSession) giveDatabaseStatements(provisioned bool) []string {
	given := p.mark()
	given.Provisioned = provisioned
	give := "ALTER DATABASE " + p.databaseIdent + " OWNER TO " + p.ownerIdent
	if p.facts.ownerIsPrivileged {
		give = p.setOwnerStatement(p.owner)
	}
	return []string{give, p.markStatement(given)}
}

func (p *postgresSession) adopt(ctx context.Context, found state) error {
	claim := p.claimStatements(found.hasLogin)
	if !p.facts.hasManager || p.facts.databaseOwner == p.owner || p.facts.ownerIsPrivileged {
		// This changes the owner of the database alone. REASSIGN OWNED would reach the old owner's other databases.
		return p.exec(ctx, stepAdopt, append(claim, p.giveDatabaseStatements(false)...)...)
	}
	// The mark is what makes the manager put its function into the database.
	if err := p.exec(ctx, stepAdopt, claim...); err != nil {
		return err
	}
	err := p.inDatabase(ctx, stepAdopt, p.handOver)
	if hasCode(err, pgInsufficientPrivilege) {
		// The manager also lets the admin into a database that is closed to it.
		return p.waitForManager()
	}
	if err != nil {
		return err
	}
	return p.exec(ctx, stepAdopt, p.giveDatabaseStatements(false)...)
}

func (p *postgresSession) writeMark(ctx context.Context, m mark) error {
	return p.exec(ctx, stepMark, p.markStatement(m))
}

func (p *postgresSession) setUp(ctx context.Context, found state) error {
	if !found.hasDatabase {
		// It is needed next, and can be worked out while the server copies the template.
		go p.verifier()
		if err := p.createDatabase(ctx); err != nil {
			return err
		}
	}

	access := "REVOKE ALL ON DATABASE " + p.databaseIdent + " FROM PUBLIC"
	if p.Options.PublicAccess && !p.HasGuests {
		access = "GRANT CONNECT, TEMPORARY ON DATABASE " + p.databaseIdent + " TO PUBLIC"
	}
	open := []string{access, "ALTER DATABASE " + p.databaseIdent + " ALLOW_CONNECTIONS true"}
	if p.OwnerRole != "" {
		give := p.giveDatabaseStatements(found.markedProvisioned())
		return p.exec(ctx, stepGrant, append(p.asOwner(open...), give...)...)
	}
	if err := p.execBeforeMark(ctx, stepGrant, open...); err != nil {
		return err
	}
	return p.enableLogin(ctx, found)
}
