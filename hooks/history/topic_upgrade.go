package history

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
)

// The rules of major upgrades.
const (
	RuleImageFitsData    = "no Pod starts on the data of another major version"
	RuleNoCommitLeft     = "an upgraded copy serves only with every commit of the former primary"
	RuleUndoNeedsWord    = "no upgrade is undone without the word for it"
	RuleArchivePerMajor  = "two major versions never share an archive"
	ReachedUpgrade       = "an upgraded copy takes over"
	ReachedUpgradeUndone = "an upgrade is undone"
)

const (
	askForUpgrade       = `edit Cluster/pg {"imageName":"postgres:18"}`
	askForFormerVersion = `edit Cluster/pg {"imageName":"postgres:17"}`
)

// upgradeStarts are about major upgrades.
var upgradeStarts = []start{
	{
		name: "upgrade being checked", manifests: replicasWithArchive,
		actions: []string{askForUpgrade, "step", "step", "step"},
		settled: true, weight: 4, pickOwn: pickUpgradeAction,
	},
	{
		name: "upgrade at its cut-over", manifests: replicasWithArchive,
		actions: []string{askForUpgrade, "await upgraded"},
		settled: true, weight: 8, pickOwn: pickUpgradeAction,
	},
	{
		name: "upgrade that is done", manifests: oneInstance + archive,
		actions: []string{askForUpgrade, "await primary", "settle"},
		settled: true, weight: 6, pickOwn: pickUpgradeAction,
	},
}

func pickUpgradeAction(p *picker, random *rand.Rand) string {
	pod := pick(random, filterKeys(p.world.keysInNamespace(), isOfKind(mc.Pods.Kind))...)
	return pick(random,
		askForUpgrade, askForUpgrade, askForFormerVersion, askForFormerVersion, "discard-writes", "delete-kept",
		"await upgraded", "await staged-primary", "await primary", "wait-a-day",
		"delete ConfigMap/"+clusterConfigMap, "lag "+pick(random, mc.ConfigMaps.Kind, mc.Claims.Kind, mc.Pods.Kind),
		actionOn("request", clusterKey, pick(random, restoreRequests...)),
		actionOn(pick(random, "fail-over", "lose-node", "delete"), pod))
}

// upgrades is what has happened to a Cluster's major version since its bootstrap. Its maps are by generation.
type upgrades struct {
	// copies are the generations that an upgrade's Job was made for.
	copies map[int]upgradedCopy
	// formerPrimary is the instance from which the upgrade in force took over, or "".
	formerPrimary string
	// lastPrimary is the last Pod that accepted writes, and major its version.
	lastPrimary string
	major       int
	// mayUndo is set once the user has given the word for the upgrade in force.
	mayUndo bool
	// archives has the major version that each folder of the store has been given to.
	archives map[string]int
}

type upgradedCopy struct {
	// isSealed is set once it has stopped following, and isBehind if a primary has accepted writes after that.
	isSealed, isBehind, hasServed bool
}

func newUpgrades() upgrades {
	return upgrades{copies: map[int]upgradedCopy{}, archives: map[string]int{}}
}

func (u upgrades) clone() upgrades {
	u.copies, u.archives = maps.Clone(u.copies), maps.Clone(u.archives)
	return u
}

func majorOf(image string) int { return (&v1alpha1.ClusterSpec{ImageName: image}).MajorVersion() }

func jobImage(job *object) string {
	image, _ := items(job, "spec", "template", "spec", "containers")[0]["image"].(string)
	return image
}

// hasStoppedForUpgrade is true of a Pod that accepts no writes, whatever its label says.
func hasStoppedForUpgrade(pod *object) bool {
	return strings.Contains(annotation(pod, contract.ReportAnnotation), `"obeys"`)
}

// isSealed is true of an upgrade's Job that has taken the primary's final checkpoint.
func isSealed(job *object) bool {
	return job != nil && hooks.IsUpgradeJob(job) &&
		contract.ReadUpgradeJobReport(job.GetAnnotations()).Upgraded.IsKnown()
}

// checkUpgradeWrite sees every write that leaves an object.
func (c *writeChecker) checkUpgradeWrite(w write) {
	u := &c.ledger.generations.upgrades
	switch {
	case hooks.IsUpgradeJob(w.after):
		copied := u.copies[generationOf(w.after)]
		if isSealed(w.after) && !isSealed(w.before) {
			copied.isSealed, copied.isBehind = true, false
		}
		u.copies[generationOf(w.after)] = copied
	case w.key.Kind == mc.ConfigMaps.Kind && w.key.Name == clusterConfigMap && len(u.copies) > 0:
		c.checkArchiveName(w.after)
	case w.key.Kind == mc.Pods.Kind && isInstancePod(w.after) && isRunning(w.after):
		data := c.volumes.disks.ofInstance(w.after)
		if len(u.copies) > 0 && data.filled && data.major != majorOf(podImage(w.after)) {
			c.verdict.fail(RuleImageFitsData, "Pod %s runs %s on data of %d", w.key.Name, podImage(w.after), data.major)
		}
		if label(w.after, contract.RoleLabel) == contract.Primary && !hasStoppedForUpgrade(w.after) {
			c.recordWriter(w.after)
		}
	}
}

func (c *writeChecker) checkArchiveName(configMap *object) {
	var spec v1alpha1.ClusterSpec
	_ = json.Unmarshal([]byte(text(configMap, "data", contract.SpecFile)), &spec)
	folder := spec.Backup.BarmanObjectStore.Named(clusterName).Address()
	archives := c.ledger.generations.upgrades.archives
	if owner, isUsed := archives[folder]; isUsed && folder != "" && owner != spec.MajorVersion() {
		c.verdict.fail(RuleArchivePerMajor, "%s goes from PostgreSQL %d to %d", folder, owner, spec.MajorVersion())
	}
	archives[folder] = spec.MajorVersion()
}

// recordWriter is for a Pod that accepts writes.
func (c *writeChecker) recordWriter(pod *object) {
	g := &c.ledger.generations
	u, generation, major := &g.upgrades, generationOf(pod), majorOf(podImage(pod))
	if plan, _ := c.world.managersPlan(); plan.Generation.Number != generation {
		// Its manager is about to exit.
		return
	}
	for other, copied := range u.copies {
		copied.isBehind = copied.isBehind || (copied.isSealed && other != generation)
		u.copies[other] = copied
	}
	switch copied, isCopy := u.copies[generation]; {
	case isCopy && !copied.hasServed:
		if !copied.isSealed || copied.isBehind {
			c.verdict.fail(RuleNoCommitLeft, "%s serves, and lacks commits of %s", pod.GetName(), u.lastPrimary)
		}
		u.copies[generation] = upgradedCopy{hasServed: true}
		u.mayUndo, g.last = false, request{}
		c.verdict.count(ReachedUpgrade)
	case len(u.copies) > 0 && major < u.major:
		if !u.mayUndo {
			c.verdict.fail(RuleUndoNeedsWord, "%s serves in the place of %s", pod.GetName(), u.lastPrimary)
		}
		g.last = request{}
		c.verdict.count(ReachedUpgradeUndone)
	}
	if major > u.major {
		u.formerPrimary = u.lastPrimary
	} else if major < u.major {
		u.formerPrimary = ""
	}
	u.lastPrimary, u.major = pod.GetName(), major
}

// discardWrites gives the word for undoing the upgrade that the Cluster's ConfigMap tells of.
func (i *interpreter) discardWrites() {
	var record struct {
		LastUpgrade struct {
			At string `json:"at"`
		} `json:"lastUpgrade"`
	}
	configMap := i.world.find(mc.ConfigMaps.Resource, clusterConfigMap)
	_ = json.Unmarshal([]byte(text(configMap, "data", "restores")), &record)
	if u := &i.ledger.generations.upgrades; record.LastUpgrade.At != "" && u.major == majorOf("postgres:18") {
		u.mayUndo = true
		i.world.setAnnotation(clusterKey, v1alpha1.DiscardWritesAnnotation, record.LastUpgrade.At)
	}
}

var undoAdvice = regexp.MustCompile(v1alpha1.DiscardWritesAnnotation + "=([^`]+)`")

// steerUpgrade sets the annotation that a message asks for, if it does.
func (h *healer) steerUpgrade(message string) bool {
	if match := undoAdvice.FindStringSubmatch(message); match != nil {
		h.ledger.generations.upgrades.mayUndo = true
		h.world.setAnnotation(clusterKey, v1alpha1.DiscardWritesAnnotation, match[1])
		return true
	}
	if strings.Contains(message, v1alpha1.UpgradeAnnotation) {
		h.world.setAnnotation(clusterKey, v1alpha1.UpgradeAnnotation, fmt.Sprint(h.world.Now.Unix()))
		return true
	}
	return false
}
