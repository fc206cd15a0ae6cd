package pooler

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
	mc "github.com/statehook/statehook/metacontroller"
)

const authorityKey = "ca.crt"

// ownSecretNames are the Secrets that spec.pgbouncer names.
func ownSecretNames(spec *v1alpha1.PgBouncer) (names []string) {
	refs := []*api.LocalRef{
		spec.AuthQuerySecret, spec.ServerTLSSecret, spec.ServerCASecret, spec.ClientTLSSecret, spec.ClientCASecret,
	}
	for _, ref := range refs {
		if ref != nil {
			names = append(names, ref.Name)
		}
	}
	return names
}

// ownSecrets reads those Secrets. Each method reports one that cannot be used, and then returns a zero value.
type ownSecrets struct {
	req *Request
	res *mc.Response
}

// login is the role that looks passwords up, with the certificate that PgBouncer shows PostgreSQL, if there is one.
type login struct {
	user, password string
	pair           pki.Pair
}

func (o ownSecrets) data(ref *api.LocalRef) map[string][]byte {
	if secret := mc.Secrets.Related(o.req.Observed, o.req.Parent.Namespace, ref.Name); secret != nil {
		return secret.Data
	}
	return nil
}

func (o ownSecrets) has(field string, ref *api.LocalRef, keys ...string) bool {
	for _, key := range keys {
		if len(o.data(ref)[key]) == 0 {
			o.res.Hold(ConditionSecretsReady, "SecretMissing",
				"spec.pgbouncer.%s needs the key %s of Secret %s. Create it.", field, key, ref.Name)
			return false
		}
	}
	return true
}

func (o ownSecrets) refuse(field string, ref *api.LocalRef, why string) {
	o.res.Hold(ConditionSecretsReady, "InvalidSecret",
		"Secret %s cannot serve as spec.pgbouncer.%s: %s. The Pods keep what they have until it is corrected.",
		ref.Name, field, why)
}

func (o ownSecrets) authority(field string, ref *api.LocalRef) []byte {
	if !o.has(field, ref, authorityKey) {
		return nil
	}
	bundle := pki.Bundle(o.data(ref)[authorityKey])
	if !x509.NewCertPool().AppendCertsFromPEM(bundle) {
		o.refuse(field, ref, "ca.crt holds no certificate in PEM")
		return nil
	}
	return bundle
}

func (o ownSecrets) pair(field string, ref *api.LocalRef) pki.Pair {
	if !o.has(field, ref, corev1.TLSCertKey, corev1.TLSPrivateKeyKey) {
		return pki.Pair{}
	}
	pair := pki.Pair{Cert: o.data(ref)[corev1.TLSCertKey], Key: o.data(ref)[corev1.TLSPrivateKeyKey]}.Clean()
	if _, err := tls.X509KeyPair(pair.Cert, pair.Key); err != nil || pair.Leaf() == nil {
		o.refuse(field, ref, "tls.key is not the unencrypted key, in PEM, of the first certificate in tls.crt")
		return pki.Pair{}
	}
	if end := pair.Leaf().NotAfter; o.req.Now.After(end) {
		o.refuse(field, ref, "its certificate has expired at "+end.Format(time.RFC3339))
		return pki.Pair{}
	}
	return pair
}

// login is zero, too, for a spec that names none.
func (o ownSecrets) login(spec *v1alpha1.PgBouncer) login {
	var shown login
	if spec.ServerTLSSecret != nil {
		shown = o.certifiedLogin("serverTLSSecret", spec.ServerTLSSecret)
		if shown.user == "" {
			return login{}
		}
	}
	switch ref := spec.AuthQuerySecret; {
	case ref == nil && spec.ServerTLSSecret != nil && spec.AuthQuery == "" && shown.user != contract.PoolerRole:
		o.refuse("serverTLSSecret", spec.ServerTLSSecret,
			"without authQuery, its common name must be "+contract.PoolerRole)
		return login{}
	case ref == nil:
		return shown
	case len(o.data(ref)[corev1.TLSCertKey]) == 0:
		withPassword := o.passwordLogin("authQuerySecret", ref)
		withPassword.pair = shown.pair
		return withPassword
	case spec.ServerTLSSecret != nil && spec.ServerTLSSecret.Name != ref.Name:
		o.refuse("authQuerySecret", ref, "PgBouncer has one certificate for PostgreSQL, which is serverTLSSecret's")
		return login{}
	default:
		return o.certifiedLogin("authQuerySecret", ref)
	}
}

func (o ownSecrets) certifiedLogin(field string, ref *api.LocalRef) login {
	pair := o.pair(field, ref)
	if pair.Cert == nil {
		return login{}
	}
	user := pair.Leaf().Subject.CommonName
	if user == "" || hasLineBreak(user) {
		o.refuse(field, ref, "the common name of its certificate must name a role")
		return login{}
	}
	return login{user: user, pair: pair}
}

func (o ownSecrets) passwordLogin(field string, ref *api.LocalRef) login {
	if !o.has(field, ref, corev1.BasicAuthUsernameKey, corev1.BasicAuthPasswordKey) {
		return login{}
	}
	found := login{
		user:     usertext.Line(o.data(ref)[corev1.BasicAuthUsernameKey]),
		password: usertext.Line(o.data(ref)[corev1.BasicAuthPasswordKey]),
	}
	if found.user == "" || found.password == "" || hasLineBreak(found.user+found.password) {
		o.refuse(field, ref, "username and password must each be one line")
		return login{}
	}
	return found
}

func hasLineBreak(text string) bool { return strings.ContainsAny(text, "\r\n\x00") }
