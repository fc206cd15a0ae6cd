package importer

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
)

// role is a row of roleQuery.
type role struct {
	Name        string
	Superuser   bool
	Inherit     bool
	CreateRole  bool
	CreateDB    bool
	Login       bool
	Replication bool
	BypassRLS   bool
	ConnLimit   int
	Password    string
	ValidUntil  string
	Settings    []string
	annotations
}

// roleQuery needs a superuser, who alone can read pg_authid, and with it the passwords' verifiers.
var roleQuery = `SELECT rolname AS name, rolsuper AS superuser, rolinherit AS inherit, rolcreaterole AS createrole,
  rolcreatedb AS createdb, rolcanlogin AS login, rolreplication AS replication, rolbypassrls AS bypassrls,
  rolconnlimit AS connlimit, rolpassword AS password, rolvaliduntil AS validuntil,
  (SELECT setconfig FROM pg_db_role_setting WHERE setrole = a.oid AND setdatabase = 0) AS settings,
  ` + annotationColumns("pg_authid", "a.oid") + `
FROM pg_authid a ORDER BY 1`

func isBuiltIn(name string) bool { return strings.HasPrefix(name, "pg_") }

// roleCopier copies the roles of a monolith import.
type roleCopier struct {
	// listed is import.roles.
	listed []string
	from   source.Server
	into   destination
}

// copy returns the roles that it has made superusers. They must be that while their objects are restored:
// only a superuser can be given an event trigger or a foreign-data wrapper.
func (c roleCopier) copy(ctx context.Context) (superusers []string, err error) {
	if len(c.listed) == 0 {
		return nil, nil
	}
	roles, err := c.readRoles(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range roles {
		if err := c.createRole(ctx, r); err != nil {
			return nil, err
		}
		names = append(names, r.Name)
		if r.Superuser {
			superusers = append(superusers, r.Name)
		}
	}
	if err := c.copyMemberships(ctx, names); err != nil {
		return nil, fmt.Errorf("copying memberships: %w", err)
	}
	if err := c.copyParameterGrants(ctx, names); err != nil {
		return nil, fmt.Errorf("copying rights to parameters: %w", err)
	}
	// A setting may name another role, so all of them exist first.
	if err := c.copySettings(ctx, roles); err != nil {
		return nil, err
	}
	return superusers, nil
}

// readRoles returns those that are to be copied.
func (c roleCopier) readRoles(ctx context.Context) ([]role, error) {
	var roles []role
	err := c.from.Query(ctx, &roles, roleQuery)
	if err != nil && strings.Contains(err.Error(), "permission denied") {
		return nil, job.Hopeless("only a superuser's login can read the source's roles: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the source's roles: %w", err)
	}
	var chosen []role
	known := []string{everything}
	for _, r := range roles {
		known = append(known, r.Name)
		isListed := slices.Contains(c.listed, everything) || slices.Contains(c.listed, r.Name)
		if isListed && !isBuiltIn(r.Name) && !isReserved(r.Name) {
			chosen = append(chosen, r)
		}
	}
	if unknown := without(c.listed, known); len(unknown) > 0 {
		return nil, job.Hopeless("the source has no role %q", unknown[0])
	}
	return chosen, nil
}

func (c roleCopier) createRole(ctx context.Context, r role) error {
	if r.Name == c.into.Application.Owner {
		// The application's Secret must work.
		r.Login = true
		r.ValidUntil = ""
	}
	if strings.HasPrefix(r.Password, "md5") {
		slog.Warn("the role has an MD5 password, which needs an md5 rule in spec.postgresql.pg_hba", "role", r.Name)
	}
	if err := c.into.EnsureRole(ctx, r.Name, ""); err != nil {
		return err
	}
	statements := r.annotationStatements("ROLE " + pgtext.Identifier(r.Name))
	statements = append(statements, r.alterStatement())
	if err := c.into.executeGlobal(ctx, statements...); err != nil {
		return fmt.Errorf("copying the role %s: %w", r.Name, err)
	}
	return nil
}

// alterStatement gives an existing role this one's attributes.
func (r role) alterStatement() string {
	words := []string{
		fmt.Sprintf("ALTER ROLE %s CONNECTION LIMIT %d", pgtext.Identifier(r.Name), r.ConnLimit),
		roleAttribute("SUPERUSER", r.Superuser),
		roleAttribute("INHERIT", r.Inherit),
		roleAttribute("CREATEROLE", r.CreateRole),
		roleAttribute("CREATEDB", r.CreateDB),
		roleAttribute("LOGIN", r.Login),
		roleAttribute("REPLICATION", r.Replication),
		roleAttribute("BYPASSRLS", r.BypassRLS),
	}
	if r.Password != "" {
		words = append(words, "PASSWORD", pgtext.Literal(r.Password))
	}
	if r.ValidUntil != "" {
		words = append(words, "VALID UNTIL", pgtext.Literal(r.ValidUntil))
	}
	return strings.Join(words, " ")
}

// roleAttribute is the word of ALTER ROLE that switches an attribute on or off.
func roleAttribute(name string, isOn bool) string {
	if isOn {
		return name
	}
	return "NO" + name
}

// copySettings also copies those of ALTER ROLE ALL.
func (c roleCopier) copySettings(ctx context.Context, roles []role) error {
	var all []settings
	err := c.from.Query(ctx, &all,
		"SELECT setconfig AS values FROM pg_db_role_setting WHERE setrole = 0 AND setdatabase = 0")
	if err != nil {
		return fmt.Errorf("reading the settings of all roles: %w", err)
	}
	for _, r := range roles {
		if len(r.Settings) > 0 {
			all = append(all, settings{Role: r.Name, Values: r.Settings})
		}
	}
	for _, each := range all {
		if err := c.into.applySettings(ctx, allDatabases, each); err != nil {
			return err
		}
	}
	return nil
}

// copyParameterGrants copies GRANT ... ON PARAMETER, which came with PostgreSQL 15. The superuser is each grantor.
func (c roleCopier) copyParameterGrants(ctx context.Context, imported []string) error {
	var catalogs []struct{}
	err := c.from.Query(ctx, &catalogs, "SELECT 1 WHERE to_regclass('pg_parameter_acl') IS NOT NULL")
	if err != nil {
		return err
	}
	if len(catalogs) == 0 {
		return nil
	}
	var parameters []struct {
		Name   string
		Grants []grant
	}
	err = c.from.Query(ctx, &parameters, "SELECT parname AS name, "+grantsColumn("paracl")+" FROM pg_parameter_acl")
	if err != nil {
		return err
	}
	var statements []string
	for _, parameter := range parameters {
		for _, g := range parameter.Grants {
			if g.Grantee == public || slices.Contains(imported, g.Grantee) {
				statements = append(statements, g.statement("PARAMETER "+pgtext.Identifier(parameter.Name)))
			}
		}
	}
	return c.into.executeGlobal(ctx, statements...)
}
