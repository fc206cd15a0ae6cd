package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// An instance is given up in two phases, because what the hooks see may be stale. First the plan names
// it. Then its manager confirms that it is not the primary and never will be. Only that releases a volume.

// scaleDown gives up one instance at a time.
func (p *planner) scaleDown() {
	for _, one := range p.instances {
		if one.departing {
			p.dismiss(one)
		}
	}
	surplus := p.surplus()
	if surplus == nil || len(p.plan.Retiring) > 0 || !p.managersCan(p.res.Warn, ConditionInstancesScaled, "give up an instance") {
		return
	}
	switch lagging := p.laggingBeside(surplus); {
	case p.primary() == nil:
		p.res.Wait(ConditionInstancesScaled, "WaitingForPrimary", "%s is given up once there is a primary.", surplus.name)
	case !surplus.filled:
		// It has no manager, and none starts while the plan names it.
		if p.mark(surplus); slices.Contains(p.lastPlan.Retiring, surplus.name) && !slices.Contains(p.lastPlan.Members, surplus.name) {
			p.releaseVolumes(surplus)
			p.releaseWorkloads(surplus)
		}
	case lagging != nil:
		p.res.Wait(ConditionInstancesScaled, "WaitingForReplica", "%s is given up once %s has caught up with the primary.", surplus.name, lagging.name)
	case surplus.isPrimary():
		p.vacate(surplus)
	case surplus.hasRetired():
		surplus.departing = true
		p.dismiss(surplus)
	default:
		p.mark(surplus)
	}
}

// surplus is the instance that the Cluster would miss least, or nil if it needs them all.
func (p *planner) surplus() *instance {
	candidates := p.usable()
	if i := slices.IndexFunc(candidates, func(one *instance) bool { return !one.filled && p.misfit(one) != "" }); i >= 0 && p.initialized() {
		return candidates[i]
	}
	if len(candidates) <= int(*p.cluster.Spec.Instances) {
		return nil
	}
	return slices.MinFunc(candidates, func(a, b *instance) int {
		order := func(test func(*instance) bool) int { return trueFirst(test(a), test(b)) }
		return cmp.Or(
			order((*instance).isSpent),
			order(func(one *instance) bool { return p.misfit(one) != "" }),
			-order((*instance).isPrimary),
			order(func(one *instance) bool { return one.filled && !one.isHealthy() }),
			-order((*instance).isFilled),
			b.serial-a.serial)
	})
}

// laggingBeside returns an instance that must catch up before spec.instances of them would be left, or nil.
func (p *planner) laggingBeside(leaving *instance) *instance {
	others := slices.DeleteFunc(p.usable(), func(one *instance) bool { return one == leaving })
	lagging := slices.DeleteFunc(slices.Clone(others), p.hasCaughtUp)
	if len(lagging) == 0 || len(others)-len(lagging) >= int(*p.cluster.Spec.Instances) {
		return nil
	}
	return lagging[0]
}

func (p *planner) mark(one *instance) {
	one.retiring, p.plan.Retiring = true, append(p.plan.Retiring, one.name)
	p.res.Wait(ConditionInstancesScaled, "Retiring", "Waiting for %s to confirm that it is not the primary and will not become it. "+
		"If its Pod cannot run any more, delete its PVCs.", one.name)
}

// hasRetired takes no report from the Pod of an earlier instance of that name.
func (i *instance) hasRetired() bool {
	return i.report.Retired && (i.data == nil || !i.pod.CreationTimestamp.Before(&i.data.CreationTimestamp))
}

// isDeparting is true once the deletion of a retiring instance's volumes has begun.
func (p *planner) isDeparting(one *instance) bool {
	begun := len(one.lost) > 0 || slices.ContainsFunc(one.claims, isDeleted)
	return begun && (one.hasRetired() || one.hasOnlyDeletedClaims() && !one.isPrimary() && slices.Contains(p.lastPlan.Retiring, one.name))
}

// dismiss releases the Pod last, because it holds the confirmation.
func (p *planner) dismiss(one *instance) {
	p.plan.Retiring = append(p.plan.Retiring, one.name)
	p.res.Wait(ConditionInstancesScaled, "Retiring", "Waiting for the PVCs and the Pod of %s to go.", one.name)
	if p.releaseVolumes(one); one.hasOnlyDeletedClaims() {
		p.releaseWorkloads(one)
	}
}

func (p *planner) releaseVolumes(of *instance) {
	for _, claim := range of.claims {
		p.res.Release(claim)
	}
}

func (p *planner) releaseWorkloads(of *instance) {
	p.res.Release(of.pod)
	for _, job := range of.jobs {
		p.res.Release(job)
	}
}

func (i *instance) hasOnlyDeletedClaims() bool {
	return !slices.ContainsFunc(i.claims, func(claim *corev1.PersistentVolumeClaim) bool { return !isDeleted(claim) })
}

func isDeleted(claim *corev1.PersistentVolumeClaim) bool { return claim.DeletionTimestamp != nil }

func trueFirst(a, b bool) int {
	rank := map[bool]int{false: 1}
	return rank[a] - rank[b]
}
