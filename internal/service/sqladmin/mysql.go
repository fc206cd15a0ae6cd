package sqladmin

import (
	"context"
)

// Error numbers of MariaDB and MySQL.
const (
	myDatabaseDenied   = "1044"
	myAccessDenied     = "1045"
	myNodeNotReady     = "1047"
	myUnknownDatabase  = "1049"
	myServerShutdown   = "1053"
	mySyntaxError      = "1064"
	myUnknownThread    = "1094"
	myKillDenied       = "1095"
	myUnknownError     = "1105"
	myUnknownView      = "1109"
	myNoSuchGrant      = "1141"
	myCommandDenied    = "1142"
	myUnknownTable     = "1146"
	myServerUserLimit  = "1203"
	myLockWaitTimeout  = "1205"
	myUserLimitReached = "1226"
	myNotSupported     = "1235"
	myOptionPrevents   = "1290"
	myUnknownProcedure = "1305"
	myProcedureDenied  = "1370"
	myAccountFailed    = "1396"
	myWeakPassword     = "1819"
	myPasswordExpired  = "1820"
	myPasswordReused   = "3638"
)

// The marks are in a table of their own, because neither server has a comment that the tenant cannot change. A row
// of that table is a claim.
const (
	claimsSchema = "statehook"
	claimsTable  = claimsSchema + ".claims"

	createClaimsSchema = "CREATE DATABASE IF NOT EXISTS " + claimsSchema
	createClaimsTable  = "CREATE TABLE IF NOT EXISTS " + claimsTable +
		" (name VARBINARY(255) PRIMARY KEY, mark TEXT CHARACTER SET utf8mb4 NOT NULL) ENGINE = InnoDB"
)

// tenantPrivileges are listed one by one, because GRANT ALL fails for an admin that lacks a single privilege.
const tenantPrivileges = "SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, REFERENCES, INDEX, ALTER, " +
	"CREATE TEMPORARY TABLES, LOCK TABLES, EXECUTE, CREATE VIEW, SHOW VIEW, CREATE ROUTINE, ALTER ROUTINE, " +
	"EVENT, TRIGGER"

// mysqlSession is the [session] for MariaDB and MySQL. These cannot create a database or a user in a transaction. So
// it claims a name before it creates anything, and gives the claim up last.
type mysqlSession struct {
	Tenant
	steps   stepRunner
	conn    mysqlConn
	mariaDB bool
	// lockConn holds the lock on a server that has no GET_LOCK.
	lockConn mysqlConn
	// obstacle is what the last login has found to keep it from writing, or "".
	obstacle string
	// ident is the quoted name of the database.
	ident string
	// account is the quoted user, who may connect from any host.
	account string
}

func newMySQLSession(tenant Tenant, steps stepRunner) *mysqlSession {
	return &mysqlSession{
		Tenant:  tenant,
		steps:   steps,
		ident:   myIdent(tenant.database()),
		account: myIdent(tenant.Name) + "@`%`",
	}
}

func (m *mysqlSession) forLogin(login Tenant) session {
	shared := newMySQLSession(login, m.steps)
	shared.conn = m.conn
	shared.mariaDB = m.mariaDB
	return shared
}

func (m *mysqlSession) connect(ctx context.Context, _ *connPool) error {
	return m.steps.run(ctx, stepConnect, func(ctx context.Context) (err error) {
		m.conn, err = connectMySQL(ctx, m.Server, m.Server.user, m.Server.password, "")
		if err != nil {
			return err
		}
		m.mariaDB, err = m.conn.configure(ctx)
		if err != nil {
			return err
		}
		return m.checkServer(ctx)
	})
}

// keep leaves nothing to the pool. These servers start no process for a connection, so a new one costs little.
func (*mysqlSession) keep(context.Context, *connPool) {}

func (m *mysqlSession) close(context.Context) {
	m.lockConn.close()
	m.conn.close()
}

// checkPreconditions refuses a new name that every user has a grant on.
func (m *mysqlSession) checkPreconditions(_ context.Context, found state) error {
	if found.openToAll && found.mark == nil {
		return fail(OpenToAll, "A grant in mysql.db, to PUBLIC or to the anonymous user, "+
			"lets every tenant into a database called %q.", m.Name)
	}
	return nil
}

// prepare has nothing to do, because the admin's rights cover every user.
func (*mysqlSession) prepare(context.Context) error { return nil }

// exec runs statements as one step. Each is committed by itself.
func (m *mysqlSession) exec(ctx context.Context, name step, statements ...string) error {
	return m.steps.run(ctx, name, func(ctx context.Context) error { return m.conn.exec(ctx, statements...) })
}

func (m *mysqlSession) claim(ctx context.Context) error {
	return m.putClaim(ctx, stepClaim, "INSERT", m.firstMark())
}

func (m *mysqlSession) adopt(ctx context.Context, _ state) error {
	return m.putClaim(ctx, stepAdopt, "REPLACE", mark{Owner: m.Owner, Made: true})
}

// putClaim adds the name's row with INSERT or REPLACE. It makes the table only if that is missing, because on Galera
// even a CREATE without effect aborts other sessions' transactions.
func (m *mysqlSession) putClaim(ctx context.Context, name step, verb string, claim mark) error {
	put := verb + " INTO " + claimsTable + " (name, mark) VALUES (" +
		myLiteral(m.Name) + ", " + myLiteral(claim.encode()) + ")"
	return m.steps.run(ctx, name, func(ctx context.Context) error {
		err := m.conn.exec(ctx, put)
		if isAnswer(err, myUnknownDatabase, myUnknownTable) {
			return m.conn.exec(ctx, createClaimsSchema, createClaimsTable, put)
		}
		return err
	})
}

func (m *mysqlSession) markStatement(claim mark) string {
	return "UPDATE " + claimsTable + " SET mark = " + myLiteral(claim.encode()) + " WHERE name = " + myLiteral(m.Name)
}

func (m *mysqlSession) writeMark(ctx context.Context, claim mark) error {
	return m.exec(ctx, stepMark, m.markStatement(claim))
}

func (m *mysqlSession) setUp(ctx context.Context, found state) error {
	create := []string{"CREATE DATABASE IF NOT EXISTS " + m.ident + myCharacterClauses(m.Options)}
	if !found.markedProvisioned() {
		create = append(create, m.markStatement(mark{Owner: m.Owner, Made: true}))
	}
	if err := m.exec(ctx, stepCreateDatabase, create...); err != nil {
		return err
	}

	if err := m.enableLogin(ctx, found); err != nil {
		return err
	}
	return m.steps.run(ctx, stepGrant, func(ctx context.Context) error {
		target, err := m.grantTarget(ctx)
		if err != nil {
			return err
		}
		return m.conn.exec(ctx, "GRANT "+tenantPrivileges+" ON "+target+" TO "+m.account)
	})
}

// grantTarget spells the database as GRANT and REVOKE need it on this server.
func (m *mysqlSession) grantTarget(ctx context.Context) (string, error) {
	var partialRevokes bool
	if !m.mariaDB {
		if err := m.conn.QueryRowContext(ctx, "SELECT @@partial_revokes").Scan(&partialRevokes); err != nil {
			return "", err
		}
	}
	return myGrantTarget(m.database(), partialRevokes), nil
}

func (m *mysqlSession) shutOut(ctx context.Context) error {
	if err := m.exec(ctx, stepDisableLogin, "ALTER USER IF EXISTS "+m.account+" ACCOUNT LOCK"); err != nil {
		return err
	}
	return m.steps.run(ctx, stepEndSessions, func(ctx context.Context) error {
		return m.killSessions(ctx, m.enterLockedAccount)
	})
}

func (m *mysqlSession) dropDatabase(ctx context.Context, _ state) error {
	return m.exec(ctx, stepDropDatabase, "DROP DATABASE IF EXISTS "+m.ident)
}

// dropLogin runs even if the database was gone already. The user's grant would open a later one of the same name.
func (m *mysqlSession) dropLogin(ctx context.Context) error {
	if err := m.exec(ctx, stepDropRole, "DROP USER IF EXISTS "+m.account); err != nil {
		return err
	}
	return m.exec(ctx, stepUnclaim, "DELETE FROM "+claimsTable+" WHERE name = "+myLiteral(m.Name))
}
