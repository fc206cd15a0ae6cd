package build

import (
	"net"
	"net/url"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

func secrets(cluster *observe.Cluster, wanted plan.Credentials) []mc.Object {
	var children []mc.Object
	add := func(name string, secret *corev1.Secret) {
		metadata, isKept := wanted.KeptMetadata[name]
		if !isKept {
			metadata = retainedMetadata(cluster, name)
		}
		secret.ObjectMeta = metadata
		children = append(children, secret)
	}
	for _, login := range wanted.Logins {
		add(login.Secret, loginSecret(cluster, login))
	}
	if wanted.Admin != nil {
		add(names.AdminSecret(cluster.Name), adminSecret(wanted.Admin))
	}
	if wanted.Authority != nil {
		add(names.CASecret(cluster.Name), authoritySecret(wanted.Authority))
	}
	for _, certificate := range wanted.Certificates {
		add(certificate.Secret, certificateSecret(certificate.Pair))
	}
	if wanted.Input != nil {
		add(names.InputSecret(cluster.Name), &corev1.Secret{Type: corev1.SecretTypeOpaque, Data: wanted.Input})
	}
	return append(children, poolerAnswers(cluster, wanted.Poolers)...)
}

// escapePgpass escapes a field of a .pgpass file.
var escapePgpass = strings.NewReplacer(`\`, `\\`, `:`, `\:`).Replace

// loginSecret spells one login in the forms that clients read.
func loginSecret(cluster *observe.Cluster, login plan.Login) *corev1.Secret {
	host := names.WriteService(cluster.Name)
	port := strconv.Itoa(contract.PostgresPort)
	pgpass := []string{host, port, escapePgpass(login.Database), escapePgpass(login.Role), escapePgpass(login.Password)}
	data := map[string]string{
		"username": login.Role,
		"user":     login.Role,
		"password": login.Password,
		"dbname":   login.Database,
		"host":     host,
		"port":     port,
		"pgpass":   strings.Join(pgpass, ":") + "\n",
	}
	inNamespace := host + "." + cluster.Namespace
	data["uri"], data["jdbc-uri"] = loginURIs(login, net.JoinHostPort(inNamespace, port))
	qualified := names.QualifiedHost(host, cluster.Namespace, cluster.Settings.ClusterDomain)
	data["fqdn-uri"], data["fqdn-jdbc-uri"] = loginURIs(login, net.JoinHostPort(qualified, port))
	return &corev1.Secret{Type: corev1.SecretTypeBasicAuth, StringData: data}
}

func loginURIs(login plan.Login, hostAndPort string) (libpq, jdbc string) {
	address := url.URL{
		Scheme:  "postgresql",
		Host:    hostAndPort,
		Path:    "/" + login.Database,
		RawPath: "/" + url.PathEscape(login.Database),
	}
	query := url.Values{"user": {login.Role}, "password": {login.Password}}
	jdbc = "jdbc:" + address.String() + "?" + query.Encode()
	address.User = url.UserPassword(login.Role, login.Password)
	return address.String(), jdbc
}

// adminSecret has a copy of the authority's certificate, so that no Database has to relate the Secret with its key.
func adminSecret(admin *plan.Admin) *corev1.Secret {
	data := map[string]string{
		corev1.BasicAuthUsernameKey: contract.AdminRole,
		corev1.BasicAuthPasswordKey: admin.Password,
	}
	if admin.CACert != nil {
		data[names.CACertKey] = string(admin.CACert)
	}
	if admin.SkipsHostName {
		data[names.SSLModeKey] = "verify-ca"
	}
	return &corev1.Secret{Type: corev1.SecretTypeBasicAuth, StringData: data}
}

func authoritySecret(authority *pki.Pair) *corev1.Secret {
	return &corev1.Secret{Type: corev1.SecretTypeOpaque, StringData: map[string]string{
		names.CACertKey:       string(authority.Cert),
		names.CAPrivateKeyKey: string(authority.Key),
	}}
}

func certificateSecret(pair pki.Pair) *corev1.Secret {
	return &corev1.Secret{Type: corev1.SecretTypeTLS, StringData: map[string]string{
		corev1.TLSCertKey:       string(pair.Cert),
		corev1.TLSPrivateKeyKey: string(pair.Key),
	}}
}
