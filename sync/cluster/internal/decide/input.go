package decide

import (
	"bytes"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// requiredFiles are those without which no manager can start.
var requiredFiles = []string{
	contract.CAFile,
	contract.CertFile,
	contract.KeyFile,
	contract.ReplicationCertFile,
	contract.ReplicationKeyFile,
}

// gatherInput collects all secrets that the managers read, as the files of one Secret. So the managers need no
// access to Secrets, and a new reference restarts no Pod. It returns nil until the required files exist.
func gatherInput(wanted identities, state *observe.State, conditions condition.Reporter) map[string][]byte {
	files := certificateFiles(wanted, state, conditions)
	maps.Copy(files, sourceFiles(state))
	for _, login := range passwordSources(state) {
		files[login.file] = readPassword(login, state, conditions)
	}
	for _, ref := range state.References.Secrets(v1alpha1.UsedByInstances) {
		files[contract.SecretFile(ref)] = requireSecretKey(ref, state, conditions)
	}
	maps.Copy(files, rolePasswordFiles(state, conditions))
	maps.Copy(files, RoleRequestFiles(state))
	maps.Copy(files, logicalFiles(state))
	maps.Copy(files, queryFiles(state, conditions))
	maps.Copy(files, podSelectorFiles(state))

	// A file whose source is missing stays as it was.
	for file, content := range files {
		if content == nil {
			files[file] = state.InputFile(file)
		}
	}
	maps.DeleteFunc(files, func(_ string, content []byte) bool { return content == nil })

	name := names.InputSecret(state.Name)
	observed := mc.Secrets.Child(state.Objects, name)
	if observed == nil || !maps.EqualFunc(observed.Data, files, bytes.Equal) {
		if !fitsInputSecret(files, state, conditions) {
			return nil
		}
		conditions.Wait(condition.SecretsReady, "WaitingForSecret",
			"Waiting for Secret %s to take the passwords and the certificates.", name)
	}
	if files[contract.PasswordFile] == nil && setsOwnerPassword(state) {
		return nil
	}
	for _, file := range requiredFiles {
		if files[file] == nil {
			return nil
		}
	}
	return files
}

// fitsInputSecret says why not, if the API server would refuse the Secret. Metacontroller stores a copy of it in an
// annotation, and tells the hooks nothing of a refusal.
func fitsInputSecret(files map[string][]byte, state *observe.State, conditions condition.Reporter) bool {
	const ownMetadataBytes = 1 << 10
	inherited := state.Spec.InheritedMetadata
	size := len(record.Encode([]any{files, inherited, inherited.Annotations})) + ownMetadataBytes
	if size <= apivalidation.TotalAnnotationSizeLimitB {
		return true
	}
	largest := slices.MaxFunc(slices.Sorted(maps.Keys(files)), func(a, b string) int {
		return len(files[a]) - len(files[b])
	})
	conditions.Stall(condition.SecretsReady, "InputTooLarge",
		"Secret %s has room for about 190 KiB of authorities, queries and other files, so it takes no new password or "+
			"certificate. Its largest file would be %s, with %d KiB. Shorten the source of that.",
		names.InputSecret(state.Name), largest, len(files[largest])>>10)
	return false
}

// passwordSource says where the managers' file with a role's password comes from.
type passwordSource struct {
	file string
	role string
	// own is the user's Secret, which takes the place of the generated one. It may be nil.
	own       *api.LocalRef
	generated string
}

func passwordSources(state *observe.State) []passwordSource {
	sources := []passwordSource{{
		file:      contract.AdminPasswordFile,
		role:      contract.AdminRole,
		generated: names.AdminSecret(state.Name),
	}}
	if application, _ := state.Spec.Bootstrap.Application(); setsOwnerPassword(state) {
		sources = append(sources, passwordSource{
			file:      contract.PasswordFile,
			role:      application.Owner,
			own:       application.Secret,
			generated: names.AppSecret(state.Name),
		})
	}
	if state.Spec.EnableSuperuserAccess {
		sources = append(sources, passwordSource{
			file:      contract.SuperuserPasswordFile,
			role:      contract.Superuser,
			own:       state.Spec.SuperuserSecret,
			generated: names.SuperuserSecret(state.Name),
		})
	}
	return sources
}

// readPassword returns nil for a password that is missing, or that is meant for another role.
func readPassword(source passwordSource, state *observe.State, conditions condition.Reporter) []byte {
	secret := source.generated
	password := state.GeneratedValue(secret, corev1.BasicAuthPasswordKey)
	if source.own != nil {
		secret = source.own.Name
		user := requireSecretKey(v1alpha1.KeyRef{Name: secret, Key: corev1.BasicAuthUsernameKey}, state, conditions)
		if user != nil && string(user) != source.role {
			conditions.Stall(condition.SecretsReady, "WrongUsername",
				"The key username of Secret %s must be exactly %q, without a line break.", secret, source.role)
			return nil
		}
		password = requireSecretKey(v1alpha1.KeyRef{Name: secret, Key: corev1.BasicAuthPasswordKey}, state, conditions)
	}
	// The manager refuses such a password too, but knows only the role and not the Secret.
	if err := pgtext.CheckPassword(string(password)); err != nil && len(password) > 0 {
		conditions.Stall(condition.SecretsReady, "InvalidPassword",
			"The key password of Secret %s %v. Correct it.", secret, err)
	}
	return password
}

// requireSecretKey returns a key that the spec refers to. It reports one that is missing, and returns nil for it.
func requireSecretKey(ref v1alpha1.KeyRef, state *observe.State, conditions condition.Reporter) []byte {
	value := state.ReferencedValue(ref)
	// An invalid spec may no longer relate the Secret that the last valid one names.
	if value == nil && !state.SpecInvalid {
		conditions.Hold(condition.SecretsReady, "SecretMissing",
			"The spec refers to the key %s of Secret %s. Create it.", ref.Key, ref.Name)
	}
	return value
}
