// Package pooler is the sync hook of a Pooler. It asks the Cluster for certificates, hands them and the settings to
// the managers in PgBouncer's Pods as the files of one Secret, and makes conditions of what those report.
//
// It has no part in the pause around a switchover. The Pods arrange that with the instances.
package pooler

import (
	"context"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// The conditions of a Pooler, beside the ones that every kind has.
const (
	// ConditionClusterReady says whether the Cluster exists, and can take PgBouncer's connections.
	ConditionClusterReady = "ClusterReady"
	// ConditionSecretsReady says whether the Pods have their certificates.
	ConditionSecretsReady = cluster.ConditionSecretsReady
	// ConditionInstancesReady says whether all Pods are current, and in the Service.
	ConditionInstancesReady = cluster.ConditionInstancesReady
	// ConditionConfigApplied says whether every PgBouncer runs with the spec's settings.
	ConditionConfigApplied = cluster.ConditionConfigApplied
	// ConditionLoginsWork says whether every PgBouncer can look a password up.
	ConditionLoginsWork = "LoginsWork"
	// ConditionPausesForSwitchover is present while the Pods cannot. It has no bearing on Ready.
	ConditionPausesForSwitchover = "PausesForSwitchover"
	// ConditionMonitoring is present while spec.monitoring does not work. It has no bearing on Ready.
	ConditionMonitoring = cluster.ConditionMonitoring
	// ConditionSafeSettings is present while a setting weakens a safety rule. It has no bearing on Ready.
	ConditionSafeSettings = cluster.ConditionSafeSettings
)

// Request is a call for a Pooler.
type Request = mc.Request[*v1alpha1.Pooler]

var (
	// Type is the parent kind.
	Type = cluster.Poolers
	// Children are the kinds that a Pooler owns.
	Children = []mc.Resource{
		mc.Secrets.Resource,
		mc.ConfigMaps.Resource,
		mc.Services.Resource,
		mc.ServiceAccounts.Resource,
		mc.Roles.Resource,
		mc.RoleBindings.Resource,
		mc.Budgets.Resource,
		mc.Deployments.Resource,
		foreign.PodMonitors.Resource,
	}
	// Related are the other kinds that it reads.
	Related = []mc.Resource{
		cluster.Sources.Resource,
		mc.Pods.Resource,
		cluster.ImageCatalogs.Resource,
		cluster.ClusterImageCatalogs.Resource,
	}
)

// Syncer has the service's own settings.
type Syncer struct {
	// OperatorImage holds the manager binary.
	OperatorImage string
	// AssignedUsers runs the Pods as the user that OpenShift assigns to their namespace.
	AssignedUsers bool
}

// Customize relates the Cluster and its answer, the Pods, what the spec refers to, and the children's names.
func Customize(parent *v1alpha1.Pooler) []mc.Rule {
	name, namespace := parent.Name, parent.Namespace
	secrets := append(ownSecretNames(&parent.Spec.PgBouncer),
		requestName(name), contract.PoolerInputName(name), cluster.PoolerAnswerName(name))
	return append(catalogRules(parent),
		cluster.Type.Named(namespace, parent.Spec.Cluster.Name),
		mc.Pods.Labelled(namespace, selector(parent)),
		mc.Secrets.Named(namespace, secrets...),
		mc.ConfigMaps.Named(namespace, contract.PoolerReportsName(name)),
		mc.Services.Named(namespace, name),
		mc.ServiceAccounts.Named(namespace, name),
		mc.Roles.Named(namespace, name),
		mc.RoleBindings.Named(namespace, name),
		mc.Budgets.Named(namespace, name),
		mc.Deployments.Named(namespace, name),
		foreign.PodMonitors.Named(namespace, name))
}

// Sync asks for the children of a valid spec. The order says whose condition Ready repeats.
func (s Syncer) Sync(_ context.Context, req *Request, res *mc.Response) {
	parent := req.Parent
	res.Want(request(parent))
	answer := askCluster(req, res)
	files := gatherInput(req, answer, res)
	if files != nil {
		res.Want(inputSecret(parent, files))
	}

	res.Want(service(parent), budget(parent), reports(req))
	grantAccess(req, res)
	offerPodMonitor(req, res)
	warnOfUnsafeSettings(parent, res)

	image := resolveImage(req, res)
	status := v1alpha1.PoolerStatus{Image: image.name}
	if observed := mc.Deployments.Child(req.Observed, parent.Name); observed != nil {
		status.Instances, status.ReadyInstances = observed.Status.Replicas, observed.Status.ReadyReplicas
	}
	res.SetStatus(&status)
	if files == nil || image.name == "" {
		return
	}
	wanted := s.deployment(req, image, readSettings(files).LookupUser)
	res.Want(wanted)
	reportManagers(req, files, answer, res)
	reportDeployment(req, wanted, res)
}

// KeepRunning is called while the spec is invalid. It passes on renewed certificates, by the last valid spec.
func KeepRunning(_ context.Context, req *Request, res *mc.Response) {
	last := lastValid(req)
	if last == nil {
		return
	}
	asBefore := &Request{Observed: req.Observed, Parent: last}
	// The last valid spec's Secrets may no longer be related, so what it finds missing means nothing.
	var unreported mc.Response
	if files := gatherInput(asBefore, askCluster(asBefore, &unreported), &unreported); files != nil {
		res.Want(inputSecret(last, files))
	}
}
