package cinder

import (
	"regexp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// JobState is how far the wanted Job has come.
type JobState int

// The states of a Job.
const (
	JobPending JobState = iota
	JobSucceeded
	JobFailed
)

// newJobPod returns a Pod that runs a command with a process's software and logins.
func newJobPod(cinder, component string, process *Process, settings cinderv1.PodSettings, command ...string) *pod {
	p := newPod(cinder, component, process, settings, command...)
	p.Spec.RestartPolicy = corev1.RestartPolicyNever
	p.container().TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	return p
}

func (p *pod) job(name string) *batchv1.Job {
	spec := batchv1.JobSpec{BackoffLimit: new(int32(4)), Template: p.PodTemplateSpec}
	return &batchv1.Job{ObjectMeta: p.workloadMeta(name, spec), Spec: spec}
}

// RunJob asks for a Job. A Job cannot be updated, so a different one of that name is released first.
// A corrected image or password thereby retries a Job that failed.
func RunJob(observed *mc.Observed, res *mc.Response, wanted *batchv1.Job) JobState {
	switch current := mc.Jobs.Child(observed, wanted.Name); {
	case current == nil:
		res.Want(wanted)
	case !sameSpec(current, wanted):
		ReleaseIdleJob(res, current)
	case mc.JobSucceeded(current):
		return JobSucceeded
	case mc.JobFailed(current):
		return JobFailed
	}
	return JobPending
}

// ReleaseIdleJob spares a Job while its command runs: MariaDB cannot roll back half a migration.
// It reports whether the Job was released.
func ReleaseIdleJob(res *mc.Response, job *batchv1.Job) bool {
	idle := job.Status.Ready == nil || *job.Status.Ready == 0
	if idle {
		res.Release(job)
	}
	return idle
}

// TerminationMessage returns that of a Job's Pod, if it has the form. Any other may be the end of a log.
func TerminationMessage(observed *mc.Observed, job *batchv1.Job, form *regexp.Regexp) string {
	if job == nil {
		return ""
	}
	for _, pod := range mc.Pods.AllRelated(observed, job.Namespace, nil) {
		for _, container := range pod.Status.ContainerStatuses {
			if ended := container.State.Terminated; ended != nil && form.MatchString(ended.Message) && metav1.IsControlledBy(pod, job) {
				return ended.Message
			}
		}
	}
	return ""
}
