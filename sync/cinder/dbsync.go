package cinder

import (
	"regexp"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/oslo"
	mc "github.com/statehook/statehook/metacontroller"
)

var releaseInTag = regexp.MustCompile(`^(\d{4}\.[12])($|[-_.])`)

// wantSchema returns the schema that the target needs, and whether the database has it. It runs
// db-sync for another Pod spec or database, but not for another password.
func wantSchema(req *Request, res *mc.Response, rollout *Rollout, target Process, logins logins) (Schema, bool) {
	cinder := req.Parent
	pod := newJobPod(cinder.Name, dbSyncComponent, target, "cinder-manage", "--config-dir", configDir, "db", "sync")
	schema := Schema{Release: cinder.Spec.OpenStackRelease, Database: oslo.DatabaseAddress(logins.connection), PodHash: hashOf(pod.Spec)}
	if refuseRelease(cinder, res, rollout.Schema.Release) {
		return schema, false
	}
	pod.Annotations[annotationPrefix+"release"] = schema.Release
	job := pod.job(dbSyncName(cinder.Name))

	state := JobSucceeded
	if schema != rollout.Schema {
		state = RunJob(req.Observed, res, job)
	} else if abandoned := mc.Jobs.Child(req.Observed, job.Name); abandoned != nil && !mc.JobSucceeded(abandoned) {
		// The change that started it has been taken back.
		ReleaseIdleJob(res, abandoned)
	}
	switch state {
	case JobSucceeded:
		res.Pass(ConditionDatabase, "DatabaseSynced", "The database has the schema of release %s.", schema.Release)
	case JobFailed:
		res.Stall(ConditionDatabase, "DBSyncFailed", "Job %[2]s failed. See why with: kubectl -n %[1]s logs job/%[2]s. "+
			"It runs again when you change the image or a login, or delete it.", cinder.Namespace, job.Name)
	case JobPending:
		res.Wait(ConditionDatabase, "DBSyncInProgress", "Waiting for Job %s to bring the database's schema up to date.", job.Name)
	}
	return schema, state == JobSucceeded
}

// refuseRelease keeps db-sync from migrating the schema under processes of another release.
func refuseRelease(cinder *cinderv1.Cinder, res *mc.Response, installed string) bool {
	release, image := cinder.Spec.OpenStackRelease, cinder.Spec.Image
	if installed != "" && installed != release {
		res.Stall(ConditionDatabase, "ReleaseChangeNotSupported", "spec.openStackRelease is %s, but %s is installed, and statehook cannot change "+
			"a Cinder's release. Set it and spec.image back; the processes keep their image meanwhile.", release, installed)
		return true
	}
	if tagged := releaseInTag.FindStringSubmatch(image.Tag); tagged != nil && tagged[1] != release && image.Digest == "" {
		res.Stall(ConditionDatabase, "ImageReleaseMismatch", "spec.image.tag names release %s, but spec.openStackRelease is %s. Make them agree.", tagged[1], release)
		return true
	}
	return false
}
