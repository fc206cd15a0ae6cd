package history

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
)

// request is a spec.restore without its undo. The zero value is no request.
type request struct{ backup, targetTime, id string }

func requestOf(cluster *object) request {
	return request{
		backup:     text(cluster, "spec", "restore", "backup", "name"),
		targetTime: text(cluster, "spec", "restore", "recoveryTarget", "targetTime"),
		id:         text(cluster, "spec", "restore", "id"),
	}
}

// generations is what has happened to the generations of a Cluster's instances since its bootstrap. It is taken from
// the Jobs, the Pods and the Services, and never from what the hooks record of their restores.
type generations struct {
	// shown is the request in the Cluster's latest hook call, which a cache may have kept from an earlier spec.
	shown request
	// restoredFor has the request for which a Job has filled each generation but the first.
	restoredFor map[int]request
	// serving is the last generation whose manager has taken the role of the primary.
	serving int
	// hasServed holds the restored generations that have had that role, and hadClients all that a Service has led to.
	hasServed, hadClients map[int]bool
	// done holds the requests that must not be carried out again, and mayIgnore those that came before any data.
	done, mayIgnore map[request]bool
	// last is the latest request that was carried out. It has set the generation before aside, and made after.
	last          request
	before, after int

	upgrades upgrades
}

func newGenerations() generations {
	return generations{
		restoredFor: map[int]request{},
		hasServed:   map[int]bool{},
		hadClients:  map[int]bool{},
		done:        map[request]bool{},
		mayIgnore:   map[request]bool{},
		upgrades:    newUpgrades(),
	}
}

func (g *generations) clone() generations {
	clone := *g
	clone.restoredFor = maps.Clone(g.restoredFor)
	clone.hasServed = maps.Clone(g.hasServed)
	clone.hadClients = maps.Clone(g.hadClients)
	clone.done = maps.Clone(g.done)
	clone.mayIgnore = maps.Clone(g.mayIgnore)
	clone.upgrades = g.upgrades.clone()
	return clone
}

// isUnused reports whether a generation is only a copy, which no client has reached.
func (g *generations) isUnused(generation int) bool {
	_, isRestored := g.restoredFor[generation]
	_, isUpgraded := g.upgrades.copies[generation]
	return (isRestored || isUpgraded) && !g.hadClients[generation]
}

// isSpare is true of the claims of the former version's replicas, also of one that a staged undo has added.
func (g *generations) isSpare(claim *object) bool {
	former := g.upgrades.formerPrimary
	return former != "" && generationOf(claim) == contract.GenerationOf(former) && label(claim, instanceLabel) != former
}

// hasHadAnother reports whether a Job has ever been made for another generation than the first.
func (g *generations) hasHadAnother() bool { return len(g.restoredFor)+len(g.upgrades.copies) > 0 }

// generationOf is for a Pod, a Job or a claim of an instance.
func generationOf(o *object) int { return contract.GenerationOf(label(o, instanceLabel)) }

// restoreChecker judges restores in place.
type restoreChecker struct {
	world       world
	disks       *disks
	generations *generations
	verdict     *verdict
}

// recordCall notes the request that the writes after a Cluster's hook call are for.
func (c restoreChecker) recordCall(cluster *object) {
	g := c.generations
	g.shown = requestOf(cluster)
	if g.shown == (request{}) || c.disks.anyServed() {
		return
	}
	// A Cluster without data remembers only the latest request.
	g.mayIgnore[g.shown] = true
	maps.DeleteFunc(g.done, func(other request, _ bool) bool { return other != g.shown })
}

// checkWrite sees every write.
func (c restoreChecker) checkWrite(w write) {
	switch w.key.Kind {
	case mc.Claims.Kind:
		if w.startsDeletion() && w.by == byMetacontroller {
			c.checkRelease(w.before)
		}
	case mc.Jobs.Kind:
		if w.creates() && label(w.after, instanceLabel) != "" {
			c.checkNewJob(w.after)
		}
	case mc.Pods.Kind:
		isPrimary := isRunning(w.after) && label(w.after, contract.RoleLabel) == contract.Primary
		if isPrimary && !hasStoppedForUpgrade(w.after) {
			c.recordPrimary(generationOf(w.after))
		}
		c.checkClients()
	case mc.Services.Kind:
		c.checkClients()
	case kindCluster:
		// With a cache that lags, a status is about the past.
		isNews := w.by == byMetacontroller && w.after != nil && len(c.world.laggingKinds()) == 0
		if isNews && c.world.isReadyForItsSpec(w.key) {
			c.checkServing(w.after)
		}
	}
}

func (c restoreChecker) checkRelease(claim *object) {
	g, data := c.generations, c.disks.withPartOn(claim)
	switch generation := generationOf(claim); {
	case g.isUnused(generation):
		c.verdict.count(ReachedCallOff)
	case g.hasHadAnother() && g.hadClients[generation] && data.served && !data.retired && !g.isSpare(claim):
		c.verdict.fail(RuleServedVolumesStay, "PVC %s is deleted", claim.GetName())
	}
}

func (c restoreChecker) checkNewJob(job *object) {
	g := c.generations
	if label(job, jobRoleLabel) == "initdb" {
		shown, mayIgnore := g.shown, g.mayIgnore
		*g = newGenerations()
		g.shown, g.mayIgnore = shown, mayIgnore
		// It may be the request of an earlier Cluster of that name.
		g.done[shown] = true
		return
	}
	recovery := recoveryOf(job)
	if recovery.Primary == "" {
		return
	}
	if recovery.Target.TargetTime != g.shown.targetTime {
		c.verdict.fail(RuleServesWhatIsAsked, "Job %s restores to %+v for %+v", job.GetName(), recovery.Target, g.shown)
	}
	g.restoredFor[generationOf(job)] = g.shown
}

// recoveryOf has no Primary unless the Job restores in place.
func recoveryOf(job *object) contract.Recovery {
	recovery := contract.Recovery{Target: &v1alpha1.RecoveryTarget{}}
	for _, container := range items(job, "spec", "template", "spec", "containers") {
		for _, variable := range items(&object{Object: container}, "env") {
			if value, _ := variable["value"].(string); variable["name"] == contract.EnvRecovery {
				_ = json.Unmarshal([]byte(value), &recovery)
			}
		}
	}
	return recovery
}

// recordPrimary notices that another generation has taken its turn.
func (c restoreChecker) recordPrimary(generation int) {
	g := c.generations
	former := g.serving
	g.serving = generation
	asked, isRestored := g.restoredFor[generation]
	switch {
	case generation == former, !isRestored && len(g.upgrades.copies) > 0:
	case isRestored && !g.hasServed[generation]:
		if g.done[asked] {
			c.verdict.fail(RuleRestoredOnce, "generation %d repeats the request %+v", generation, asked)
		}
		g.done[asked], g.hasServed[generation] = true, true
		g.last, g.before, g.after = asked, former, generation
		c.verdict.count(ReachedCutOver)
	case generation == g.after:
		c.verdict.count(ReachedRedo)
	default:
		c.verdict.count(ReachedUndo)
	}
}

// checkClients looks at all that the Services for clients lead to.
func (c restoreChecker) checkClients() {
	pods := slices.Concat(c.selectedBy("-rw"), c.selectedBy("-ro"), c.selectedBy("-r"))
	for _, pod := range pods {
		generation := generationOf(pod)
		if generation != generationOf(pods[0]) {
			c.verdict.fail(RuleOneGeneration, "clients reach both %s and %s", pods[0].GetName(), pod.GetName())
		}
		if c.isStaged(generation) {
			c.verdict.fail(RuleOneGeneration, "clients reach %s, which is staged", pod.GetName())
		}
		c.generations.hadClients[generation] = true
	}
}

// selectedBy returns the running Pods behind the Cluster's Service with that suffix.
func (c restoreChecker) selectedBy(suffix string) []*object {
	service := c.world.find(mc.Services.Resource, clusterName+suffix)
	if service == nil {
		return nil
	}
	wanted, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	selector := labels.SelectorFromValidatedSet(wanted)
	var pods []*object
	for _, pod := range c.world.All(mc.Pods.Resource) {
		if isRunning(pod) && !hasStoppedForUpgrade(pod) && selector.Matches(labels.Set(pod.GetLabels())) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// isStaged goes by what the managers are told, since that decides whether they archive what a client writes.
func (c restoreChecker) isStaged(generation int) bool {
	if !c.generations.hasHadAnother() {
		return false
	}
	plan, _ := c.world.managersPlan()
	plan, _ = plan.For(generation)
	return plan.Generation.IsStaged
}

// checkServing is for a Cluster that says it is Ready.
func (c restoreChecker) checkServing(cluster *object) {
	g, asked := c.generations, requestOf(cluster)
	undo, _, _ := unstructured.NestedBool(cluster.Object, "spec", "restore", "undo")
	wanted := g.serving
	switch {
	case asked == request{}:
	case asked == g.last && undo:
		wanted = g.before
	case asked == g.last:
		wanted = g.after
	case !undo && !g.done[asked] && !g.mayIgnore[asked]:
		c.verdict.fail(RuleServesWhatIsAsked, "%s is Ready, and has not carried out %+v", cluster.GetName(), asked)
	}
	if g.serving != wanted {
		c.verdict.fail(RuleServesWhatIsAsked, "%s is Ready, and serves generation %d in the place of %d",
			cluster.GetName(), g.serving, wanted)
	}
}

// checkAtRest also requires that clients can write to that generation.
func (c restoreChecker) checkAtRest(cluster *object) {
	c.checkServing(cluster)
	primaries := c.selectedBy("-rw")
	if len(primaries) != 1 || generationOf(primaries[0]) != c.generations.serving {
		c.verdict.fail(RuleServesWhatIsAsked, "%s is Ready, and its Service does not lead to generation %d alone",
			cluster.GetName(), c.generations.serving)
	}
}
