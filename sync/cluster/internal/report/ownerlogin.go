package report

import (
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// ownerLogin warns of the settings under which the application's Secret opens nothing. They may be meant, so the
// Cluster stays Ready.
func ownerLogin(state *observe.State, conditions condition.Reporter) {
	application, _ := state.Spec.Bootstrap.Application()
	owner := application.Owner
	if role := state.SpecWithRequestedRoles().PresentRole(owner); role != nil && !role.Login {
		conditions.Warn(condition.SafeSettings, "OwnerCannotLogIn",
			"The application's owner %q cannot log in, because its entry in spec.managed.roles, or its "+
				"DatabaseRole, lacks login: true.", owner)
	}
	server := state.Spec.PostgreSQL
	hasOwnRule := slices.ContainsFunc(server.PgHBA, func(rule string) bool { return coversRole(rule, owner) })
	if server.LDAP != nil && owner != contract.Superuser && !hasOwnRule {
		conditions.Warn(condition.SafeSettings, "OwnerCheckedByLDAP",
			"The directory checks the password of the application's owner %q, so the one in its Secret does not "+
				"count. To keep that one, give the role a rule in spec.postgresql.pg_hba.", owner)
	}
}

// coversRole looks at the third field of a line of pg_hba.conf, which lists its roles.
func coversRole(rule, role string) bool {
	fields := strings.Fields(strings.ReplaceAll(rule, `"`, ""))
	if len(fields) < 3 {
		return false
	}
	roles := strings.Split(fields[2], ",")
	return slices.Contains(roles, role) || slices.Contains(roles, "all")
}
