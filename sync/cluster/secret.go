package cluster

import (
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pki"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	passwordLength = 64
	clusterDomain  = ".svc.cluster.local"
	keyCACert      = "ca.crt"
	keyCAKey       = "ca.key"
)

func appSecret(cluster string) string    { return cluster + "-app" }
func caSecret(cluster string) string     { return cluster + "-ca" }
func serverSecret(cluster string) string { return cluster + "-server" }

func (p *planner) wantSecrets() {
	p.wantAppSecret()
	p.wantCertificates()
	for _, name := range []string{appSecret(p.cluster.Name), caSecret(p.cluster.Name), serverSecret(p.cluster.Name)} {
		if mc.Secrets.Child(p.Observed, name) == nil {
			p.res.Wait(ConditionSecretsReady, "WaitingForSecret", "Waiting for Secret %s to be created.", name)
		}
	}
	p.res.Pass(ConditionSecretsReady, "SecretsIssued", "The password and the certificates are issued.")
}

func (p *planner) wantSecret(name string, kind corev1.SecretType, data map[string]string) {
	p.res.Want(&corev1.Secret{ObjectMeta: p.retained(p.metadata(name)), Type: kind, StringData: data})
}

// secretValue is one key of an observed Secret, or nil.
func (p *planner) secretValue(name, key string) []byte {
	if secret := mc.Secrets.Child(p.Observed, name); secret != nil {
		return secret.Data[key]
	}
	return nil
}

// wantAppSecret derives every other key from the observed password, so that users may change it.
func (p *planner) wantAppSecret() {
	name, initdb := appSecret(p.cluster.Name), p.cluster.Spec.Bootstrap.InitDB
	password := string(p.secretValue(name, corev1.BasicAuthPasswordKey))
	if password == "" {
		password = p.NewPassword(passwordLength)
	}
	service, port := p.cluster.Name+"-rw", strconv.Itoa(pgpod.PostgresPort)
	escape := strings.NewReplacer(`\`, `\\`, `:`, `\:`).Replace
	data := map[string]string{
		"username": initdb.Owner, "user": initdb.Owner, "password": password, "dbname": initdb.Database, "host": service, "port": port,
		"pgpass": fmt.Sprintf("%s:%s:%s:%s:%s\n", service, port, escape(initdb.Database), escape(initdb.Owner), escape(password)),
	}
	for prefix, domain := range map[string]string{"": "", "fqdn-": clusterDomain} {
		address := url.URL{
			Scheme: "postgresql", Host: net.JoinHostPort(service+"."+p.cluster.Namespace+domain, port),
			Path: "/" + initdb.Database, RawPath: "/" + url.PathEscape(initdb.Database),
		}
		data[prefix+"jdbc-uri"] = "jdbc:" + address.String() + "?" + url.Values{"user": {initdb.Owner}, "password": {password}}.Encode()
		address.User = url.UserPassword(initdb.Owner, password)
		data[prefix+"uri"] = address.String()
	}
	p.wantSecret(name, corev1.SecretTypeBasicAuth, data)
}

// wantCertificates signs the server's certificate only with an authority that has come back in a
// request. Two calls may each generate one, and only the first is stored.
func (p *planner) wantCertificates() {
	caName, serverName := caSecret(p.cluster.Name), serverSecret(p.cluster.Name)
	issuer := pki.Issuer{Now: p.Now, Rand: p.Rand}
	authority := pki.Pair{Cert: p.secretValue(caName, keyCACert), Key: p.secretValue(caName, keyCAKey)}
	server := pki.Pair{Cert: p.secretValue(serverName, corev1.TLSCertKey), Key: p.secretValue(serverName, corev1.TLSPrivateKeyKey)}
	var err error
	if mc.Secrets.Child(p.Observed, caName) == nil {
		authority, err = issuer.NewAuthority(p.cluster.Name)
	} else {
		server, err = issuer.Server(authority, server, p.serverHosts())
	}
	if err != nil {
		p.res.Stall(ConditionSecretsReady, "InvalidAuthority", "Secret %s cannot issue certificates: %v. Repair it, or delete it to get a new authority, which clients must then trust.", caName, err)
		return
	}
	p.wantSecret(caName, corev1.SecretTypeOpaque, map[string]string{keyCACert: string(authority.Cert), keyCAKey: string(authority.Key)})
	if server.Cert != nil {
		p.wantSecret(serverName, corev1.SecretTypeTLS, map[string]string{corev1.TLSCertKey: string(server.Cert), corev1.TLSPrivateKeyKey: string(server.Key)})
	}
}

func (p *planner) serverHosts() []string {
	var hosts []string
	for _, suffix := range []string{"-rw", "-ro", "-r"} {
		service := p.cluster.Name + suffix
		inNamespace := service + "." + p.cluster.Namespace
		hosts = append(hosts, service, inNamespace, inNamespace+".svc", inNamespace+clusterDomain)
	}
	return hosts
}
