package pooler_test

import (
	"bytes"
	"crypto/x509"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
	"github.com/statehook/statehook/internal/testing/pkitest"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/pooler"
)

func pairIn(files contract.Input, cert, key string) pki.Pair {
	return pki.Pair{Cert: files[cert], Key: files[key]}
}

func (w *world) certificate(name string, isAuthority bool, issuer *pkitest.Certificate) *pkitest.Certificate {
	return pkitest.New(w.t, pkitest.Request{Now: w.Now, CommonName: name, IsAuthority: isAuthority, Issuer: issuer})
}

// requireConnection checks both ends of a connection from a PgBouncer to an instance, with these files.
func (w *world) requireConnection(bouncer, instance contract.Input) {
	w.t.Helper()
	_, err := pki.Verify(pairIn(instance, contract.CertFile, contract.KeyFile), bouncer[contract.ServerCAFile],
		x509.ExtKeyUsageServerAuth, w.Now)
	require.NoError(w.t, err)
	_, err = pki.Verify(pairIn(bouncer, contract.LookupCertFile, contract.LookupKeyFile), instance[contract.CAFile],
		x509.ExtKeyUsageClientAuth, w.Now)
	require.NoError(w.t, err)
}

func TestCertificatesAreRenewedEvenWhileTheSpecIsInvalid(t *testing.T) {
	w := readyWorld(t)
	first, pod := w.input(), w.pod()
	shown := pairIn(first, contract.CertFile, contract.KeyFile).Leaf()
	require.NoError(t, shown.VerifyHostname("pool.demo.svc"))
	require.Error(t, shown.VerifyHostname("pg-rw"))

	w.applyPooler("pgbouncer: {poolMode: statement}")
	w.requireNotReady(mc.ReasonInvalidSpec, "poolMode")
	w.Now = w.Now.Add(100 * 24 * time.Hour)
	w.MustSettle()
	w.requireConnection(w.input(), w.secret("pg-input"))
	assert.NotEqual(t, first[contract.CertFile], w.input()[contract.CertFile])
	assert.Equal(t, "session", w.settings().PoolMode)
	assert.Equal(t, pod, w.pod())
}

func TestNoChangeOfAuthorityBreaksAConnection(t *testing.T) {
	w := readyWorld(t)
	own := w.certificate("own", true, nil)
	w.putSecret("own", own.Data())
	bouncers, instances := []contract.Input{w.input()}, []contract.Input{w.secret("pg-input")}
	w.applyCluster("certificates: {serverCASecret: own, clientCASecret: own}")
	for range 6 {
		bouncers, instances = append(bouncers, w.input()), append(instances, w.secret("pg-input"))
		// Either end may lag by a minute.
		for _, bouncer := range bouncers[len(bouncers)-2:] {
			for _, instance := range instances[len(instances)-2:] {
				w.requireConnection(bouncer, instance)
			}
		}
		w.Now = w.Now.Add(time.Minute)
		w.MustSettle()
	}
	w.RequireReady(pool)
	_, err := pki.Verify(pairIn(w.input(), contract.CertFile, contract.KeyFile), own.Root,
		x509.ExtKeyUsageServerAuth, w.Now)
	require.NoError(t, err)
}

func TestAClusterWithoutTheKeyOfItsAuthority(t *testing.T) {
	w := newWorld(t)
	authority := w.certificate("own", true, nil)
	server := w.certificate("db", false, authority)
	w.putSecret("server", server.Data())
	w.putSecret("client", w.certificate(contract.ReplicationRole, false, authority).Data())
	w.applyCluster(`certificates: {serverCASecret: server, serverTLSSecret: server,
  clientCASecret: client, replicationTLSSecret: client}`)
	w.applyPooler("")
	w.requireNotReady("CannotIssue", "ca.key")
	w.RequireReady(pg)

	const withOwn = "pgbouncer: {serverTLSSecret: {name: role}}"
	w.applyPooler(withOwn)
	w.requireNotReady("SecretMissing", "Secret role")
	w.putSecret("role", w.certificate("other", false, authority).Data())
	w.requireNotReady("InvalidSecret", "common name")
	w.putSecret("role", w.certificate(contract.PoolerRole, false, authority).Data())
	w.RequireReady(pool)
	w.requireConnection(w.input(), w.secret("pg-input"))
	assert.Equal(t, server.Chain, w.input()[contract.CertFile])
	assert.Equal(t, w.input()[contract.LookupCertFile], w.input()[contract.PoolerCertFile])
	assert.Empty(t, w.Condition(pool, pooler.ConditionPausesForSwitchover))

	w.putSecret("role", w.certificate("other", false, authority).Data())
	w.applyPooler(`pgbouncer: {serverTLSSecret: {name: role}, authQuery: "SELECT $1, NULL"}`)
	w.RequireReady(pool)
	assert.Equal(t, "other", w.settings().LookupUser)
	assert.Equal(t, "CannotIssue", w.Condition(pool, pooler.ConditionPausesForSwitchover).Reason)
}

func TestSecretsAsPeopleSaveThem(t *testing.T) {
	w := readyWorld(t)
	saved := func(content []byte) []byte {
		return append([]byte("\ufeff"), bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))...)
	}
	own := w.certificate("pool", false, w.certificate("own", true, nil))
	w.putSecret("tls", map[string][]byte{
		"tls.crt": saved(own.Chain), "tls.key": saved(own.Key), "ca.crt": saved(own.Root),
	})
	w.putSecret("lookup", map[string][]byte{"username": saved([]byte("looker\n")), "password": []byte("a-password\n")})
	w.applyPooler(`pgbouncer: {clientTLSSecret: {name: tls}, clientCASecret: {name: tls},
  authQuerySecret: {name: lookup}, authQuery: "SELECT $1, NULL\n"}`)
	w.RequireReady(pool)
	files := w.input()
	assert.Equal(t, own.Chain, files[contract.CertFile])
	assert.Equal(t, own.Root, files[contract.CAFile])
	assert.Equal(t, "a-password", string(files[contract.LookupPasswordFile]))
	assert.NotContains(t, files, contract.LookupCertFile)
	assert.Equal(t, "looker", w.settings().LookupUser)

	other := w.certificate("other", false, nil)
	w.putSecret("tls", map[string][]byte{"tls.crt": own.Chain, "tls.key": other.Key, "ca.crt": own.Root})
	w.requireNotReady("InvalidSecret", "clientTLSSecret")
	assert.Equal(t, files, w.input())
}
