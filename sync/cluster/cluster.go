// Package cluster decides which children a PostgreSQL Cluster has. It never decides who is primary:
// the managers in the Pods do that.
package cluster

import (
	"context"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// Type is the parent kind.
var Type = mc.NewType[v1alpha1.Cluster](mc.Resource{APIVersion: v1alpha1.APIVersion, Kind: "Cluster", Plural: "clusters"})

// Children and Related are the kinds that a Cluster owns, and the others that it reads.
var (
	Children = []mc.Resource{
		mc.Claims.Resource, mc.Secrets.Resource, mc.ConfigMaps.Resource, mc.Services.Resource,
		mc.ServiceAccounts.Resource, mc.Roles.Resource, mc.RoleBindings.Resource, mc.Jobs.Resource, mc.Pods.Resource,
	}
	Related = []mc.Resource{mc.StorageClasses.Resource}
)

// The conditions of a Cluster, beside the ones that every kind has.
const (
	ConditionSecretsReady   = "SecretsReady"
	ConditionVolumesReady   = "VolumesReady"
	ConditionVolumesSized   = "VolumesSized"
	ConditionInitialized    = "Initialized"
	ConditionConfigApplied  = "ConfigApplied"
	ConditionInstancesReady = "InstancesReady"
)

// Request is a hook call for a Cluster.
type Request = mc.Request[*v1alpha1.Cluster]

// Settings are the service's own, and apply to every Cluster.
type Settings struct {
	// OperatorImage holds the manager binary.
	OperatorImage string
	// OperatorVersion is recorded on the children.
	OperatorVersion string
	// CreateAnyService adds the Service <name>-any, and makes it the subdomain of the Pods.
	CreateAnyService bool
}

// planner works out one response.
type planner struct {
	Settings
	*mc.Observed
	res *mc.Response
	// cluster has the spec to act on, which is the last valid one during a hold.
	cluster *v1alpha1.Cluster
}

// Customize relates the names that the Cluster needs, so that a stranger who has one is noticed.
func (Settings) Customize(cluster *v1alpha1.Cluster) []mc.Rule {
	name, namespace, first := cluster.Name, cluster.Namespace, firstInstance(cluster)
	var claims []string
	for _, volume := range first.volumes {
		claims = append(claims, volume.claim)
	}
	return []mc.Rule{
		mc.StorageClasses.Labelled("", nil),
		mc.Claims.Named(namespace, claims...),
		mc.Secrets.Named(namespace, appSecret(name), caSecret(name), serverSecret(name)),
		mc.ConfigMaps.Named(namespace, configMap(name)),
		mc.Services.Named(namespace, name+"-rw", name+"-ro", name+"-r", anyService(name)),
		mc.ServiceAccounts.Named(namespace, name),
		mc.Roles.Named(namespace, name),
		mc.RoleBindings.Named(namespace, name),
		mc.Jobs.Named(namespace, first.initJob()),
		mc.Pods.Named(namespace, first.name),
	}
}

// Sync asks for the children of a valid spec.
func (s Settings) Sync(ctx context.Context, req *Request, res *mc.Response) {
	p := &planner{s, req.Observed, res, req.Parent}
	if last := p.lastValid(); last != nil && len(p.filledClaims()) > 0 {
		if errs := req.Parent.Spec.ValidateChange(&last.Spec); len(errs) > 0 {
			res.RefuseSpec(errs.ToAggregate())
			s.KeepRunning(ctx, req, res)
			return
		}
	}
	if p.holdForUnknownOwner() {
		return
	}
	first := firstInstance(p.cluster)
	p.wantSecrets()
	p.wantServices()
	p.wantRBAC(first)
	if !p.holdForLostData() {
		p.wantClaims(first)
		p.wantBootstrap(first)
		p.wantPod(first)
	}
	p.setStatus(first)
	p.wantConfigMap(first)
}

// KeepRunning is all that happens while the spec is invalid: a ready volume that has lost its Pod
// gets one, from the last valid spec.
func (s Settings) KeepRunning(_ context.Context, req *Request, res *mc.Response) {
	p := &planner{s, req.Observed, res, req.Parent}
	if p.cluster = p.lastValid(); p.cluster == nil {
		return
	}
	first := firstInstance(p.cluster)
	p.wantRBAC(first)
	if pod := mc.Pods.Child(p.Observed, first.name); pod == nil || mc.PodEnded(pod) {
		p.wantPod(first)
	}
	p.setStatus(first)
}
