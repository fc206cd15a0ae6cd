package cinder

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// The phases of an [Upgrade], in their order.
const (
	PhaseExpanding     = "Expanding"
	PhaseMigrating     = "Migrating"
	PhaseRollingUpdate = "RollingUpdate"
	PhaseContracting   = "Contracting"
)

var phases = []string{PhaseExpanding, PhaseMigrating, PhaseRollingUpdate, PhaseContracting}

// Upgrade is the progress from the installed release to the next. Each call takes at most one step.
type Upgrade struct {
	Release string `json:"release"`
	Phase   string `json:"phase"`
	// Rolling is the component whose turn it is. Those before it in rollOrder have had theirs.
	Rolling string `json:"rolling,omitempty"`
	// Schema is what the expand Job has left.
	Schema Schema `json:"schema,omitzero"`
	// Broken lists the satellites' Deployments that have not been ready since before the upgrade.
	Broken []string `json:"broken,omitempty"`
}

// A process must understand the messages of the ones that call it, so the callers come last.
var rollOrder = []string{schedulerComponent, volumeComponent, backupComponent, apiComponent}

// turn is the place in rollOrder that the roll has reached.
func (u *Upgrade) turn() int { return max(0, slices.Index(rollOrder, u.Rolling)) }

func (p *planner) beginUpgrade() {
	if !p.seesSatellites() || !p.clearJobs(dbSyncComponent, expandComponent, migrateComponent, contractComponent) {
		return
	}
	p.next.Upgrade = &Upgrade{Release: p.spec.OpenStackRelease, Phase: PhaseExpanding, Broken: p.unreadySatellites()}
	p.res.Wait(ConditionDatabase, "ExpandInProgress", "Waiting for ConfigMap %s to record the start of the upgrade to %s.", rolloutName(p.name), p.spec.OpenStackRelease)
}

func (p *planner) unreadySatellites() (names []string) {
	for _, deployment := range slices.Concat(p.deploymentsOf(volumeComponent), p.deploymentsOf(backupComponent)) {
		if !rolledOut(deployment) {
			names = append(names, deployment.Name)
		}
	}
	return names
}

func (p *planner) continueUpgrade(target target) {
	if !p.seesSatellites() {
		return
	}
	upgrade := p.next.Upgrade
	upgrade.Broken = slices.DeleteFunc(p.unreadySatellites(), func(name string) bool { return !slices.Contains(upgrade.Broken, name) })
	if len(upgrade.Broken) > 0 {
		p.res.Warn(ConditionUpgradeSkips, "BackendAlreadyBroken", "The upgrade does not wait for these Deployments, which were not ready before it: %s. "+
			"Mend or delete their backends.", strings.Join(upgrade.Broken, ", "))
	}
	switch upgrade.Phase {
	case PhaseMigrating:
		if p.runStep(p.schemaJob(target, migrateComponent, upgradeCheck()...), "Migrate", "check that the upgrade can go on") {
			upgrade.Phase, upgrade.Rolling = PhaseRollingUpdate, rollOrder[0]
		}
	case PhaseRollingUpdate:
		p.roll(target)
	case PhaseContracting:
		if p.runStep(p.schemaJob(target, contractComponent, manage("db", "online_data_migrations")...), "Contract", "migrate the rows") {
			// The new installed release rolls the three processes on the broker once more.
			p.next.Schema, p.next.Upgrade = upgrade.Schema, nil
		}
	default:
		if p.runStep(p.schemaJob(target, expandComponent, manage("db", "sync")...), "Expand", "add the new release's tables and columns") {
			upgrade.Phase, upgrade.Schema = PhaseMigrating, p.schemaOf(target)
		}
	}
	p.res.Wait(ConditionDatabase, "UpgradeInProgress", "Waiting for ConfigMap %s to record the next step of the upgrade to %s.", rolloutName(p.name), upgrade.Release)
	p.reportUpgradeCheck()
}

func (p *planner) roll(target target) {
	upgrade := p.next.Upgrade
	turn := upgrade.turn()
	var awaited []string
	for _, component := range rollOrder[:turn+1] {
		p.next.Processes[component] = target.processes[component]
		deployments := p.deploymentsOf(component)
		if len(deployments) == 0 && !isSatellite(component) {
			awaited = append(awaited, "the "+component)
		}
		for _, deployment := range deployments {
			if !runs(deployment, p.next.stamp(component)) && !p.excused(component, deployment) {
				awaited = append(awaited, deployment.Name)
			}
		}
	}
	switch {
	case len(awaited) > 0:
		p.res.Wait(ConditionDatabase, "UpgradeRollingUpdate", "Waiting for these Deployments to run release %s: %s.", upgrade.Release, strings.Join(awaited, ", "))
	case turn+1 < len(rollOrder):
		upgrade.Rolling = rollOrder[turn+1]
	default:
		upgrade.Phase = PhaseContracting
	}
}

// excused reports whether the roll may pass a Deployment that is not ready. The backup Pod mounts every
// export, so a broken backend can keep a new one from starting. Then it is enough that the old one has ended.
func (p *planner) excused(component string, deployment *appsv1.Deployment) bool {
	broken, status := p.next.Upgrade.Broken, deployment.Status
	replaced := deployment.Annotations[stampAnnotation] == p.next.stamp(component) &&
		status.ObservedGeneration >= deployment.Generation && status.UpdatedReplicas > 0 && status.UpdatedReplicas == status.Replicas
	return slices.Contains(broken, deployment.Name) || component == backupComponent && len(broken) > 0 && replaced
}

// abortUpgrade takes the processes back at once. The old release works with the expanded schema, even if its db-sync does not.
func (p *planner) abortUpgrade(target target) {
	p.res.Wait(ConditionDatabase, "UpgradeAborted", "Waiting for ConfigMap %s to record that the upgrade to %s is called off.", rolloutName(p.name), p.next.Upgrade.Release)
	p.next.Upgrade, p.next.Schema.PodHash = nil, ""
	maps.Copy(p.next.Processes, target.processes)
}

func runs(deployment *appsv1.Deployment, stamp string) bool {
	return deployment.Annotations[stampAnnotation] == stamp && rolledOut(deployment)
}

// reportProgress tells how far the published upgrade has come, if there is one.
func (p *planner) reportProgress(status *cinderv1.CinderStatus) {
	upgrade := p.published.Upgrade
	if upgrade == nil {
		return
	}
	status.TargetRelease, status.UpgradePhase = upgrade.Release, upgrade.Phase
	status.UpgradeProgress = fmt.Sprintf("%s (%d/%d)", upgrade.Phase, slices.Index(phases, upgrade.Phase)+1, len(phases))
	rolled := rollOrder[:upgrade.turn()]
	if upgrade.Phase == PhaseContracting {
		rolled = rollOrder
	}
	for _, component := range rolled {
		if len(p.deploymentsOf(component)) > 0 {
			status.UpgradedProcesses = append(status.UpgradedProcesses, component)
		}
	}
}

// reportUpgradeCheck repeats what the check found, for as long as its Pod is kept.
func (p *planner) reportUpgradeCheck() {
	job := mc.Jobs.Child(p.Observed, nameOf(p.name, migrateComponent))
	if message := TerminationMessage(p.Observed, job, upgradeFindings); message != "" && mc.JobSucceeded(job) {
		p.res.Warn(ConditionUpgradeCheck, "UpgradeCheckWarnings", "%s. Read its findings with: kubectl -n %s logs job/%s", message, p.namespace, job.Name)
	}
}
