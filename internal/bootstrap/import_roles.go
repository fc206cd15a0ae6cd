package bootstrap

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtext"
	"github.com/statehook/statehook/internal/postgres"
)

// role is a row of roleQuery. Every statement is put together here, so none is the source's text.
type role struct {
	Name                                                         string
	Inherit, CreateRole, CreateDB, Login, Replication, BypassRLS bool
	ConnLimit                                                    int
	Password, ValidUntil                                         string
	Memberships                                                  []struct {
		Name  string
		Admin bool
	}
}

// Only a superuser can read pg_authid, and with it the passwords' verifiers.
const roleQuery = `SELECT rolname AS name, rolinherit AS inherit, rolcreaterole AS createrole, rolcreatedb AS createdb, rolcanlogin AS login,
  rolreplication AS replication, rolbypassrls AS bypassrls, rolconnlimit AS connlimit, rolpassword AS password, rolvaliduntil AS validuntil,
  (SELECT json_agg(json_build_object('name', pg_get_userbyid(roleid), 'admin', admin_option)) FROM pg_auth_members WHERE member = a.oid) AS memberships
FROM pg_authid a ORDER BY 1`

func isBuiltIn(name string) bool { return strings.HasPrefix(name, "pg_") }

func (i importer) copyRoles(ctx context.Context) error {
	if len(i.Roles) == 0 {
		return nil
	}
	var roles []role
	if err := i.from.query(ctx, &roles, roleQuery); err != nil {
		return fmt.Errorf("import.roles: %w", err)
	}
	has := func(name string) bool { return slices.ContainsFunc(roles, func(r role) bool { return r.Name == name }) }
	for _, name := range i.Roles {
		if name != "*" && !has(name) {
			return fmt.Errorf("import.roles: the source has no role %q", name)
		}
	}
	roles = slices.DeleteFunc(roles, func(r role) bool {
		reserved := isBuiltIn(r.Name) || r.Name == postgres.Superuser || r.Name == pgpod.ReplicationRole || r.Name == pgpod.AdminRole
		return reserved || !slices.Contains(i.Roles, "*") && !slices.Contains(i.Roles, r.Name)
	})
	var attributes, grants []string
	for _, r := range roles {
		if err := i.ensureRole(ctx, r.Name, ""); err != nil {
			return err
		}
		attributes = append(attributes, r.alteration())
		for _, group := range r.Memberships {
			if has(group.Name) || isBuiltIn(group.Name) {
				grant := "GRANT " + pgtext.Identifier(group.Name) + " TO " + pgtext.Identifier(r.Name)
				grants = append(grants, grant+map[bool]string{true: " WITH ADMIN OPTION"}[group.Admin])
			}
		}
	}
	return i.execute(ctx, "postgres", append(attributes, grants...)...)
}

func (r role) alteration() string {
	words := []string{fmt.Sprintf("ALTER ROLE %s CONNECTION LIMIT %d", pgtext.Identifier(r.Name), r.ConnLimit)}
	for attribute, has := range map[string]bool{
		"INHERIT": r.Inherit, "CREATEROLE": r.CreateRole, "CREATEDB": r.CreateDB, "LOGIN": r.Login, "REPLICATION": r.Replication, "BYPASSRLS": r.BypassRLS,
	} {
		if !has {
			attribute = "NO" + attribute
		}
		words = append(words, attribute)
	}
	if r.Password != "" {
		words = append(words, "PASSWORD", pgtext.Literal(r.Password))
	}
	if r.ValidUntil != "" {
		words = append(words, "VALID UNTIL", pgtext.Literal(r.ValidUntil))
	}
	return strings.Join(words, " ")
}
