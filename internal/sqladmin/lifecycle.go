package sqladmin

import (
	"context"
	"crypto/sha256"
	"strings"
)

// session is one admin connection, at work on one tenant.
type session interface {
	// lock keeps other replicas off the name until close.
	lock(ctx context.Context) error
	inspect(ctx context.Context) (state, error)
	// claim marks a name that is free.
	claim(ctx context.Context) error
	// setUp makes whatever is missing, and opens the database to its tenant alone.
	setUp(ctx context.Context, found state) error
	writeMark(ctx context.Context, provisioned bool) error
	// login connects as the tenant.
	login(ctx context.Context) (wrongPassword bool, err error)
	setPassword(ctx context.Context) error
	endSessions(ctx context.Context) error
	// remove takes the mark off last, so that it can be repeated after any failure.
	remove(ctx context.Context, found state) error
	close(ctx context.Context)
}

// state is what a server holds under one name.
type state struct {
	mark           *mark
	role, database bool
	// foreign is set for a database that the role of its name does not own.
	foreign bool
	// halfDropped is set for a database that can only be dropped.
	halfDropped bool
	// needsSetUp is set when something that was set up has been undone, as by a restore from a dump.
	needsSetUp bool
}

// lockKey is the same in every release, so that old and new replicas exclude each other. It ignores
// case, as some servers do.
func lockKey(name string) [sha256.Size]byte {
	return sha256.Sum256([]byte("statehook:" + strings.ToLower(name)))
}

// operation acts on a name that is locked.
type operation func(ctx context.Context, t Tenant, s session, found state) error

// perform uses a connection of its own, so that no failure can leave a lock behind.
func perform(ctx context.Context, t Tenant, act operation) error {
	open := openPostgres
	if t.Server.Engine == MySQL {
		open = openMySQL
	}
	s, err := open(ctx, t)
	if err != nil {
		return err
	}
	defer s.close(ctx)
	if err := s.lock(ctx); err != nil {
		return err
	}
	found, err := s.inspect(ctx)
	if err != nil {
		return err
	}
	return act(ctx, t, s, found)
}

func ensure(ctx context.Context, t Tenant, s session, found state) error {
	if err := checkOwner(t, found, t.Owner.succeeds); err != nil {
		return err
	}
	provisioned := found.mark != nil && found.mark.Provisioned
	inherited := found.mark != nil && found.mark.UID != t.Owner.UID
	if found.halfDropped || !found.database && (provisioned || t.Provisioned) {
		// Only the owner of the mark can clear away what is left.
		if inherited {
			if err := s.writeMark(ctx, provisioned); err != nil {
				return err
			}
		}
		return fail(Vanished, "The database %q was dropped from the server at %s.", t.Name, t.Server.Address())
	}
	if found.mark == nil {
		if err := s.claim(ctx); err != nil {
			return err
		}
	}
	if !provisioned || inherited || found.needsSetUp {
		if err := s.setUp(ctx, found); err != nil {
			return err
		}
		if err := s.writeMark(ctx, true); err != nil {
			return err
		}
	}
	return ensurePassword(ctx, s)
}

// ensurePassword tries the password, since an admin cannot read it and a tenant can change it.
func ensurePassword(ctx context.Context, s session) error {
	wrongPassword, err := s.login(ctx)
	if !wrongPassword {
		return err
	}
	if err := inOrder(ctx, s.setPassword, s.endSessions); err != nil {
		return err
	}
	_, err = s.login(ctx)
	return err
}

func drop(ctx context.Context, t Tenant, s session, found state) error {
	err := checkOwner(t, found, func(owner Owner) bool { return owner == t.Owner })
	if err != nil || found.mark == nil {
		return err
	}
	return s.remove(ctx, found)
}

// checkOwner passes a name that is free, or whose mark names an accepted owner and covers the database.
func checkOwner(t Tenant, found state, accept func(Owner) bool) error {
	switch {
	case found.mark == nil && (found.role || found.database):
		return fail(Conflict, "The server has a database or login %q that statehook did not make.", t.Name)
	case found.mark != nil && !accept(found.mark.Owner):
		return fail(Conflict, "The name %q belongs to %s.", t.Name, found.mark.describeTo(t.Owner))
	case found.foreign:
		return fail(Conflict, "The database %q is not owned by the role of that name.", t.Name)
	}
	return nil
}
