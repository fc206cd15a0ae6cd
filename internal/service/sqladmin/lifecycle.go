package sqladmin

import (
	"cmp"
	"context"
)

// operation is [ensure] or [drop]. It runs while the session holds the lock on the tenant's name.
type operation func(ctx context.Context, t Tenant, s session, found state) error

// perform connects, locks the name, inspects it and runs the operation. Its connection may come from the pool, and
// goes there only after a success, so that no failure can leave a lock behind. The pool may be nil.
func (l *Live) perform(ctx context.Context, t Tenant, act operation, pool *connPool) error {
	s := newSession(t, l.metrics)
	defer s.close(ctx)
	if err := s.connect(ctx, pool); err != nil {
		return err
	}
	if err := s.lock(ctx); err != nil {
		return err
	}
	found, err := s.inspect(ctx)
	if err != nil {
		return err
	}
	if err := act(ctx, t, s, found); err != nil {
		return err
	}
	if pool != nil {
		s.keep(ctx, pool)
	}
	return nil
}

// ensure brings the database, its login and its options to what the tenant asks for.
func ensure(ctx context.Context, t Tenant, s session, found state) error {
	if err := s.checkPreconditions(ctx, found); err != nil {
		return err
	}
	if err := obtain(ctx, t, s, found); err != nil {
		return err
	}
	if err := ensureOwnLogin(ctx, t, s, found); err != nil {
		return err
	}
	settingsErr := s.applySettings(ctx)
	if err := s.ensureWritable(ctx); err != nil {
		return err
	}
	// An option that fails holds up no login. The logins come last, so that they get their rights on new schemas.
	optionsErr := s.applyOptions(ctx, found)
	loginsErr := ensureLogins(ctx, t, s, found.logins)
	return cmp.Or(loginsErr, settingsErr, optionsErr)
}

// obtain makes, adopts or borrows the database, unless the tenant already has it.
func obtain(ctx context.Context, t Tenant, s session, found state) error {
	conflict := checkOwner(t, found, t.Owner.sameExceptUID)
	isOurs := found.mark != nil && conflict == nil
	switch {
	case t.Adopt && !t.OfBootstrap && !found.isFurtherLogin() && (!isOurs || found.isBorrowed()):
		if err := adopt(ctx, t, s, found); err != nil {
			return err
		}
		found.mark = &mark{Owner: t.Owner, Made: true}
	case isOurs && found.isBorrowed(), mayBorrow(t, found):
		return borrow(ctx, t, s, found)
	case conflict != nil:
		return conflict
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	return provision(ctx, t, s, found)
}

// ensureOwnLogin gives the login of the database's name its limit and its password.
func ensureOwnLogin(ctx context.Context, t Tenant, s session, found state) error {
	if t.OwnerRole != "" {
		// There is no such login, and the owner's is not ours to change.
		return nil
	}
	if found.connectionLimit != t.Options.ConnectionLimit {
		if err := s.limitConnections(ctx); err != nil {
			return err
		}
	}
	return ensurePassword(ctx, t, s, found.staleSessions())
}

// adopt takes over an existing database. The new mark does not yet say provisioned, so the set-up follows even after
// a crash.
func adopt(ctx context.Context, t Tenant, s session, found state) error {
	switch {
	case !found.hasDatabase || found.halfDropped:
		return fail(NotAdoptable, "The server has no database %q to adopt.", t.Name)
	case found.privileged:
		return fail(NotAdoptable, "The login %q has rights beyond its database, "+
			"which the Secret would hand to a tenant, or a namesake at another host.", t.Name)
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	return s.adopt(ctx, found)
}

// provision claims the name and sets the database up, as far as that is still needed. It never makes an empty
// database in place of one that was lost.
func provision(ctx context.Context, t Tenant, s session, found state) error {
	// The mark is that of an earlier Database object of the same name.
	inherited := found.mark != nil && found.mark.UID != t.Owner.UID
	ownMark := t.mark()
	ownMark.Provisioned = found.markedProvisioned()
	ownMark.StaleSessions = found.staleSessions()

	onceExisted := found.markedProvisioned() || t.Provisioned
	if found.halfDropped || (onceExisted && !found.hasDatabase) {
		// Only the owner of the mark can later drop what is left.
		if inherited {
			if err := s.writeMark(ctx, ownMark); err != nil {
				return err
			}
		}
		return vanished(t)
	}

	if found.mark == nil {
		if err := s.claim(ctx); err != nil {
			return err
		}
	}
	if found.markedProvisioned() && !inherited && !found.needsSetUp {
		return nil
	}
	if err := s.setUp(ctx, found); err != nil {
		return err
	}
	ownMark.Provisioned = true
	return s.writeMark(ctx, ownMark)
}

func vanished(t Tenant) error {
	return fail(Vanished, "The database %q was dropped from the server at %s.", t.Name, t.Server.Address())
}

// drop removes the database and its logins, if the mark names this very Database object.
func drop(ctx context.Context, t Tenant, s session, found state) error {
	isThisObject := func(owner Owner) bool { return owner == t.Owner }
	if err := checkOwner(t, found, isThisObject); err != nil {
		return err
	}
	if found.mark == nil {
		// The name is free, so there is nothing to drop.
		return nil
	}
	if found.hasDatabase && (found.isBorrowed() || t.OfBootstrap) {
		return giveBack(ctx, t, s, found)
	}

	logins, err := inspectLogins(ctx, t, s, found.logins)
	if err != nil {
		return err
	}
	// The database's own login comes last, because its mark must outlast all else.
	logins = append(logins, s)
	for _, login := range logins {
		if err := login.prepare(ctx); err != nil {
			return err
		}
		if err := login.shutOut(ctx); err != nil {
			return err
		}
	}
	if err := s.dropDatabase(ctx, found); err != nil {
		return err
	}
	for _, login := range logins {
		if err := login.dropLogin(ctx); err != nil {
			return err
		}
	}
	return nil
}

// checkOwner fails with [Conflict] unless the name is free, or its mark names an accepted owner and the database is
// that owner's.
func checkOwner(t Tenant, found state, accept func(Owner) bool) error {
	switch {
	case found.mark == nil && found.hasDatabase && t.UseExisting && !found.ownerHasDatabase:
		return fail(Conflict, "The server has a database %q, but it does not belong to %q.", t.Name, t.OwnerRole)
	case found.mark == nil && (found.hasLogin || found.hasDatabase):
		return fail(Conflict, "The server has a database or login %q that statehook did not make.", t.Name)
	case found.isFurtherLogin():
		return fail(Conflict, "The name %q is that of a further login of the database %q.", t.Name, found.mark.LoginOf)
	case found.mark != nil && !accept(found.mark.Owner):
		return fail(Conflict, "The name %q belongs to %s.", t.Name, found.mark.describeTo(t.Owner))
	case found.foreign:
		return fail(Conflict,
			"The database %q is someone else's, although its name carries this Database's mark.", t.Name)
	}
	return nil
}
