package decide

import (
	"cmp"
	"crypto/x509"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/report"
)

// This file finds the certificates that the spec asks for. rotation.go brings them to the instances.

// identity is what one end of a connection presents, with the authorities by which the other end checks it.
type identity struct {
	pki.Pair
	authorities []byte
}

// hasSamePair ignores the authorities.
func (i identity) hasSamePair(other identity) bool { return i.Equal(other.Pair) }

// identities are those of the servers and of the replication role. A zero one is not known, or cannot be used.
type identities struct{ server, client identity }

// certificateSource says where an [identity] comes from.
type certificateSource struct {
	// ownAuthority and ownPair are the user's Secrets, or "". generatedPair takes the place of the latter.
	ownAuthority, ownPair, generatedPair string
	usage                                x509.ExtKeyUsage
	issue                                func(authority, current pki.Pair) (pki.Pair, error)
}

// wantedIdentities issues and renews what is generated, and checks what is the user's.
func wantedIdentities(state *observe.State, d *draft) identities {
	own := &state.Spec.OwnCertificates
	issuer := issuerOf(state)
	keepGeneratedAuthority(issuer, state, d)
	server := wantedIdentity(state, d, certificateSource{
		ownAuthority:  own.ServerCASecret,
		ownPair:       own.ServerTLSSecret,
		generatedPair: names.ServerSecret(state.Name),
		usage:         x509.ExtKeyUsageServerAuth,
		issue: func(authority, current pki.Pair) (pki.Pair, error) {
			return issuer.Server(authority, current, serverHosts(&state.Cluster))
		},
	})
	client := wantedIdentity(state, d, certificateSource{
		ownAuthority:  own.ClientCASecret,
		ownPair:       own.ReplicationTLSSecret,
		generatedPair: names.ReplicationSecret(state.Name),
		usage:         x509.ExtKeyUsageClientAuth,
		issue: func(authority, current pki.Pair) (pki.Pair, error) {
			return issuer.Client(authority, current, contract.ReplicationRole)
		},
	})
	return identities{server: server, client: client}
}

// wantedIdentity is zero while a Secret has yet to come back, and for one that cannot be used, which it reports.
func wantedIdentity(state *observe.State, d *draft, source certificateSource) identity {
	generated := observedPair(state, source.generatedPair)
	renewed := generated
	var wanted identity
	if source.ownPair != "" {
		wanted = readOwnIdentity(source, state, d.conditions)
	} else {
		wanted = issueIdentity(source, state, d.conditions)
	}
	if source.ownPair == "" && wanted.Cert != nil {
		renewed = wanted.Pair
	}
	// One that is no longer needed is still returned, so that it follows spec.deletionPolicy.
	if renewed.Cert != nil && renewed.Key != nil {
		d.Credentials.Certificates = append(d.Credentials.Certificates,
			plan.Certificate{Secret: source.generatedPair, Pair: renewed})
	}
	if !renewed.Equal(generated) {
		d.conditions.Wait(condition.SecretsReady, "WaitingForSecret",
			"Waiting for Secret %s to take its certificate.", source.generatedPair)
		return identity{}
	}
	return wanted
}

func issueIdentity(source certificateSource, state *observe.State, conditions condition.Reporter) identity {
	signer := findAuthority(source.ownAuthority, source.generatedPair, state, conditions)
	if signer == nil {
		return identity{}
	}
	pair, err := source.issue(signer.Pair, observedPair(state, source.generatedPair))
	if err != nil {
		signer.reportInvalid(err, conditions)
		return identity{}
	}
	issued := identity{Pair: pair, authorities: signer.trusted}
	if !signer.isOwn {
		return issued
	}
	source.ownAuthority = signer.secret
	return verified(issued, source, state, conditions)
}

func readOwnIdentity(source certificateSource, state *observe.State, conditions condition.Reporter) identity {
	authority := requireCertificateSecret(source.ownAuthority, state, conditions, names.CACertKey)
	data := requireCertificateSecret(source.ownPair, state, conditions, corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	if authority == nil || data == nil {
		return identity{}
	}
	pair := pki.Pair{Cert: data[corev1.TLSCertKey], Key: data[corev1.TLSPrivateKeyKey]}
	own := identity{Pair: pair.Clean(), authorities: pki.Bundle(authority[names.CACertKey])}
	return verified(own, source, state, conditions)
}

// verified returns the identity if PostgreSQL can use it, and otherwise says why not.
func verified(
	candidate identity, source certificateSource, state *observe.State, conditions condition.Reporter,
) identity {
	secret := cmp.Or(source.ownPair, source.ownAuthority)
	chain, err := pki.Verify(candidate.Pair, candidate.authorities, source.usage, state.Objects.Now)
	if err == nil && source.usage == x509.ExtKeyUsageClientAuth {
		err = checkReplicationName(chain[0].Subject.CommonName, state.Spec.PostgreSQL.PgIdent)
	}
	if err != nil {
		reason := "InvalidCertificate"
		if errors.Is(err, pki.ErrExpired) {
			reason = "CertificateExpired"
		}
		conditions.Hold(condition.CertificatesValid, reason,
			"The certificate of Secret %s cannot be used with the authority of Secret %s: %v. "+
				"The instances keep what they have until it is corrected.", secret, source.ownAuthority, err)
		return identity{}
	}

	if source.usage == x509.ExtKeyUsageServerAuth {
		report.ChannelBinding(secret, chain[0], conditions)
	}
	if source.ownPair == "" {
		// That one is renewed here.
		chain = chain[1:]
	}
	report.Expiry(secret, chain, state.Objects.Now, conditions)
	return candidate
}

// requireCertificateSecret returns the data of a user's Secret. It reports a missing key, and then returns nil.
func requireCertificateSecret(
	name string, state *observe.State, conditions condition.Reporter, keys ...string,
) map[string][]byte {
	secret := mc.Secrets.Related(state.Objects, state.Namespace, name)
	for _, key := range keys {
		if secret != nil && len(secret.Data[key]) > 0 {
			continue
		}
		// An invalid spec may no longer relate the Secret that the last valid one names.
		if !state.SpecInvalid {
			conditions.Hold(condition.CertificatesValid, "SecretMissing",
				"spec.certificates needs the key %s of Secret %s. Create it.", key, name)
		}
		return nil
	}
	return secret.Data
}

func issuerOf(state *observe.State) pki.Issuer {
	return pki.Issuer{Now: state.Objects.Now, Rand: state.Objects.Rand}
}

func observedPair(state *observe.State, secret string) pki.Pair {
	return pki.Pair{
		Cert: state.GeneratedValue(secret, corev1.TLSCertKey),
		Key:  state.GeneratedValue(secret, corev1.TLSPrivateKeyKey),
	}
}

func serverHosts(cluster *observe.Cluster) []string {
	name := cluster.Name
	services := []string{names.WriteService(name), names.ReadOnlyService(name), names.ReadService(name)}
	var hosts []string
	for _, service := range append(services, cluster.Spec.AdditionalServiceNames()...) {
		hosts = append(hosts, serviceHosts(service, cluster)...)
	}
	return slices.Compact(append(hosts, cluster.Spec.OwnCertificates.ServerAltDNSNames...))
}

// serviceHosts has the name in cluster.local under any domain, because a cluster's DNS may answer for both.
func serviceHosts(service string, cluster *observe.Cluster) []string {
	inNamespace := service + "." + cluster.Namespace
	return slices.Compact([]string{
		service,
		inNamespace,
		inNamespace + ".svc",
		names.QualifiedHost(service, cluster.Namespace, names.UsualDomain),
		names.QualifiedHost(service, cluster.Namespace, cluster.Settings.ClusterDomain),
	})
}
