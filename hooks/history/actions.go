package history

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// With a cache that lags, a Job may be repeated without end. So the action "settle" gives up quietly.
const maxStepsWithFaults = 20

// interpreter reads the lines of a history, and hands each to the part that carries it out.
type interpreter struct {
	world   world
	driver  *driver
	user    *user
	node    *node
	healer  *healer
	ledger  *ledger
	verdict *verdict
}

// perform carries out an action of the form "verb [name [argument]]".
func (i *interpreter) perform(action string) {
	i.verdict.trace("%s", action)
	verb, rest, _ := strings.Cut(action, " ")
	name, argument, _ := strings.Cut(rest, " ")
	switch verb {
	case "step":
		i.driver.step()
	case "sync":
		i.driver.sync()
	case "work":
		i.driver.work()
	case "settle":
		i.driver.stepUntilQuiet(maxStepsWithFaults)
	case "await":
		i.await(name)
	case "delete-kept":
		i.user.deleteKept()
	case "discard-writes":
		i.discardWrites()
	case "wait":
		i.world.Now = i.world.Now.Add(time.Minute)
	case "wait-a-day":
		i.world.Now = i.world.Now.Add(24 * time.Hour)
	case "audit":
		i.ledger.audited = true
	case "lag":
		i.world.withCache(name, i.world.Lag)
	case "deliver":
		for _, kind := range i.world.laggingKinds() {
			i.world.withCache(kind, i.world.Deliver)
		}
	case "catch-up":
		i.world.withCache(name, i.world.CatchUp)
	case "drop":
		i.driver.stepRefusing(func(simulator.Verb, key) bool { return true })
	case "reject":
		i.driver.stepRefusing(func(write simulator.Verb, k key) bool { return name == string(write) || name == k.Kind })
	case "toggle-sql":
		i.ledger.sqlDown = !i.ledger.sqlDown
	case "restore":
		i.user.restoreFromDump()
	case "upgrade":
		i.upgradeStatehook()
	default:
		if target, found := i.findTarget(name); found {
			i.performOn(verb, target, argument)
		}
	}
}

// await steps up to a moment that few histories would hit by chance: a Pod gets the named role, or with "stop" is
// deleted. With "upgraded", an upgrade's Job takes the primary's final checkpoint. It gives up quietly.
func (i *interpreter) await(moment string) {
	matching := func() []key {
		return filterKeys(i.world.keysInNamespace(), func(k key) bool {
			pod := i.world.Peek(k)
			isThere := label(pod, contract.RoleLabel) == moment || (moment == "stop" && isDeleting(pod))
			return (isInstancePod(pod) && isThere) || (moment == "upgraded" && isSealed(pod))
		})
	}
	earlier := matching()
	isNew := func(k key) bool { return !slices.Contains(earlier, k) }
	for range 2 * maxStepsWithFaults {
		if i.verdict.failed() || !i.driver.step() || slices.ContainsFunc(matching(), isNew) {
			return
		}
	}
}

// findTarget looks "Kind/name" up among the objects, and among the manifests of those that were deleted.
func (i *interpreter) findTarget(name string) (target key, found bool) {
	for _, k := range slices.Concat(i.world.Keys(), i.ledger.requests.manifestKeys()) {
		if k.String() == name {
			return k, true
		}
	}
	return key{}, false
}

func (i *interpreter) performOn(verb string, target key, argument string) {
	if i.world.Peek(target) == nil {
		if verb == "apply" {
			i.user.applyAgain(target)
		}
		return
	}
	switch verb {
	case "apply":
		// It exists already.
	case "edit":
		i.user.edit(target, argument)
	case "request":
		i.user.requestRestore(target, argument)
	case "amend-request":
		i.user.amendRestore(target, argument)
	case "break":
		i.user.breakSpec(target, argument)
	case "delete":
		i.user.delete(target, metav1.DeletionPropagation(argument))
	case "wipe-status":
		i.world.SetStatus(target, nil)
	case "stale-status":
		i.world.SetStatus(target, i.ledger.earlierStatuses[target])
	case "force-detach":
		i.world.setAnnotation(target, "statehook.dev/force-detach", "true")
	case "hibernate":
		i.world.setAnnotation(target, v1alpha1.HibernationAnnotation, "on")
	case "fence":
		i.world.setAnnotation(clusterKey, v1alpha1.FencedInstancesAnnotation, `["`+target.Name+`"]`)
	case "resume":
		i.user.resume()
	case "fail":
		i.node.failJob(target)
	case "fail-over":
		i.node.failOver(target)
	case "mirror":
		i.node.mirrorImages(target)
	case "lose-node":
		i.node.loseNode(target)
	case "diverge":
		i.node.diverge(target)
	default:
		panic("a history has the unknown action " + verb)
	}
}

// upgradeStatehook installs the other release in a cluster at rest, and requires that no workload restarts.
func (i *interpreter) upgradeStatehook() {
	i.healer.heal()
	i.ledger.release = 1 - i.ledger.release
	eventsBefore := len(i.world.Events)
	i.driver.syncAll()
	i.driver.settle()
	for _, event := range i.world.Events[eventsBefore:] {
		replacesPod := event.Object.Kind == mc.Pods.Kind && event.Verb != simulator.Update
		if replacesPod || event.Object.Kind == mc.Deployments.Kind {
			i.verdict.fail(RuleUpgradeIsGentle, "%s", event)
		}
	}
}
