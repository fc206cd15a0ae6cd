package decide

import (
	"bytes"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// Pods get their files at different times. So a change of authority takes three steps, and each works together with
// the one before it:
//
//  1. Everyone trusts both authorities.
//  2. The new certificate is presented.
//  3. The old authority is dropped.
//
// The input Secret is the only memory of how far that has come.

const (
	// spreadTime is what a step gets to reach those who do not report: Jobs, and applications that mount a Database's
	// Secret. A kubelet refreshes their files every 60 to 90 seconds.
	spreadTime = 2 * time.Minute
	// spreadLimit ends the wait for an instance that is ready and does not apply its input.
	spreadLimit = 15 * time.Minute
)

// certificateFiles returns the managers' files, one step closer to the wanted identities.
func certificateFiles(wanted identities, state *observe.State, conditions condition.Reporter) map[string][]byte {
	present := identitiesInUse(state)
	if old := oldManager(state); old != nil && state.Spec.OwnCertificates.HasOwnAuthority() {
		// It would check the servers against the clients' authority.
		condition.ManagerTooOld(conditions.Stall, condition.CertificatesValid, old.Name,
			"cannot apply spec.certificates")
		wanted = identities{}
	}

	// The time is zero unless a change of authority is under way.
	stepAt, _ := time.Parse(time.RFC3339, string(state.InputFile(contract.RotationFile)))
	now := state.Objects.Now
	hasSpread := !stepAt.IsZero() && hasStepSpread(stepAt, state, conditions)
	next := identities{
		server: nextIdentity(present.server, wanted.server, hasSpread, now),
		client: nextIdentity(present.client, wanted.client, hasSpread, now),
	}

	files := identityFiles(next, state)
	isPending := isBehind(next.server, wanted.server) || isBehind(next.client, wanted.client)
	hasChanged := !next.server.equal(present.server) || !next.client.equal(present.client)
	isUnknown := wanted.server.Cert == nil || wanted.client.Cert == nil
	if isPending || (isUnknown && !stepAt.IsZero()) {
		if hasChanged || stepAt.IsZero() {
			stepAt = now
		}
		files[contract.RotationFile] = []byte(stepAt.UTC().Format(time.RFC3339))
	}
	reportRotation(next, wanted, state, conditions)
	return files
}

// nextIdentity takes one step. hasSpread says that everyone has the last one.
func nextIdentity(present, wanted identity, hasSpread bool, now time.Time) identity {
	if wanted.Cert == nil || present.equal(wanted) {
		return present
	}
	old, next := present.Leaf(), wanted.Leaf()
	if old == nil || now.After(old.NotAfter) {
		// There is nothing that works, and could be broken.
		return wanted
	}
	both := pki.Bundle(present.authorities, wanted.authorities)
	switch isPresented := present.hasSamePair(wanted); {
	case !isPresented && !pki.CanTrustBoth(old, next):
		return wanted
	case !bytes.Equal(both, pki.Bundle(present.authorities)):
		return identity{Pair: present.Pair, authorities: both}
	case !isPresented && (hasSpread || pki.IsRenewal(old, next)):
		return identity{Pair: wanted.Pair, authorities: present.authorities}
	case isPresented && hasSpread:
		return wanted
	}
	return present
}

func (i identity) equal(other identity) bool {
	return i.hasSamePair(other) && bytes.Equal(i.authorities, other.authorities)
}

func isBehind(next, wanted identity) bool { return wanted.Cert != nil && !next.equal(wanted) }

// hasStepSpread does not wait for a Pod that is not ready. That serves nobody, and gets the newest files in the end.
func hasStepSpread(stepAt time.Time, state *observe.State, conditions condition.Reporter) bool {
	wait := spreadTime
	if laggard(state) != nil {
		wait = spreadLimit
	}
	left := stepAt.Add(wait).Sub(state.Objects.Now)
	if left > 0 {
		conditions.ResyncAfter(left)
	}
	return left <= 0
}

// laggard returns a ready instance that has not applied the present files, or nil.
func laggard(state *observe.State) *observe.Instance {
	return runningInstances(state).First(func(one *observe.Instance) bool {
		return mc.PodReady(one.Pod) && !one.HasAppliedInput
	})
}

func oldManager(state *observe.State) *observe.Instance {
	return runningInstances(state).Lacking(contract.OwnCertificates)
}

func runningInstances(state *observe.State) observe.Instances {
	if state.Staged == nil {
		return state.Instances
	}
	return slices.Concat(state.Instances, state.Staged.Instances)
}

func reportRotation(next, wanted identities, state *observe.State, conditions condition.Reporter) {
	isAwaited := func(next, wanted identity) bool { return wanted.Cert != nil && !next.hasSamePair(wanted) }
	switch {
	case isAwaited(next.server, wanted.server) || isAwaited(next.client, wanted.client):
		who := "all Pods and Jobs, which takes two minutes"
		if one := laggard(state); one != nil {
			who = "Pod " + one.Name + ", for 15 minutes at most"
		}
		conditions.Wait(condition.CertificatesValid, "ChangingAuthority",
			"The new certificate is used once its authority is trusted. Waiting for that to reach %s.", who)
	case isBehind(next.server, wanted.server) || isBehind(next.client, wanted.client):
		conditions.Note(condition.CertificatesValid, true, "ChangingAuthority",
			"The new certificates are in use. The former authority is trusted for a few more minutes.")
	case state.Spec.OwnCertificates.HasOwnAuthority() && wanted.server.Cert != nil && wanted.client.Cert != nil:
		conditions.Note(condition.CertificatesValid, true, "CertificatesValid",
			"The certificates of spec.certificates are valid.")
	}
}

func identitiesInUse(state *observe.State) identities {
	server := identity{
		Pair:        pki.Pair{Cert: state.InputFile(contract.CertFile), Key: state.InputFile(contract.KeyFile)},
		authorities: state.InputFile(contract.ServerCAFile),
	}
	client := identity{
		Pair: pki.Pair{
			Cert: state.InputFile(contract.ReplicationCertFile),
			Key:  state.InputFile(contract.ReplicationKeyFile),
		},
		authorities: state.InputFile(contract.CAFile),
	}
	if server.authorities == nil {
		server.authorities = client.authorities
	}
	return identities{server: server, client: client}
}

// identityFiles never takes a file away again, because a running Job may have its path.
func identityFiles(next identities, state *observe.State) map[string][]byte {
	files := map[string][]byte{
		contract.CAFile:              next.client.authorities,
		contract.CertFile:            next.server.Cert,
		contract.KeyFile:             next.server.Key,
		contract.ReplicationCertFile: next.client.Cert,
		contract.ReplicationKeyFile:  next.client.Key,
	}
	differ := !bytes.Equal(next.server.authorities, next.client.authorities)
	if state.InputFile(contract.ServerCAFile) != nil || differ {
		files[contract.ServerCAFile] = next.server.authorities
	}
	mayChange := state.Spec.OwnCertificates.HasOwnAuthority() && oldManager(state) == nil
	if state.InputFile(contract.ClusterUIDFile) != nil || mayChange {
		files[contract.ClusterUIDFile] = []byte(state.UID)
	}
	return files
}

// trustServer tells Databases how to check the server.
func trustServer(admin *plan.Admin, wanted identity, state *observe.State) {
	present := identitiesInUse(state).server
	admin.CACert = present.authorities

	host := names.WriteService(state.Name) + "." + state.Namespace + ".svc"
	lacksHost := func(pair pki.Pair) bool {
		leaf := pair.Leaf()
		return leaf != nil && leaf.VerifyHostname(host) != nil
	}
	// The primary may still present an earlier certificate.
	lackedHost := state.GeneratedValue(names.AdminSecret(state.Name), names.SSLModeKey) != nil && laggard(state) != nil
	admin.SkipsHostName = lacksHost(present.Pair) || lacksHost(wanted.Pair) || lackedHost
}
