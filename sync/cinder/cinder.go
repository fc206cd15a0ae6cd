package cinder

import (
	"context"

	"k8s.io/apimachinery/pkg/util/validation/field"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cinder/internal/decide"
	"github.com/statehook/statehook/sync/cinder/internal/names"
	"github.com/statehook/statehook/sync/cinder/internal/observe"
	"github.com/statehook/statehook/sync/cinder/internal/rollout"
)

// Request is a hook call for a Cinder.
type Request = mc.Request[*cinderv1.Cinder]

// namesakes are the kinds of which a Cinder has a child with its own name.
var namesakes = []mc.Resource{
	mc.Services.Resource,
	mc.Deployments.Resource,
	mc.Budgets.Resource,
	mc.Autoscalers.Resource,
	mc.VerticalAutoscalers.Resource,
	mc.NetworkPolicies.Resource,
	foreign.Routes.Resource,
	foreign.MariaDatabases.Resource,
	foreign.MariaUsers.Resource,
	foreign.MariaGrants.Resource,
}

// Children are the kinds that a Cinder owns.
var Children = append([]mc.Resource{
	mc.Secrets.Resource,
	mc.ConfigMaps.Resource,
	mc.Jobs.Resource,
	mc.CronJobs.Resource,
}, namesakes...)

// Customize relates what the spec refers to, the satellites' workloads, and whatever may hold the name of a child.
func Customize(cinder *cinderv1.Cinder) []mc.Rule {
	namespace, name := cinder.Namespace, cinder.Name
	secrets := append(decide.SourceSecrets(&cinder.Spec),
		names.ConnectionSecret(name), names.TransportSecret(name), names.ServiceUserSecret(name))
	rules := []mc.Rule{
		mc.Secrets.Named(namespace, secrets...),
		mc.ConfigMaps.Named(namespace, names.Rollout(name), decide.PolicyConfigMap(&cinder.Spec)),
		mc.Jobs.Named(namespace,
			names.Of(name, names.DBSync),
			names.Of(name, names.Expand),
			names.Of(name, names.Migrate),
			names.Of(name, names.Contract),
			names.Of(name, names.ConfigCheck)),
		mc.CronJobs.Named(namespace, names.Of(name, names.Purge)),
		mc.Deployments.Named(namespace, names.Of(name, names.Scheduler)),
		mc.VerticalAutoscalers.Named(namespace, names.Of(name, names.Scheduler), names.Of(name, names.Backup)),
		mc.Deployments.Labelled(namespace, Labels(name)),
		mc.Jobs.Labelled(namespace, Labels(name)),
		mc.Pods.Labelled(namespace, Labels(name)),
	}
	for _, resource := range namesakes {
		rules = append(rules, resource.Named(namespace, name))
	}
	return rules
}

// Settings are the service's own, and apply to every Cinder.
type Settings struct {
	// AssignedUsers runs a new Cinder as the user that OpenShift assigns to its namespace.
	AssignedUsers bool
}

// Sync is [Settings.Sync] with the default settings.
func Sync(ctx context.Context, req *Request, res *mc.Response) { Settings{}.Sync(ctx, req, res) }

// Sync brings the database's schema to the spec's release, and runs the API and the scheduler.
//
// The order of the steps is also that of the conditions. Of two that are equally bad, Ready repeats the first.
func (s Settings) Sync(_ context.Context, req *Request, res *mc.Response) {
	cinder, err := observe.NewCinder(req)
	if err != nil {
		stallForRollout(res, err)
		return
	}

	// What every process needs before it can start.
	logins, haveLogins := decide.Secrets(res, cinder)
	software, haveConfig := decide.Config(res, cinder)
	software.User = decide.User(cinder, s.AssignedUsers)
	haveDatabase := decide.ManagedDatabase(res, cinder)

	// The next rollout is the published one, a step closer to the spec. A fault holds only what depends on it.
	next := rollout.Clone(cinder.Published)
	var pathNeedsRestart bool
	if haveLogins {
		target := rollout.NewTarget(req.Parent, software, logins.Logins, logins.Database)
		pathNeedsRestart = decide.WithholdPath(cinder, target)
		rollout.Follow(next, target)
		if haveConfig && haveDatabase {
			decide.Release(res, cinder, target, next)
			decide.ConfigCheck(res, cinder, target)
		}
		decide.NetworkPolicy(res, cinder, logins.BrokerPorts)
	}

	// The processes run the published rollout. They get the next one when it comes back in a request.
	decide.Processes(res, cinder)
	decide.Publish(res, cinder, next)
	volumeServices := decide.Satellites(res, cinder)

	// These children are of no use before there is an API.
	if cinder.Published.Processes[names.API] != nil {
		decide.Budget(res, cinder)
		decide.Autoscaler(res, cinder)
		decide.VerticalAutoscalers(res, cinder)
		decide.Route(res, cinder, pathNeedsRestart)
		decide.Purge(res, cinder)
	}

	res.SetStatus(decide.Status(cinder, volumeServices))
}

// KeepRunning is all that happens while the spec is invalid: the processes run as they were last told.
func KeepRunning(_ context.Context, req *Request, res *mc.Response) {
	cinder, err := observe.NewCinder(req)
	if err != nil {
		stallForRollout(res, err)
		return
	}
	decide.Processes(res, cinder)
}

// Excuse returns the faults that a Cinder may go on with, because it has run with them since they were allowed.
func Excuse(req *Request) field.ErrorList {
	cinder, err := observe.NewCinder(req)
	if err != nil {
		return nil
	}
	return decide.AutoscalerFaultsInUse(cinder, req.Parent.Validate())
}

func stallForRollout(res *mc.Response, err error) {
	res.Stall(ConditionRollout, "RolloutUnreadable", "Nothing is changed: %v.", err)
}
