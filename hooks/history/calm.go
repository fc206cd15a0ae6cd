package history

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

const maxSteps, maxCures = 150, 8

func (r *Runner) stepUntilQuiet(limit int) bool {
	for range limit {
		if r.violation != nil || !r.step() {
			return true
		}
	}
	return false
}

func (r *Runner) settle() {
	quiet := r.stepUntilQuiet(maxSteps)
	r.require(quiet, RuleConverges, "the writes never stop; the last were %v", r.world.Events[max(0, len(r.world.Events)-4):])
}

// calm ends every fault, and does what the conditions ask of a person. Then all must be at rest.
func (r *Runner) calm() {
	r.trace("(the faults end)")
	r.eachCache(r.world.CatchUp, r.laggingKinds()...)
	r.sqlDown = false
	for _, k := range r.manifestKeys() {
		if exists := r.world.Peek(k) != nil; r.broken[k] && exists {
			r.edit(k, "{}", true)
		} else if k.Kind == mc.Secrets.Kind && !exists {
			r.applyAgain(k)
		}
	}
	var restless []key
	for range maxCures {
		r.settle()
		if restless = slices.DeleteFunc(r.world.Parents(), r.isAtRest); len(restless) == 0 || r.violation != nil {
			break
		}
		r.world.Now = r.world.Now.Add(time.Minute)
		for _, parent := range restless {
			r.cure(parent)
		}
	}
	for _, parent := range restless {
		r.require(false, RuleConverges, "%s stays at %+v", parent, r.readiness(parent))
	}
	for _, parent := range r.world.Parents() {
		if r.isReadyForItsSpec(parent) {
			r.checkReady(parent)
		}
	}
	if r.audited {
		before := r.world.Writes()
		r.world.Now = r.world.Now.Add(time.Hour)
		r.syncAll()
		r.require(r.world.Writes() == before, RuleConverges, "a sync at rest writes")
	}
}

func (r *Runner) readiness(parent key) metav1.Condition { return simulator.Ready(r.world.Peek(parent)) }

func (r *Runner) isReadyForItsSpec(parent key) bool {
	ready := r.readiness(parent)
	return ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == r.world.Peek(parent).GetGeneration()
}

// isAtRest accepts a parent that is not Ready only where its user has made that impossible.
func (r *Runner) isAtRest(parent key) bool {
	ready := r.readiness(parent)
	switch ready.Reason {
	case "DataLost", "VolumeLost", "VolumeDeleted", "SnapshotLost":
		return r.did[destroyedData]
	case "JobFailed":
		return r.did[destroyedData] && r.did[toreData]
	case mc.ReasonNameConflict:
		// A claim that was deleted before its adoption lasts as long as its Pod.
		return r.did[destroyedData] && strings.Contains(ready.Message, mc.Claims.Kind)
	case "DowngradeNotSupported", "UpgradePathInvalid", "UpgradeTargetChanged":
		return r.did[leftThePath]
	case "WaitingForParent", "ClusterMissing", "WaitingForPrimary":
		return slices.ContainsFunc(r.manifestKeys(), func(k key) bool {
			return k != parent && (k.Kind == "Cinder" || k.Kind == "Cluster") && (r.world.Peek(k) == nil || r.readiness(k).Status != "True" && r.isAtRest(k))
		})
	}
	return ready.Status == "True" && !isDeleting(r.world.Peek(parent))
}
