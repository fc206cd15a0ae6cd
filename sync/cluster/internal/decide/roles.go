package decide

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// rolePasswordFiles has a file for each of spec.managed.roles with a Secret. It is nil if the Secret cannot be used,
// so that the role keeps its password, and nothing else is held up.
func rolePasswordFiles(state *observe.State, conditions condition.Reporter) map[string][]byte {
	files := map[string][]byte{}
	for _, role := range state.Spec.Roles() {
		if role.Ensure != v1alpha1.EnsureAbsent && role.PasswordSecret != nil {
			files[contract.RolePasswordFile(role.Name)] = readRolePassword(role, state, conditions)
		}
	}
	return files
}

// RoleRequestFiles has the entries of the DatabaseRoles and their passwords, which may be nil in the same way.
func RoleRequestFiles(state *observe.State) map[string][]byte {
	roles := state.RequestedRoles()
	if len(roles) == 0 {
		return nil
	}
	files := map[string][]byte{contract.RequestedRolesFile: []byte(record.Encode(roles))}
	for _, request := range state.RoleRequests {
		if request.Refusal == "" && request.Role.PasswordSecret != nil {
			files[contract.RolePasswordFile(request.Role.Name)] = request.Password
		}
	}
	return files
}

func readRolePassword(role v1alpha1.ManagedRole, state *observe.State, conditions condition.Reporter) []byte {
	secret := mc.Secrets.Related(state.Objects, state.Namespace, role.PasswordSecret.Name)
	// An invalid spec may no longer relate the Secret that the last valid one names.
	if secret == nil && state.SpecInvalid {
		return nil
	}
	return RolePassword(role, secret, conditions)
}

// RolePassword reads a role's Secret, which may be nil. If that cannot be used, it says why, and returns nil.
func RolePassword(role v1alpha1.ManagedRole, source *corev1.Secret, conditions condition.Reporter) []byte {
	secret := role.PasswordSecret.Name
	var user, password []byte
	if source != nil {
		user, password = source.Data[corev1.BasicAuthUsernameKey], source.Data[corev1.BasicAuthPasswordKey]
	}
	if len(user) == 0 || len(password) == 0 {
		conditions.Hold(condition.SecretsReady, "SecretMissing",
			"The role %q takes its password from Secret %s. Create that, with the keys username and password.",
			role.Name, secret)
		return nil
	}
	if usertext.Trimmed(user) != strings.TrimSpace(role.Name) {
		conditions.Stall(condition.SecretsReady, "WrongUsername",
			"The key username of Secret %s must be %q, the role that takes its password from there.", secret, role.Name)
		return nil
	}
	if err := pgtext.CheckPasswordOrHash(usertext.Trimmed(password)); err != nil {
		conditions.Stall(condition.SecretsReady, "InvalidPassword",
			"The role %q keeps its old password, because the key password of Secret %s %v. Correct it.",
			role.Name, secret, err)
		return nil
	}
	return []byte(usertext.Trimmed(password))
}
