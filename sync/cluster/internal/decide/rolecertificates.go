package decide

import (
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/pki"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// issueRoleCertificates carries out spec.managed.roles[].clientCertificate. client is the wanted identity of the
// replication role: the others move to a new authority when that does, since the servers then trust it.
func issueRoleCertificates(client identity, state *observe.State, d *draft) {
	isAuthorityTrusted := client.Cert != nil && client.hasSamePair(identitiesInUse(state).client)
	wanted := map[string]bool{}
	for _, role := range state.SpecWithRequestedRoles().CertifiedRoles() {
		secret := role.ClientCertificate.SecretName
		wanted[secret] = true
		observed := observedPair(state, secret)
		pair := observed
		if isAuthorityTrusted {
			pair = renewRoleCertificate(role.Name, secret, state, d.conditions)
		}
		if pair.Cert != nil && pair.Key != nil {
			d.Credentials.Certificates = append(d.Credentials.Certificates,
				plan.Certificate{Secret: secret, Pair: pair})
		}
		if observed.Cert == nil || !pair.Equal(observed) {
			d.conditions.Wait(condition.SecretsReady, "WaitingForSecret",
				"Waiting for Secret %s to take its certificate.", secret)
		}
	}

	for _, secret := range mc.Secrets.Children(state.Objects) {
		isLeftOver := strings.HasSuffix(secret.Name, v1alpha1.RoleCertificateSuffix) && !wanted[secret.Name]
		if isLeftOver && !state.SpecInvalid {
			d.Release(secret)
		}
	}
}

// renewRoleCertificate returns what the Secret has, if that is good or nothing better can be issued.
func renewRoleCertificate(role, secret string, state *observe.State, conditions condition.Reporter) pki.Pair {
	observed := observedPair(state, secret)
	signer := findAuthority(state.Spec.OwnCertificates.ClientCASecret, secret, state, conditions)
	if signer == nil {
		return observed
	}
	pair, err := issuerOf(state).Client(signer.Pair, observed, role)
	if err != nil {
		signer.reportInvalid(err, conditions)
		return observed
	}
	return pair
}
