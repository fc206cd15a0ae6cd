package cinder

import (
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

const purgeDeadlineSeconds = 3600

func (p *planner) wantPurge() {
	purge, name := p.spec.DBPurge, nameOf(p.name, purgeComponent)
	pod := newJobPod(p.name, purgeComponent, p.published.Processes[apiComponent], p.published.Jobs, manage("db", "purge", strconv.Itoa(int(*purge.RetentionDays)))...)
	pod.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
	reason := "DBPurgeScheduled"
	if purge.Suspend {
		reason = "DBPurgeSuspended"
	} else if last := p.lastPurge(); mc.JobFailed(last) {
		p.res.Stall(ConditionPurge, "DBPurgeJobFailed", "Job %[2]s failed. Try again, and read the log, with: kubectl -n %[1]s create job --from=cronjob/%[3]s %[3]s-again", p.namespace, last.Name, name)
	}
	wantAsIs(p, mc.CronJobs, &batchv1.CronJob{ObjectMeta: childMeta(name, p.name, purgeComponent), Spec: batchv1.CronJobSpec{
		Schedule: purge.Schedule, Suspend: &purge.Suspend, ConcurrencyPolicy: batchv1.ForbidConcurrent,
		JobTemplate: batchv1.JobTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels},
			Spec:       batchv1.JobSpec{ActiveDeadlineSeconds: new(int64(purgeDeadlineSeconds)), Template: pod.PodTemplateSpec},
		},
	}}, ConditionPurge, reason)
}

// lastPurge is the newest Job that has ended, or nil.
func (p *planner) lastPurge() (last *batchv1.Job) {
	for _, job := range mc.Jobs.AllRelated(p.Observed, p.namespace, labelsWith(p.name, componentLabel, purgeComponent)) {
		if (mc.JobSucceeded(job) || mc.JobFailed(job)) && (last == nil || last.CreationTimestamp.Before(&job.CreationTimestamp)) {
			last = job
		}
	}
	return last
}
