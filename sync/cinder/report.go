package cinder

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// seesSatellites is false for a request that could hide some.
func (p *planner) seesSatellites() bool {
	if !mc.Deployments.Known(p.Observed) {
		p.res.Hold(ConditionVolumeServices, "WaitingForVolumeServices", "The request does not show the backends' Deployments. Restart Metacontroller if this lasts.")
	}
	return mc.Deployments.Known(p.Observed)
}

// deploymentsOf returns those that run a process of the rollout.
func (p *planner) deploymentsOf(process string) []*appsv1.Deployment {
	if isSatellite(process) {
		return mc.Deployments.AllRelated(p.Observed, p.namespace, labelsWith(p.name, satelliteLabel, process))
	}
	return mc.Deployments.AllRelated(p.Observed, p.namespace, labelsWith(p.name, componentLabel, process))
}

// reportSatellites sums up the Deployments that the satellites run.
func (p *planner) reportSatellites() (services []cinderv1.VolumeService) {
	if !p.seesSatellites() {
		return nil
	}
	for _, job := range mc.Jobs.AllRelated(p.Observed, p.namespace, labelsWith(p.name, componentLabel, serviceRemoveComponent)) {
		if mc.JobFailed(job) {
			p.res.Stall(ConditionVolumeServices, "ServiceRemoveJobFailed", "Job %s failed, and holds a deleted backend. That one's conditions say what to do.", job.Name)
		}
	}
	p.reportOrphans(volumeComponent, ConditionVolumeServices)
	p.reportOrphans(backupComponent, ConditionBackupService)
	var unready []string
	for _, deployment := range p.deploymentsOf(volumeComponent) {
		backend := strings.TrimPrefix(deployment.Labels[componentLabel], volumeComponent+"-")
		services = append(services, cinderv1.VolumeService{Backend: backend, Host: volumeHost(p.name, backend)})
		if !runs(deployment, p.published.stamp(volumeComponent)) {
			unready = append(unready, backend)
		}
	}
	if len(unready) > 0 {
		p.res.Wait(ConditionVolumeServices, "WaitingForVolumeServices", "Waiting for these CinderBackends, whose conditions say more: %s.", strings.Join(unready, ", "))
	}
	if len(services) == 0 {
		p.res.Pass(ConditionBackends, "NoBackends", "No CinderBackend runs, so no volume can be created.")
		p.res.Pass(ConditionVolumeServices, "NoBackends", "No CinderBackend runs.")
	} else {
		p.res.Pass(ConditionBackends, "AllBackendsProjected", "status.volumeServices lists the backends.")
		p.res.Pass(ConditionVolumeServices, "AllVolumeServicesReady", "The cinder-volume of every backend is ready.")
	}
	p.reportBackup()
	return services
}

// reportOrphans names the Deployments that should roll, and that no satellite will.
func (p *planner) reportOrphans(process, condition string) {
	for _, deployment := range p.deploymentsOf(process) {
		if metav1.GetControllerOfNoCopy(deployment) == nil && deployment.Annotations[stampAnnotation] != p.published.stamp(process) {
			p.res.Stall(condition, "BackendOrphaned", "Deployment %s is out of date, and has no backend to update it. Delete it, and make its backend again if you need it.", deployment.Name)
		}
	}
}

func (p *planner) reportBackup() {
	deployments := p.deploymentsOf(backupComponent)
	if len(deployments) == 0 {
		p.res.Pass(ConditionBackupBackend, "NoBackupBackend", "No CinderBackupBackend runs, so no backup can be made.")
		p.res.Pass(ConditionBackupService, "BackupNotConfigured", "No CinderBackupBackend runs.")
		return
	}
	p.res.Pass(ConditionBackupBackend, "BackupBackendProjected", "A CinderBackupBackend is attached.")
	if runs(deployments[0], p.published.stamp(backupComponent)) {
		p.res.Pass(ConditionBackupService, "BackupServiceReady", "cinder-backup is ready.")
	} else {
		p.res.Wait(ConditionBackupService, "WaitingForBackupService", "Waiting for Deployment %s to be up to date and ready. The CinderBackupBackend's conditions say more.", deployments[0].Name)
	}
}
