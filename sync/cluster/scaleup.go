package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// addInstances gives new instances the lowest free serials. Until one has data, there is only that one.
func (p *planner) addInstances() {
	if p.primary() != nil {
		p.forgetLost()
	}
	wanted := int(*p.cluster.Spec.Instances)
	switch {
	case !p.initialized():
		wanted = 1
	case !slices.ContainsFunc(p.usable(), (*instance).isFilled):
		return
	default:
		wanted += p.replacements()
	}
	for serial := 1; len(p.usable()) < wanted; serial++ {
		name := instanceName(p.cluster.Name, serial)
		// A name on the roster stands for commits that a new namesake would not have.
		if p.named(name) != nil || slices.Contains(p.roster(), name) {
			continue
		}
		// The name stays taken until the memory has come back without it.
		if slices.Contains(p.lastPlan.Retiring, name) || slices.ContainsFunc(p.filledClaims.UnsortedList(), func(claim string) bool { return serialOf(p.cluster.Name, claim) == serial }) {
			p.res.Wait(ConditionInstancesScaled, "WaitingForName", "Waiting for ConfigMap %s to forget the former %s.", configMap(p.cluster.Name), name)
			break
		}
		p.instances = append(p.instances, newInstance(p.cluster, serial))
	}
	slices.SortFunc(p.instances, func(a, b *instance) int { return a.serial - b.serial })
}

// forgetLost drops each instance of which no claim is left. Its Pod could never start, and goes first.
func (p *planner) forgetLost() {
	p.instances = slices.DeleteFunc(p.instances, func(one *instance) bool {
		gone := len(one.lost) > 0 && len(one.claims) == 0
		if gone && one.pod != nil && one.pod.Status.Phase != corev1.PodRunning {
			p.res.Release(one.pod)
		}
		return gone && one.pod == nil
	})
}
