package pooler

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// maxInputBytes leaves room for the copy of the Secret, in base64, that Metacontroller keeps in an annotation.
const maxInputBytes = 180 << 10

// requiredFiles are those without which PgBouncer cannot start.
var requiredFiles = []string{contract.CertFile, contract.KeyFile, contract.CAFile, contract.ServerCAFile}

// input is the files of the Pods while they are gathered. A file whose source is missing stays as it was.
type input struct {
	files contract.Input
	own   ownSecrets
	// answer is empty while the Cluster has given none.
	answer cluster.PoolerAnswer
	res    *mc.Response
}

// gatherInput returns nil until PgBouncer has all that it needs to start.
func gatherInput(req *Request, answer *cluster.PoolerAnswer, res *mc.Response) contract.Input {
	spec := &req.Parent.Spec
	name := contract.PoolerInputName(req.Parent.Name)
	var stored contract.Input
	if secret := mc.Secrets.Child(req.Observed, name); secret != nil {
		stored = secret.Data
	}
	in := input{files: contract.Input{}, own: ownSecrets{req, res}, res: res}
	maps.Copy(in.files, stored)
	if answer != nil {
		in.answer = *answer
	}

	in.takeAuthority(contract.CAFile, "clientCASecret", spec.PgBouncer.ClientCASecret)
	in.takeAuthority(contract.ServerCAFile, "serverCASecret", spec.PgBouncer.ServerCASecret)
	in.takeServerPair(spec.PgBouncer.ClientTLSSecret)
	in.takeIssued(contract.PoolerCertFile, contract.PoolerKeyFile)
	settings := newSettings(spec)
	settings.LookupUser, settings.LookupQuery = in.takeLookup(&spec.PgBouncer)
	in.files[contract.PoolerSettingsFile], _ = json.Marshal(settings)

	switch {
	case !in.isComplete(settings):
		in.awaitCertificates()
		return nil
	case size(in.files) > maxInputBytes:
		res.Stall(ConditionSecretsReady, "InputTooLarge",
			"Secret %s has room for 180 KiB of authorities and settings. Shorten them.", name)
		return nil
	case !maps.EqualFunc(stored, in.files, bytes.Equal):
		res.Wait(ConditionSecretsReady, "WaitingForSecret",
			"Waiting for Secret %s to take the settings and the certificates.", name)
	default:
		res.Pass(ConditionSecretsReady, "SecretsIssued", "The Pods have their certificates.")
	}
	return in.files
}

func inputSecret(parent *v1alpha1.Pooler, files contract.Input) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metadata(parent, contract.PoolerInputName(parent.Name)), Data: files}
}

func newSettings(spec *v1alpha1.PoolerSpec) contract.PoolerSettings {
	_, reloaded := spec.PgBouncer.SplitParameters()
	return contract.PoolerSettings{
		Host:       clusterService(spec),
		Type:       string(spec.Type),
		PoolMode:   spec.PgBouncer.PoolMode,
		Parameters: reloaded,
		HBA:        spec.PgBouncer.PgHBA,
		Paused:     spec.PgBouncer.Paused,
		MetricsTLS: spec.Monitoring.TLS.Enabled,
	}
}

// readSettings returns empty ones for a file that is missing or damaged.
func readSettings(files contract.Input) contract.PoolerSettings {
	var settings contract.PoolerSettings
	_ = json.Unmarshal(files[contract.PoolerSettingsFile], &settings)
	return settings
}

func (in *input) isComplete(settings contract.PoolerSettings) bool {
	for _, file := range requiredFiles {
		if len(in.files[file]) == 0 {
			return false
		}
	}
	return settings.LookupUser != ""
}

func size(files contract.Input) (total int) {
	for _, content := range files {
		total += len(content)
	}
	return total
}

func (in *input) awaitCertificates() {
	in.res.Wait(ConditionSecretsReady, "WaitingForCertificates",
		"Waiting for the Cluster to issue the certificates. If this lasts, see its conditions.")
}

func (in *input) takeAuthority(file, field string, ref *api.LocalRef) {
	authority := in.answer.Files[file]
	if ref != nil {
		authority = in.own.authority(field, ref)
	}
	if len(authority) > 0 {
		in.files[file] = authority
	}
}

// takeIssued copies a pair from the Cluster's answer, and reports whether that has it.
func (in *input) takeIssued(certFile, keyFile string) bool {
	return in.takePair(certFile, keyFile, pki.Pair{Cert: in.answer.Files[certFile], Key: in.answer.Files[keyFile]})
}

func (in *input) takePair(certFile, keyFile string, pair pki.Pair) bool {
	if len(pair.Cert) == 0 || len(pair.Key) == 0 {
		return false
	}
	in.files[certFile], in.files[keyFile] = pair.Cert, pair.Key
	return true
}

// takeServerPair takes what PgBouncer shows its clients.
func (in *input) takeServerPair(ref *api.LocalRef) {
	switch {
	case ref != nil:
		in.takePair(contract.CertFile, contract.KeyFile, in.own.pair("clientTLSSecret", ref))
	case in.takeIssued(contract.CertFile, contract.KeyFile):
	case in.answer.ServerProblem != "":
		in.res.Hold(ConditionSecretsReady, "CannotIssue", "PgBouncer has no certificate to show its clients. %s "+
			"To bring one, set spec.pgbouncer.clientTLSSecret.", in.answer.ServerProblem)
	default:
		in.awaitCertificates()
	}
}

// takeLookup takes the login that looks passwords up, and returns its role and its query. All three change together.
func (in *input) takeLookup(spec *v1alpha1.PgBouncer) (user, query string) {
	login := in.own.login(spec)
	if spec.AuthQuerySecret == nil && spec.ServerTLSSecret == nil {
		login = in.issuedLogin()
	} else if in.answer.RoleProblem != "" && login.user != contract.PoolerRole {
		in.res.Warn(ConditionPausesForSwitchover, "CannotIssue",
			"The Pods hear of a switchover as the role %s, which has no certificate. %s",
			contract.PoolerRole, in.answer.RoleProblem)
	}
	if login.user == "" {
		last := readSettings(in.files)
		return last.LookupUser, last.LookupQuery
	}

	for _, file := range []string{contract.LookupCertFile, contract.LookupKeyFile, contract.LookupPasswordFile} {
		delete(in.files, file)
	}
	in.takePair(contract.LookupCertFile, contract.LookupKeyFile, login.pair)
	if login.user == contract.PoolerRole {
		in.takePair(contract.PoolerCertFile, contract.PoolerKeyFile, login.pair)
	}
	if login.password != "" {
		in.files[contract.LookupPasswordFile] = []byte(login.password)
	}
	if spec.AuthQuery == "" {
		return login.user, contract.LookupQuery
	}
	return login.user, strings.TrimSpace(spec.AuthQuery)
}

func (in *input) issuedLogin() login {
	issued := pki.Pair{Cert: in.answer.Files[contract.PoolerCertFile], Key: in.answer.Files[contract.PoolerKeyFile]}
	switch {
	case len(issued.Cert) > 0:
		return login{user: contract.PoolerRole, pair: issued}
	case in.answer.RoleProblem != "":
		in.res.Hold(ConditionSecretsReady, "CannotIssue", "The role %[1]s has no certificate. %[2]s "+
			"To bring one with the common name %[1]s, set spec.pgbouncer.serverTLSSecret.",
			contract.PoolerRole, in.answer.RoleProblem)
	default:
		in.awaitCertificates()
	}
	return login{}
}
