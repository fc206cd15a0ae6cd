package chore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore/managedroles"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// roles gives the application's role, the superuser and the hooks' own role the passwords of their Secrets.
type roles struct {
	layout postgres.Layout

	generation int
	// passwords are those that have been set in this generation, by role.
	passwords map[string]string
}

func (*roles) Schedule() Schedule {
	return Schedule{Name: "setting the passwords", Interval: retryInterval, Deadline: time.Minute, NeedsWrites: true}
}

const createAdminRole = `
DO $$ BEGIN
  IF to_regrole('` + contract.AdminRole + `') IS NULL THEN CREATE ROLE ` + contract.AdminRole +
	` LOGIN CREATEDB CREATEROLE; END IF;
END $$`

// The role pg_use_reserved_connections exists from PostgreSQL 16 on.
const grantReservedConnections = `
DO $$ DECLARE login text; BEGIN
  FOREACH login IN ARRAY ARRAY['` + contract.ReplicationRole + `', '` + contract.AdminRole + `'] LOOP
    IF NOT pg_has_role(login, to_regrole('pg_use_reserved_connections'), 'usage') THEN
      EXECUTE format('GRANT pg_use_reserved_connections TO %I', login);
    END IF;
  END LOOP;
END $$`

func (r *roles) Do(ctx context.Context, state State) Result {
	if r.passwords == nil || r.generation != state.Generation {
		r.generation = state.Generation
		r.passwords = map[string]string{}
	}
	files := state.Input.Files
	// One failure does not keep the later steps from being tried.
	return Result{Problem: errors.Join(
		r.setOwnerPassword(ctx, &state.Input),
		r.setSuperuserPassword(ctx, &state.Input),
		r.layout.Execute(ctx, createAdminRole),
		r.setPassword(ctx, contract.AdminRole, files, contract.AdminPasswordFile),
		r.layout.Execute(ctx, grantReservedConnections),
	)}
}

// setOwnerPassword leaves the password to [managedRoles] if spec.managed.roles says what it is. Without the file, it
// stays as a replica cluster has got it from its source.
func (r *roles) setOwnerPassword(ctx context.Context, input *postgres.Input) error {
	application, _ := input.Spec.Bootstrap.Application()
	_, isGiven := input.Files[contract.PasswordFile]
	if !isGiven || input.Spec.ManagesPassword(application.Owner) {
		delete(r.passwords, application.Owner)
		return nil
	}
	return r.setPassword(ctx, application.Owner, input.Files, contract.PasswordFile)
}

// setSuperuserPassword does nothing if the superuser is the application's owner, and so has that password.
func (r *roles) setSuperuserPassword(ctx context.Context, input *postgres.Input) error {
	if application, _ := input.Spec.Bootstrap.Application(); application.Owner == postgres.Superuser {
		return nil
	}
	return r.setPassword(ctx, postgres.Superuser, input.Files, contract.SuperuserPasswordFile)
}

// managedRolesHeadStart is the most that a new primary's clients wait for spec.managed.roles.
const managedRolesHeadStart = 10 * time.Second

// SetPasswordsNow does the work of [roles] and [managedRoles] once, for a primary that is about to take its first
// clients. A failure does not keep them out. The chore meets it again in the background, and reports it.
func SetPasswordsNow(ctx context.Context, layout postgres.Layout, input *postgres.Input) {
	once := &roles{layout: layout}
	ctx, cancel := context.WithTimeout(ctx, once.Schedule().Deadline)
	defer cancel()
	once.Do(ctx, State{Input: *input})

	ctx, cancelHeadStart := context.WithTimeout(ctx, managedRolesHeadStart)
	defer cancelHeadStart()
	_ = managedroles.Apply(ctx, layout, input)
}

// setPassword removes the password if there is no such file.
func (r *roles) setPassword(ctx context.Context, role string, files contract.Input, file string) error {
	content, given := files[file]
	password := string(content)
	if known, set := r.passwords[role]; set && known == password {
		return nil
	}
	verifier := "NULL"
	if given {
		if err := pgtext.CheckPassword(password); err != nil {
			return fmt.Errorf("the role %s keeps its old password, because the one in its Secret %w", role, err)
		}
		if hasPassword(ctx, r.layout, role, password) {
			r.passwords[role] = password
			return nil
		}
		verifier = pgtext.Literal(pgtext.SCRAMVerifier(password))
	}
	alter := "ALTER ROLE " + pgtext.Identifier(role) + " PASSWORD " + verifier
	if _, err := r.layout.Session(ctx, postgres.MaintenanceDatabase, managedroles.Unrecorded(), alter); err != nil {
		return fmt.Errorf("the role %s keeps its old password: %w", role, err)
	}
	r.passwords[role] = password
	return nil
}
