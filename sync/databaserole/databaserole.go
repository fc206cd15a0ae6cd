// Package databaserole is the sync hook of a DatabaseRole. It sends no SQL: it asks the Cluster for the role, and
// repeats the answer. The primary's manager does the work, as for spec.managed.roles.
package databaserole

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/request"
)

// The conditions of a DatabaseRole, beside the ones that every kind has.
const (
	ConditionApplied      = request.ConditionApplied
	ConditionSecretsReady = cluster.ConditionSecretsReady
)

// Request is a call for a DatabaseRole.
type Request = mc.Request[*v1alpha1.DatabaseRole]

// Type is the parent kind.
var Type = cluster.DatabaseRoles

// Customize relates the Cluster, its answers, and the Secrets that are read or whose names are needed.
func Customize(parent *v1alpha1.DatabaseRole) []mc.Rule {
	secrets := []string{requestName(parent)}
	entry := parent.Entry()
	if entry.PasswordSecret != nil {
		secrets = append(secrets, entry.PasswordSecret.Name)
	}
	if entry.IsCertified() {
		secrets = append(secrets, entry.ClientCertificate.SecretName)
	}
	return request.Rules(parent.Namespace, parent.Spec.Cluster.Name, secrets...)
}

// Sync asks for the role. A Secret that cannot be used holds up only the password or the certificate.
func Sync(_ context.Context, req *Request, res *mc.Response) {
	entry := req.Parent.Entry()
	var password []byte
	if entry.PasswordSecret != nil {
		password = cluster.RolePassword(entry, relatedSecret(req, entry.PasswordSecret.Name), res)
	}
	if entry.IsCertified() && isStrangers(req, entry.ClientCertificate.SecretName) {
		res.Stall(ConditionSecretsReady, mc.ReasonNameConflict,
			"Secret %s is not the Cluster's, so it gets no certificate. Delete it, or set "+
				"spec.clientCertificate.secretName.", entry.ClientCertificate.SecretName)
		entry.ClientCertificate = nil
	}

	answer := Ask(req, res, entry, password)
	request.Report(res, ConditionApplied, answer)
	if answer.Applied && entry.IsCertified() {
		if name := entry.ClientCertificate.SecretName; relatedSecret(req, name) == nil {
			res.Hold(ConditionSecretsReady, "WaitingForSecret",
				"Waiting for the Cluster to issue the certificate in Secret %s. If this lasts, see its conditions.",
				name)
		}
	}
}

func relatedSecret(req *Request, name string) *corev1.Secret {
	return mc.Secrets.Related(req.Observed, req.Parent.Namespace, name)
}

// isStrangers looks out for the Cluster, which does not relate the name, and would fail to create the Secret.
func isStrangers(req *Request, name string) bool {
	secret := relatedSecret(req, name)
	return secret != nil && secret.Labels[cluster.Type.ParentLabel()] != mc.LabelValue(req.Parent.Spec.Cluster.Name)
}

// Ask wants the request for an entry, and returns what has become of it so far.
func Ask(req *Request, res *mc.Response, entry v1alpha1.ManagedRole, password []byte) cluster.Answer {
	return request.Ask(req.Observed, res, request.Question{
		Parent:   req.Parent,
		Cluster:  req.Parent.Spec.Cluster.Name,
		Secret:   requestName(req.Parent),
		Content:  cluster.RequestContent{Role: entry},
		Password: password,
	})
}

func requestName(parent *v1alpha1.DatabaseRole) string { return parent.Name + "-role-request" }
