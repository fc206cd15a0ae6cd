package cinder

import batchv1 "k8s.io/api/batch/v1"

// DetachJobs use nothing that the satellite owns, since foreground deletion removes all of that first.
type DetachJobs struct {
	// Count and Recount disable a volume service, and succeed only if its backend is empty.
	Count, Recount *batchv1.Job
	// Remove takes the service out of the registry.
	Remove *batchv1.Job
}

// DetachJobs returns nil until the rollout has the satellite's process.
func (s *Satellite) DetachJobs(rollout *Rollout) *DetachJobs {
	process := rollout.Processes[s.process]
	if process == nil {
		return nil
	}
	job := func(name, component string, command ...string) *batchv1.Job {
		pod := newJobPod(s.Cinder(), component, process, rollout.Jobs, command...)
		pod.Labels[jobOfLabel] = s.component
		return pod.job(name)
	}
	count := func(component string) *batchv1.Job {
		counting := job(backendJobName(s.Cinder(), s.Parent.GetName(), component), component, "python3", "-c", connectScript+countScript, s.host)
		counting.Spec.BackoffLimit = new(int32(0))
		return counting
	}
	return &DetachJobs{
		Count: count(countComponent), Recount: count(recountComponent),
		Remove: job(s.removeJob, serviceRemoveComponent, append([]string{"sh", "-c", serviceRemoveScript, "sh"}, manage("service", "remove", "cinder-"+s.process, s.host)...)...),
	}
}
