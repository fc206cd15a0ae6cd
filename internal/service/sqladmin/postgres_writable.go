package sqladmin

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
)

// pgProbe is what stands between the owner and a table of its own. The zero value is nothing.
//
// It is read from the catalogs. A table that was really made every minute would keep an idle server writing WAL.
type pgProbe struct {
	// readOnly is set if the database or the role makes every transaction read-only.
	readOnly bool
	// noSchema is set if there is no schema to create a table in. An owner who has dropped public can make another.
	noSchema bool
}

// pgIsUserSchema is a condition on the row n of pg_namespace.
const pgIsUserSchema = `n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'`

// These queries fill a [pgProbe] for the role $1. The admin's session has overridden the database's setting, and so
// needs pg_settings, which is slow.
const (
	pgLoginProbe = "SELECT current_setting('default_transaction_read_only')::boolean," + pgProbeColumns
	pgAdminProbe = "SELECT (SELECT reset_val::boolean FROM pg_settings WHERE name = 'default_transaction_read_only')," +
		pgProbeColumns
)

// The last column is true if the schema public exists, and is closed to the role.
const pgProbeColumns = `
       pg_is_in_recovery(),
       (has_schema_privilege($1::name, to_regnamespace('public')::oid, 'CREATE')
         AND has_schema_privilege($1::name, to_regnamespace('public')::oid, 'USAGE')) IS FALSE`

const pgNoSchemaQuery = `
SELECT NOT EXISTS (SELECT FROM pg_namespace n WHERE ` + pgIsUserSchema + `
  AND has_schema_privilege($1::name, n.oid, 'CREATE') AND has_schema_privilege($1::name, n.oid, 'USAGE'))`

// runProbe needs a connection to the tenant's database.
func (p *postgresSession) runProbe(ctx context.Context, conn *pgx.Conn, query string) error {
	var isStandby bool
	if err := conn.QueryRow(ctx, query, p.owner).Scan(&p.probe.readOnly, &isStandby, &p.probe.noSchema); err != nil {
		return err
	}
	if isStandby {
		// The address has moved since the admin connected.
		return p.steps.readOnly("it is a standby")
	}
	if !p.probe.noSchema {
		return nil
	}
	// The other schemas come second, because a new process takes long to plan its first query of a table.
	return conn.QueryRow(ctx, pgNoSchemaQuery, p.owner).Scan(&p.probe.noSchema)
}

func (p *postgresSession) ensureWritable(ctx context.Context) error {
	if p.OwnerRole != "" {
		// Nobody has logged in, because the owner's password is unknown.
		if err := p.probeForOwner(ctx); err != nil {
			return err
		}
	}
	if p.probe.readOnly {
		return p.readOnlyFailure()
	}
	if !p.probe.noSchema {
		return nil
	}
	if err := p.inDatabase(ctx, stepGrant, p.openPublicSchema); err != nil {
		return err
	}
	if p.probe.noSchema {
		return fail(CannotWrite, "The role %q may create tables in no schema, and the admin cannot change that. "+
			"In the database %q, have the owner of the schema public run: %s;",
			p.owner, p.database(), p.grantPublicStatement())
	}
	return nil
}

// pgOwnerQuery asks whether the role $1 may enter the current database, and whether its own settings make it read-only
// there. A setting for that database outranks one for all.
const pgOwnerQuery = `
SELECT has_database_privilege($1::name, current_database(), 'CONNECT'), (
  SELECT option_value::boolean FROM pg_db_role_setting s, pg_options_to_table(setconfig)
  WHERE setrole = (SELECT oid FROM pg_roles WHERE rolname = $1::name) AND option_name = 'default_transaction_read_only'
    AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
  ORDER BY setdatabase DESC LIMIT 1)`

// probeForOwner enters the database as the admin, and asks there what the owner may do. A database that is meant to
// take no connections passes, and so does one that has used up its own limit.
func (p *postgresSession) probeForOwner(ctx context.Context) error {
	err := p.inDatabase(ctx, stepInspect, func(ctx context.Context, conn *pgx.Conn) error {
		if err := p.runProbe(ctx, conn, pgAdminProbe); err != nil {
			return err
		}
		var mayConnect bool
		var readOnly sql.Null[bool]
		if err := conn.QueryRow(ctx, pgOwnerQuery, p.owner).Scan(&mayConnect, &readOnly); err != nil {
			return err
		}
		if readOnly.Valid {
			p.probe.readOnly = readOnly.V
		}
		if !mayConnect {
			return fail(CannotWrite, "The role %q lacks CONNECT on the database %q.", p.owner, p.database())
		}
		return nil
	})
	allowed := p.Options.Settings.AllowConnections
	isClosedOnPurpose := allowed.Valid && !allowed.V && hasCode(err, pgWrongObjectState)
	limit := p.Options.Settings.ConnectionLimit
	isAtItsLimit := limit.Valid && limit.V >= 0 && hasCode(err, pgTooManyConnections)
	if isClosedOnPurpose || isAtItsLimit {
		return nil
	}
	return err
}

func (p *postgresSession) readOnlyFailure() error {
	return fail(CannotWrite, "The setting default_transaction_read_only is on for the login, or for the database %q.",
		p.database())
}

func (p *postgresSession) grantPublicStatement() string {
	return "GRANT USAGE, CREATE ON SCHEMA public TO " + p.ownerIdent
}

// openPublicSchema is for servers on which the schema public belongs to a provider's role, and not to the database's
// owner. The admin is a member of that role. If not, the grant fails or does nothing, and the probe tells.
func (p *postgresSession) openPublicSchema(ctx context.Context, conn *pgx.Conn) error {
	if p.facts.hasManager && !p.facts.ownerIsPrivileged {
		if err := p.handOver(ctx, conn); err != nil {
			return err
		}
	}
	if err := ignoring(pgExec(ctx, conn, p.grantPublicStatement()), pgInsufficientPrivilege); err != nil {
		return err
	}
	return p.runProbe(ctx, conn, pgAdminProbe)
}
