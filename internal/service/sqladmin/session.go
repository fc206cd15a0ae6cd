package sqladmin

import (
	"context"
	"crypto/sha256"
	"strings"
)

// session is one connection of the server's admin, at work on one tenant. Each engine has its own kind.
//
// Its methods return the [*Error] of the step that failed. That already names the step, and users read it in a
// condition, so callers pass it on as it is.
type session interface {
	// connect logs in as the admin, unless there is a pool and it has a connection. It fails on a server that takes no
	// writes, whose marks may also be out of date.
	connect(ctx context.Context, pool *connPool) error
	// lock keeps other replicas from working on the tenant's name until keep or close.
	lock(ctx context.Context) error
	// inspect reads what the server holds under the name, and changes nothing.
	inspect(ctx context.Context) (state, error)
	// checkPreconditions fails if the server is not yet fit for this kind of tenant.
	checkPreconditions(ctx context.Context, found state) error
	// prepare gets the admin the rights over the tenant's roles that inspect has found missing, where it can.
	prepare(ctx context.Context) error
	// claim puts the owner's mark on a name that is free.
	claim(ctx context.Context) error
	// adopt puts the owner's mark on an existing database, whoever it belongs to.
	adopt(ctx context.Context, found state) error
	// setUp makes whatever is missing, and opens the database to its tenant alone.
	setUp(ctx context.Context, found state) error
	// writeMark replaces the mark.
	writeMark(ctx context.Context, m mark) error
	// limitConnections applies [Options.ConnectionLimit].
	limitConnections(ctx context.Context) error
	// applySettings applies [Options.Settings], which may be what lets anyone into the database.
	// It fails only with [OptionsNotApplied].
	applySettings(ctx context.Context) error
	// applyOptions applies the other options. It fails only with [OptionsNotApplied].
	applyOptions(ctx context.Context, found state) error
	// login tries the tenant's password on a second connection. A tenant at its connection limit passes, because the
	// servers check the password first.
	login(ctx context.Context) (wrongPassword bool, err error)
	// ensureWritable sees to it that the owner can create a table and write to it. It follows a successful login.
	ensureWritable(ctx context.Context) error
	// setPassword gives the login the tenant's password.
	setPassword(ctx context.Context) error
	// endSessions disconnects everyone who is logged in as the tenant.
	endSessions(ctx context.Context) error
	// shutOut disables the login, and ends its sessions.
	shutOut(ctx context.Context) error
	// dropDatabase drops the database, if it exists.
	dropDatabase(ctx context.Context, found state) error
	// dropLogin drops the login. It takes the mark off last, so it can be repeated after any failure.
	dropLogin(ctx context.Context) error

	// forLogin returns a session for the tenant that [Tenant.forLogin] made. It shares the connection and the lock.
	forLogin(login Tenant) session
	// setUpLogin gives a further login its access, and no more. With enable, it also lets it log in.
	setUpLogin(ctx context.Context, found state, enable bool) error
	// checkAccess fails if the last login of a further login has found that it cannot use its access.
	checkAccess() error
	// revokeAccess takes from a further login what would keep it from being dropped while its database stays.
	revokeAccess(ctx context.Context) error

	// keep releases the lock and leaves the connection to the pool, where that is safe and saves time.
	keep(ctx context.Context, pool *connPool)
	// close disconnects, which releases the lock. It also works after keep, and after connect has failed.
	close(ctx context.Context)
}

func newSession(tenant Tenant, metrics *metrics) session {
	steps := stepRunner{server: tenant.Server, faults: tenant.Faults, metrics: metrics}
	if tenant.Server.Engine == MySQL {
		return newMySQLSession(tenant, steps)
	}
	return newPostgresSession(tenant, steps)
}

// state is what a server holds under one name.
type state struct {
	// mark is nil if the name has none.
	mark        *mark
	hasLogin    bool
	hasDatabase bool
	// foreign is set if the database is someone else's, whatever the mark on its name says.
	foreign bool
	// ownerHasDatabase is set if the database belongs to [Tenant.OwnerRole].
	ownerHasDatabase bool
	// halfDropped is set if a DROP DATABASE was interrupted. Such a database can only be dropped.
	halfDropped bool
	// needsSetUp is set if a part of the set-up has been undone, for example by a restore from a dump.
	needsSetUp bool
	// privileged is set if the login has rights beyond its own database.
	privileged bool
	// openToAll is set if a grant on the server lets every user into a database of this name.
	openToAll bool
	// connectionLimit is the login's, or 0 if it has none.
	connectionLimit int32
	// mismatch names what the database has in place of an option, such as "the encoding LATIN1".
	mismatch string
	// logins are the names of the database's further logins.
	logins []string
}

// markedProvisioned reports whether the mark says that the database was once complete.
func (s state) markedProvisioned() bool { return s.mark != nil && s.mark.Provisioned }

// isBorrowed reports whether the mark says that the database must not be dropped.
func (s state) isBorrowed() bool { return s.mark != nil && s.mark.Borrowed }

// isFurtherLogin reports whether the name is that of some database's further login.
func (s state) isFurtherLogin() bool { return s.mark != nil && s.mark.LoginOf != "" }

// staleSessions reports whether the mark says that sessions of an old password may still be open.
func (s state) staleSessions() bool { return s.mark != nil && s.mark.StaleSessions }

// lockKey is the key of the lock on a name. It is the same in every release, so that old and new replicas exclude
// each other. It ignores case, as some servers do.
func lockKey(name string) [sha256.Size]byte {
	return sha256.Sum256([]byte("statehook:" + strings.ToLower(name)))
}
