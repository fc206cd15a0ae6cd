package decide

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"maps"
	"slices"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// servePoolers gives each of the Cluster's Poolers its certificates, and has the managers let their role in.
// It sets no condition: what goes wrong here is the Pooler's to report.
func servePoolers(state *observe.State, d *draft) {
	poolers := state.PoolerNames()
	d.poolers.Exist = len(poolers) > 0
	d.Credentials.Poolers = map[string]plan.PoolerAnswer{}
	for _, pooler := range poolers {
		d.Credentials.Poolers[pooler] = answerPooler(pooler, state)
	}
	for _, secret := range mc.Secrets.Children(state.Objects) {
		pooler, isAnswer := secret.Labels[names.PoolerAnswerLabel]
		isLeftOver := isAnswer && secret.Name == names.PoolerAnswer(pooler) && !slices.Contains(poolers, pooler)
		if isLeftOver && !state.SpecInvalid {
			d.Release(secret)
		}
	}
}

func answerPooler(pooler string, state *observe.State) plan.PoolerAnswer {
	answer := record.PoolerAnswer{
		Hibernates: hibernates(state),
		HasPrimary: state.Primary != nil,
		IsReplica:  state.Spec.IsReplicaCluster(),
	}
	if old := state.Instances.Lacking(contract.Pooling); old != nil {
		answer.OldManager = old.Name
	}
	inUse := identitiesInUse(state)
	files := contract.Input{contract.CAFile: inUse.client.authorities, contract.ServerCAFile: inUse.server.authorities}
	if inUse.server.Cert != nil && inUse.client.Cert != nil {
		var server, role pki.Pair
		server, answer.ServerProblem = poolerServerPair(pooler, inUse.server, state)
		role, answer.RoleProblem = poolerRolePair(pooler, inUse.client, state)
		files[contract.CertFile], files[contract.KeyFile] = server.Cert, server.Key
		files[contract.PoolerCertFile], files[contract.PoolerKeyFile] = role.Cert, role.Key
	}
	maps.DeleteFunc(files, func(_ string, content []byte) bool { return len(content) == 0 })
	return plan.PoolerAnswer{Files: files, Facts: record.Encode(answer)}
}

// poolerServerPair is what PgBouncer shows its clients. Where it can, it keeps PostgreSQL's own key from the Pooler.
func poolerServerPair(pooler string, servers identity, state *observe.State) (pair pki.Pair, problem string) {
	own := &state.Spec.OwnCertificates
	if own.ServerTLSSecret != "" {
		// Only the user knows which names the clients use.
		return servers.Pair, ""
	}
	hosts := serviceHosts(pooler, &state.Cluster)
	return poolerCertificate{
		secret:       names.PoolerAnswer(pooler),
		certFile:     contract.CertFile,
		keyFile:      contract.KeyFile,
		ownAuthority: own.ServerCASecret,
		usage:        x509.ExtKeyUsageServerAuth,
		issue: func(authority, current pki.Pair) (pki.Pair, error) {
			return issuerOf(state).Server(authority, current, slices.Concat(hosts, own.ServerAltDNSNames))
		},
	}.follow(servers, state)
}

func poolerRolePair(pooler string, replicas identity, state *observe.State) (pair pki.Pair, problem string) {
	return poolerCertificate{
		secret:       names.PoolerAnswer(pooler),
		certFile:     contract.PoolerCertFile,
		keyFile:      contract.PoolerKeyFile,
		ownAuthority: state.Spec.OwnCertificates.ClientCASecret,
		usage:        x509.ExtKeyUsageClientAuth,
		issue: func(authority, current pki.Pair) (pki.Pair, error) {
			return issuerOf(state).Client(authority, current, contract.PoolerRole)
		},
	}.follow(replicas, state)
}

// poolerCertificate is one that the Cluster issues into its answer.
type poolerCertificate struct {
	secret, certFile, keyFile string
	ownAuthority              string
	usage                     x509.ExtKeyUsage
	issue                     func(authority, current pki.Pair) (pki.Pair, error)
}

// follow renews the certificate. It moves to a new authority when the instances' own does, since all then trust that.
// While it cannot issue a better one, it keeps one that still works.
func (c poolerCertificate) follow(instances identity, state *observe.State) (pair pki.Pair, problem string) {
	works := func(pair pki.Pair) bool {
		_, err := pki.Verify(pair, instances.authorities, c.usage, state.Objects.Now)
		return err == nil
	}
	current := pki.Pair{
		Cert: state.GeneratedValue(c.secret, c.certFile),
		Key:  state.GeneratedValue(c.secret, c.keyFile),
	}
	next, problem := c.renew(current, state)
	isChangingAuthority := state.InputFile(contract.RotationFile) != nil
	switch {
	case works(next) && (!isChangingAuthority || haveSameIssuer(next, instances.Pair)):
		return next, ""
	case works(current):
		return current, ""
	case works(next):
		return next, ""
	}
	return pki.Pair{}, problem
}

func (c poolerCertificate) renew(current pki.Pair, state *observe.State) (pair pki.Pair, problem string) {
	// The Cluster itself may not need the authority's key, and so must not report that it is missing.
	var findings mc.Response
	signer := findAuthority(c.ownAuthority, c.secret, state, &findings)
	if signer == nil {
		if found := findings.Reported(condition.CertificatesValid); found != nil {
			problem = found.Message
		}
		return pki.Pair{}, problem
	}
	pair, err := c.issue(signer.Pair, current)
	if err != nil {
		return pki.Pair{}, fmt.Sprintf("Secret %s cannot issue certificates: %v.", signer.secret, err)
	}
	return pair, ""
}

func haveSameIssuer(one, other pki.Pair) bool {
	a, b := one.Leaf(), other.Leaf()
	return a != nil && b != nil && bytes.Equal(a.RawIssuer, b.RawIssuer) &&
		bytes.Equal(a.AuthorityKeyId, b.AuthorityKeyId)
}
