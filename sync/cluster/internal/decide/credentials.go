package decide

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

const passwordLength = 64

// issueCredentials generates the passwords and the certificates, and renews the latter.
//
// Two syncs may each generate a value, and only the first is stored. So a new value goes into its own Secret
// first, and is used only once that Secret has come back in a request.
func issueCredentials(state *observe.State, d *draft) {
	if state.SecondOwners == nil {
		// A new Secret could not be retained.
		return
	}
	credentials := &d.Credentials
	credentials.Logins = issueLogins(state)
	credentials.Admin = &plan.Admin{Password: keptOrNewPassword(state, names.AdminSecret(state.Name))}
	wanted := wantedIdentities(state, d)
	trustServer(credentials.Admin, wanted.server, state)
	issueRoleCertificates(wanted.client, state, d)
	credentials.Input = gatherInput(wanted, state, d.conditions)

	// The last valid spec may not be what the user wants any more, so it deletes no Secret and changes no owner.
	if state.SpecInvalid {
		credentials.KeptMetadata = appliedSecretMetadata(state.Objects)
	} else if !state.Spec.EnableSuperuserAccess {
		d.Release(mc.Secrets.Child(state.Objects, names.SuperuserSecret(state.Name)))
	}
	d.conditions.Pass(condition.SecretsReady, "SecretsIssued", "The passwords and the certificates are issued.")
}

// issueLogins returns the logins for which the spec names no Secret of the user's.
func issueLogins(state *observe.State) []plan.Login {
	var logins []plan.Login
	add := func(secret, role, database string) {
		password := keptOrNewPassword(state, secret)
		logins = append(logins, plan.Login{Secret: secret, Role: role, Database: database, Password: password})
	}
	if application, _ := state.Spec.Bootstrap.Application(); application.Secret == nil && setsOwnerPassword(state) {
		add(names.AppSecret(state.Name), application.Owner, application.Database)
	}
	// A replica cluster cannot set a password, so a new one waits for the request for a promotion.
	secret := names.SuperuserSecret(state.Name)
	canWork := !state.Spec.IsReplicaCluster() || mc.Secrets.Child(state.Objects, secret) != nil
	if state.Spec.EnableSuperuserAccess && state.Spec.SuperuserSecret == nil && canWork {
		add(secret, contract.Superuser, "*")
	}
	return logins
}

// setsOwnerPassword is false for data that has come with its source's passwords, unless the user names a Secret. The
// source's clients must still get in after a promotion.
func setsOwnerPassword(state *observe.State) bool {
	application, _ := state.Spec.Bootstrap.Application()
	return application.Secret != nil || !state.BeganAsReplica()
}

// keptOrNewPassword keeps the password that a Secret has, so that users may change it.
func keptOrNewPassword(state *observe.State, secret string) string {
	if password := state.GeneratedValue(secret, corev1.BasicAuthPasswordKey); len(password) > 0 {
		return string(password)
	}
	return state.Objects.NewPassword(passwordLength)
}

func appliedSecretMetadata(objects *mc.Observed) map[string]metav1.ObjectMeta {
	byName := map[string]metav1.ObjectMeta{}
	for _, secret := range mc.Secrets.Children(objects) {
		byName[secret.Name] = mc.Secrets.Applied(objects, secret.Name).ObjectMeta
	}
	return byName
}
