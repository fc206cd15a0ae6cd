package sqladmin

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/common/pgtext"
)

func (p *postgresSession) passwordStatement() string {
	return "ALTER ROLE " + p.roleIdent + " PASSWORD " + pgtext.Literal(p.verifier())
}

func (p *postgresSession) enableLogin(ctx context.Context, found state) error {
	if found.markedProvisioned() {
		// A login that was in use gets its password from ensurePassword, which also ends the old one's sessions.
		return p.exec(ctx, stepEnableLogin, "ALTER ROLE "+p.roleIdent+" LOGIN")
	}
	return p.execBeforeMark(ctx, stepEnableLogin, p.passwordStatement()+" LOGIN")
}

func (p *postgresSession) setPassword(ctx context.Context) error {
	statement := p.passwordStatement()
	err := p.exec(ctx, stepSetPassword, statement)
	if !hasCode(err, pgLockNotAvailable) {
		return err
	}
	// The tenant has changed its own role in a transaction that is still open, and so holds a lock on the role.
	if err := p.endSessions(ctx); err != nil {
		return err
	}
	return p.exec(ctx, stepSetPassword, statement)
}

func (p *postgresSession) login(ctx context.Context) (wrongPassword bool, err error) {
	err = p.steps.run(ctx, stepLogin, func(ctx context.Context) error {
		conn, err := p.enter(ctx, p.Name, p.Password)
		switch {
		case err == nil:
			defer func() { _ = conn.Close(ctx) }()
			return p.runProbe(ctx, conn, pgLoginProbe)
		case isRoleConnectionLimit(err):
			return nil
		case isAnswer(err, pgInvalidPassword):
			if err := p.checkExpiry(ctx); err != nil {
				return err
			}
		}
		return err
	})
	return hasCode(err, pgInvalidPassword), err
}

// isRoleConnectionLimit reports whether a role was refused for its own connection limit. The server's other limits
// have the same code, but are checked in other routines.
func isRoleConnectionLimit(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == pgTooManyConnections && refusal.Routine == "InitializeSessionUserId"
}

// checkExpiry fails if the role has expired. That looks like a wrong password, but a new password would not help.
func (p *postgresSession) checkExpiry(ctx context.Context) error {
	query := "SELECT coalesce(rolvaliduntil < now(), false) FROM pg_roles WHERE rolname = " + pgtext.Literal(p.Name)
	var expired bool
	if err := p.conn.QueryRow(ctx, query).Scan(&expired); err != nil {
		return err
	}
	if expired {
		return fail(LoginRefused, "The VALID UNTIL of the role %q has passed.", p.Name)
	}
	return nil
}

func (p *postgresSession) endSessions(ctx context.Context) error {
	return p.exec(ctx, stepEndSessions,
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = "+pgtext.Literal(p.role))
}
