package report

import (
	"bytes"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// managedRoles reports a manager that would not give the roles what the spec says, and an owner whose Secret misleads.
func managedRoles(state *observe.State, conditions condition.Reporter) {
	application, _ := state.Spec.Bootstrap.Application()
	old := state.Instances.Lacking(contract.ManagedRoles)
	if old != nil && (len(state.Spec.Roles()) > 0 || application.Owner == contract.Superuser) {
		condition.ManagerTooOld(conditions.Stall, condition.ConfigApplied, old.Name,
			"cannot apply spec.managed.roles, or have postgres as the application's owner")
	}

	secret := names.AppSecret(state.Name)
	if application.Secret != nil {
		secret = application.Secret.Name
	}
	if application.Owner == contract.Superuser {
		conditions.Warn(condition.SafeSettings, "OwnerIsSuperuser",
			"The owner in spec.bootstrap is postgres. So the superuser has the password in Secret %s, "+
				"whatever enableSuperuserAccess and superuserSecret say.", secret)
	}
	if overridesPassword(state, application.Owner) {
		conditions.Warn(condition.SafeSettings, "OwnerPasswordOverridden",
			"The password in Secret %s does not work, because spec.managed.roles or a DatabaseRole says what that "+
				"of %q is. Use that one, or name the same Secret in both places.", secret, application.Owner)
	}
}

// overridesPassword compares the two passwords that the managers are handed for the application's owner.
func overridesPassword(state *observe.State, owner string) bool {
	own := state.InputFile(contract.PasswordFile)
	managed := state.InputFile(contract.RolePasswordFile(owner))
	role := state.SpecWithRequestedRoles().PresentRole(owner)
	return role != nil && (role.DisablePassword || managed != nil && !bytes.Equal(bytes.TrimSpace(own), managed))
}
