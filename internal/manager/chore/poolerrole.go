package chore

import (
	"context"
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// poolerRole keeps the login of the Cluster's Poolers, and the function with which they look passwords up.
//
// Both stay when the last Pooler goes, because a replica cluster may need them. Without its rule in pg_hba.conf, the
// role cannot log in.
type poolerRole struct{ layout postgres.Layout }

func (*poolerRole) Schedule() Schedule {
	return Schedule{Name: "making the Poolers' role", Interval: retryInterval, Deadline: time.Minute, NeedsWrites: true}
}

func (p *poolerRole) Do(ctx context.Context, state State) Result {
	if !state.Input.Plan.Poolers.Exist {
		return Result{}
	}
	application, _ := state.Input.Spec.Bootstrap.Application()
	withSuperusers := state.Input.Spec.EnableSuperuserAccess || application.Owner == postgres.Superuser
	if err := p.layout.Execute(ctx, ensurePoolerRole(lookupSource(withSuperusers))); err != nil {
		return Result{Problem: fmt.Errorf("making the role %s: %w", contract.PoolerRole, err)}
	}
	return Result{}
}

// lookupSource is the body of [contract.LookupFunction]. Whoever controls PgBouncer can act as each role that logs in
// through it, so it never gets the hashes of statehook's own roles. The function checks its caller itself, for the
// reason that [superuserFunction] gives.
func lookupSource(withSuperusers bool) string {
	return fmt.Sprintf(`
BEGIN
  IF session_user <> '%[1]s' THEN
    RAISE insufficient_privilege USING MESSAGE = 'only %[1]s may call this function';
  END IF;
  RETURN QUERY SELECT r.rolname, r.rolpassword FROM pg_authid r
    WHERE r.rolname = $1::name AND r.rolcanlogin AND r.rolpassword IS NOT NULL
      AND coalesce(r.rolvaliduntil > now(), true) AND (%[2]t OR NOT r.rolsuper)
      AND r.rolname NOT IN ('%[1]s', '%[3]s', '%[4]s', '%[5]s');
END`, contract.PoolerRole, withSuperusers, contract.AdminRole, contract.ReplicationRole, contract.MetricsRole)
}

// ensurePoolerRole writes nothing if all is in place. The role's own search_path overrides one that the owner of the
// database has set, so no other function can take the place of the lookup.
func ensurePoolerRole(source string) string {
	const function = "pg_catalog." + contract.LookupFunction + "(text)"
	return "DO " + pgtext.Literal(`
DECLARE
  login CONSTANT name := '`+contract.PoolerRole+`';
  source CONSTANT text := `+pgtext.Literal(source)+`;
BEGIN
  IF to_regrole(login::text) IS NULL THEN
    EXECUTE format('CREATE ROLE %I LOGIN', login);
  END IF;
  IF EXISTS (SELECT FROM pg_authid WHERE rolname = login AND (NOT rolcanlogin OR rolpassword IS NOT NULL
      OR rolsuper OR rolcreatedb OR rolcreaterole OR rolreplication OR rolbypassrls)) THEN
    EXECUTE format('ALTER ROLE %I LOGIN PASSWORD NULL NOSUPERUSER NOCREATEDB NOCREATEROLE NOREPLICATION NOBYPASSRLS',
      login);
  END IF;
  IF NOT has_database_privilege(login, 'postgres', 'CONNECT') THEN
    EXECUTE format('GRANT CONNECT ON DATABASE postgres TO %I', login);
  END IF;
  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = login AND rolconfig @> '{search_path=pg_catalog}') THEN
    EXECUTE format('ALTER ROLE %I SET search_path = pg_catalog', login);
  END IF;
  IF NOT EXISTS (SELECT FROM pg_proc WHERE oid = to_regprocedure('`+function+`') AND prosrc = source) THEN
    EXECUTE format('CREATE OR REPLACE FUNCTION `+function+` RETURNS TABLE (usename name, passwd text) '
      'LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %L', source);
  END IF;
END`)
}
