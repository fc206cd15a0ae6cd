package cinder

import (
	"context"
	"fmt"
	"strings"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// Request is a hook call for a Cinder.
type Request = mc.Request[*cinderv1.Cinder]

// Customize relates a Cinder's credentials, its backends' workloads, and whatever may hold the name
// of one of its children.
func Customize(cinder *cinderv1.Cinder) []mc.Rule {
	namespace, name := cinder.Namespace, cinder.Name
	return []mc.Rule{
		mc.Secrets.Named(namespace, cinder.Spec.Database.SecretRef.Name, cinder.Spec.Messaging.SecretRef.Name,
			connectionSecretName(name), transportSecretName(name)),
		mc.ConfigMaps.Named(namespace, rolloutName(name)),
		mc.Services.Named(namespace, name),
		mc.Jobs.Named(namespace, dbSyncName(name)),
		mc.Deployments.Named(namespace, name, schedulerName(name)),
		mc.Deployments.Labelled(namespace, Labels(name)),
		mc.Pods.Labelled(namespace, Labels(name)),
	}
}

// Sync installs the database schema, and then runs the API and the scheduler.
func Sync(_ context.Context, req *Request, res *mc.Response) {
	rollout, err := rememberedRollout(req)
	if err != nil {
		res.Stall(ConditionDatabase, "RolloutUnreadable", "Nothing is changed: %v.", err)
		return
	}
	logins, haveLogins := wantSecrets(req, res)
	configMap, haveConfig := wantConfig(req.Parent, res)
	if haveLogins && haveConfig {
		target := newProcesses(req.Parent, logins, configMap)
		schema, synced := wantSchema(req, res, rollout, target.API, logins)
		rollout.advance(target, schema, synced)
	}
	res.Want(rollout.configMap(req.Parent.Name))

	status := &cinderv1.CinderStatus{InstalledRelease: rollout.Schema.Release}
	if rollout.Processes != nil {
		wantAPI(req, res, rollout.Processes.API)
		wantScheduler(req, res, rollout)
		status.Endpoint = fmt.Sprintf("http://%s.%s.svc:%d", req.Parent.Name, req.Parent.Namespace, apiPort)
	}
	status.VolumeServices = reportVolumeServices(req, res)
	res.SetStatus(status)
}

// reportVolumeServices sums up the Deployments that the backends run.
func reportVolumeServices(req *Request, res *mc.Response) []cinderv1.VolumeService {
	if !mc.Deployments.Known(req.Observed) {
		res.Hold(ConditionVolumeServices, "WaitingForVolumeServices", "The request does not show the backends' Deployments.")
		return nil
	}
	var services []cinderv1.VolumeService
	var unready []string
	for _, deployment := range mc.Deployments.AllRelated(req.Observed, req.Parent.Namespace, Labels(req.Parent.Name)) {
		backend, isVolume := strings.CutPrefix(deployment.Labels[componentLabel], volumeComponentPrefix)
		if !isVolume {
			continue
		}
		services = append(services, cinderv1.VolumeService{Backend: backend, Host: volumeHost(req.Parent.Name, backend)})
		if !rolledOut(deployment) {
			unready = append(unready, backend)
		}
	}
	switch {
	case len(services) == 0:
		res.Pass(ConditionVolumeServices, "NoBackends", "No CinderBackend runs, so no volume can be created.")
	case len(unready) > 0:
		res.Wait(ConditionVolumeServices, "WaitingForVolumeServices", "Waiting for these CinderBackends: %s.", strings.Join(unready, ", "))
	default:
		res.Pass(ConditionVolumeServices, "AllVolumeServicesReady", "The cinder-volume of every backend is ready.")
	}
	return services
}
