package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func (p *planner) isOutdated(of *instance) bool {
	return of.pod != nil && of.pod.Annotations[annotationSpecHash] != p.specHash(of)
}

// nextToRestart returns the one instance that may get a new Pod or restart PostgreSQL now: first any
// that is down anyway, then the replicas, and the primary last. One that does not come back stops the rest.
func (p *planner) nextToRestart() *instance {
	var due []*instance
	var blocker *instance
	for _, one := range p.usable() {
		switch {
		case !one.filled:
		case (p.isOutdated(one) || one.report.NeedsRestart) && one.pod.DeletionTimestamp == nil:
			due = append(due, one)
		case !one.isHealthy() || one.report.Refused:
			blocker = one
		}
	}
	if len(due) == 0 {
		return nil
	}
	// The new settings may be the cure of one that cannot run, and so of the others that wait for it.
	if i := slices.IndexFunc(due, (*instance).crashes); i >= 0 && p.isOutdated(due[i]) && p.canStart(due[i]) {
		return due[i]
	}
	rank := map[bool]int{true: 1}
	next := slices.MinFunc(due, func(a, b *instance) int {
		return cmp.Or(rank[a.isHealthy()]-rank[b.isHealthy()], rank[a.isPrimary()]-rank[b.isPrimary()], b.serial-a.serial)
	})
	switch {
	// An instance that is down cannot make things worse, unless the last one to be restarted is down too.
	case blocker != nil && (next.isHealthy() || blocker.pod == nil || !blocker.report.Diverged):
		p.res.Wait(ConditionInstancesReady, "RestartPending", "Pod %s restarts once %s is healthy, or when you delete it.", next.name, blocker.name)
	case p.isOutdated(next) && !p.canStart(next):
		p.res.Wait(ConditionInstancesReady, "RestartPending", "Pod %s will be replaced once all its volumes are in place.", next.name)
	default:
		p.res.Wait(ConditionInstancesReady, "Restarting", "Pod %s is being restarted.", next.name)
		return next
	}
	return nil
}

func (i *instance) crashes() bool {
	return slices.ContainsFunc(i.pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.Name == postgresContainer && c.State.Waiting != nil && c.State.Waiting.Reason == "CrashLoopBackOff"
	})
}
