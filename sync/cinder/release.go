package cinder

import (
	"fmt"
	"maps"
	"regexp"

	batchv1 "k8s.io/api/batch/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

var releaseInTag = regexp.MustCompile(`^(\d{4}\.[12])($|[-_.])`)

// wantRelease lets the processes have the target's software, as far as the database is ready for it.
func (p *planner) wantRelease(target target) {
	wanted, installed, upgrade := p.spec.OpenStackRelease, p.next.Schema.Release, p.next.Upgrade
	following, tagged := releaseAfter(installed), releaseInTag.FindStringSubmatch(p.spec.Image.Tag)
	refuse := func(reason, format string, args ...any) {
		p.res.Stall(ConditionDatabase, reason, format+" The processes keep their image meanwhile.", args...)
	}
	switch changed := installed != "" && wanted != installed; {
	case changed && upgrade != nil && wanted != upgrade.Release:
		refuse("UpgradeTargetChanged", "The upgrade to %s is frozen. Set spec.openStackRelease back to %[1]s to go on, or to %s to abort.", upgrade.Release, installed)
	case changed && following == "":
		refuse("VersionParseError", "ConfigMap %s names the installed release as %q. Delete it to have it made again.", rolloutName(p.name), installed)
	case changed && wanted < installed:
		refuse("DowngradeNotSupported", "Release %s is installed, and Cinder cannot go back to %s. Set spec.openStackRelease and spec.image back.", installed, wanted)
	case changed && wanted != following:
		refuse("UpgradePathInvalid", "Release %s is installed, and Cinder upgrades one release at a time. Set spec.openStackRelease and spec.image to %s first.", installed, following)
	case tagged != nil && tagged[1] != wanted && p.spec.Image.Digest == "":
		refuse("ImageReleaseMismatch", "spec.image.tag names release %s, but spec.openStackRelease is %s. Make them agree.", tagged[1], wanted)
	case changed && upgrade == nil:
		p.beginUpgrade()
	case changed:
		p.continueUpgrade(target)
	case upgrade != nil:
		p.abortUpgrade(target)
	default:
		p.syncSchema(target)
	}
}

// releaseAfter is empty for what is no release.
func releaseAfter(release string) string {
	var year, half int
	if _, err := fmt.Sscanf(release, "%4d.%1d", &year, &half); err != nil || half < 1 || half > 2 {
		return ""
	}
	return fmt.Sprintf("%d.%d", year+half-1, 3-half)
}

// syncSchema runs db-sync for another Pod spec or database, but not for another password.
func (p *planner) syncSchema(target target) {
	schema, job := p.schemaOf(target), p.schemaJob(target, dbSyncComponent, manage("db", "sync")...)
	if schema != p.next.Schema {
		if !p.clearJobs(expandComponent, migrateComponent, contractComponent) || !p.runStep(job, "DBSync", "bring the database's schema up to date") {
			return
		}
	} else if abandoned := mc.Jobs.Child(p.Observed, job.Name); abandoned != nil && !mc.JobSucceeded(abandoned) {
		// The change that started it has been taken back.
		ReleaseIdleJob(p.res, abandoned)
	}
	p.next.Schema = schema
	maps.Copy(p.next.Processes, target.processes)
	p.res.Pass(ConditionDatabase, "DatabaseSynced", "The database has the schema of release %s.", schema.Release)
	p.reportUpgradeCheck()
}

func (p *planner) schemaOf(target target) Schema {
	job := p.schemaJob(target, dbSyncComponent)
	return Schema{Release: p.spec.OpenStackRelease, Database: target.database, PodHash: hashOf(job.Spec.Template.Spec)}
}

func (p *planner) schemaJob(target target, component string, command ...string) *batchv1.Job {
	pod := newJobPod(p.name, component, target.processes[apiComponent], target.jobs, command...)
	pod.Annotations[annotationPrefix+"release"] = p.spec.OpenStackRelease
	return pod.job(nameOf(p.name, component))
}

// runStep reports whether the Job has succeeded. The step starts the reasons that say otherwise.
func (p *planner) runStep(job *batchv1.Job, step, purpose string) bool {
	state := RunJob(p.Observed, p.res, job)
	switch state {
	case JobFailed:
		p.res.Stall(ConditionDatabase, step+"Failed", "Job %[2]s failed. See why with: kubectl -n %[1]s logs job/%[2]s. "+
			"It runs again when you change the image or a login, or delete it.", p.namespace, job.Name)
	case JobPending:
		p.res.Wait(ConditionDatabase, step+"InProgress", "Waiting for Job %s to %s.", job.Name, purpose)
	}
	return state == JobSucceeded
}

// clearJobs reports whether the Jobs are gone. Two must never change the schema at once, and an old success must not count again.
func (p *planner) clearJobs(components ...string) bool {
	gone := true
	for _, component := range components {
		if job := mc.Jobs.Child(p.Observed, nameOf(p.name, component)); job != nil {
			gone = false
			ReleaseIdleJob(p.res, job)
			p.res.Wait(ConditionDatabase, "WaitingForJob", "Waiting for Job %s to end and to be deleted.", job.Name)
		}
	}
	return gone
}
