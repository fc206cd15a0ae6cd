package cluster

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

const jobInitDB = "initdb"

// hasData reports whether the instance's data volume holds a finished data directory.
func (p *planner) hasData(of instance) bool {
	claim, job := mc.Claims.Child(p.Observed, of.name), mc.Jobs.Child(p.Observed, of.initJob())
	if claim == nil {
		return false
	}
	// A Job that is older than the claim may have filled another volume of that name.
	return isReady(claim) || mc.Pods.Child(p.Observed, of.name) != nil ||
		mc.JobSucceeded(job) && !job.CreationTimestamp.Before(&claim.CreationTimestamp)
}

// holdForLostData keeps an empty volume from taking the place, and the name, of one that has vanished.
func (p *planner) holdForLostData() bool {
	lost := slices.DeleteFunc(p.filledClaims(), func(name string) bool { return mc.Claims.Child(p.Observed, name) != nil })
	if len(lost) > 0 {
		p.res.Stall(ConditionInitialized, "DataLost", "These PVCs held the Cluster's data and are gone, and no empty ones will take their place: %s. "+
			"Restore them with their labels and annotations, or delete the Cluster and what it retains to start afresh.", strings.Join(lost, ", "))
	}
	return len(lost) > 0
}

// wantBootstrap runs the Job that fills the data volume. The Job stays until the claim has come back
// marked as ready: a request that showed neither would start it again.
func (p *planner) wantBootstrap(of instance) {
	claim, job := mc.Claims.Child(p.Observed, of.name), mc.Jobs.Child(p.Observed, of.initJob())
	if p.hasData(of) {
		if isReady(claim) {
			p.res.Release(job)
		}
		p.res.Pass(ConditionInitialized, "Initialized", "The data directory exists.")
		return
	}
	if mc.JobFailed(job) {
		p.res.Stall(ConditionInitialized, "JobFailed", "Job %[1]s failed. Read why with `kubectl -n %[2]s logs job/%[1]s`, then delete the Job to try again.", job.Name, job.Namespace)
		return
	}
	p.res.Wait(ConditionInitialized, "WaitingForJob", "Waiting for Job %s to make the data directory.", of.initJob())
	switch wanted := p.initJob(of); {
	case claim != nil && claim.DeletionTimestamp != nil:
		// The Job's Pod would keep the claim from going.
		p.res.Release(job)
	case job == nil:
		p.res.Want(wanted)
	case mc.JobSucceeded(job) && claim != nil, job.Annotations[annotationSpecHash] != wanted.Annotations[annotationSpecHash]:
		// A Job cannot be changed, so it is made again. It leaves a finished data directory alone.
		p.res.Release(job)
	}
}

func (p *planner) initJob(of instance) *batchv1.Job {
	template := p.podTemplate(of, jobInitDB, "init")
	template.Labels[labelJobRole] = jobInitDB
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	main := &template.Spec.Containers[0]
	main.Env = append(main.Env, podspec.SecretEnv(pgpod.EnvAppUser, appSecret(p.cluster.Name), corev1.BasicAuthUsernameKey))

	job := &batchv1.Job{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: batchv1.JobSpec{
		Template: template,
		// Two attempts must never write to the volume at once.
		PodReplacementPolicy: new(batchv1.Failed),
	}}
	job.Name = of.initJob()
	return job
}
