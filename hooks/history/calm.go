package history

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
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
	r.checkPasswords()
	if r.audited {
		before := r.world.Writes()
		r.world.Now = r.world.Now.Add(time.Hour)
		r.syncAll()
		r.require(r.world.Writes() == before, RuleConverges, "a sync at rest writes")
	}
}

type readiness struct {
	status, reason, message string
	generation              int64
}

func (r *Runner) isReadyForItsSpec(parent key) bool {
	ready := r.readiness(parent)
	return ready.status == "True" && ready.generation == r.world.Peek(parent).GetGeneration()
}

func (r *Runner) readiness(parent key) readiness {
	field, _, _ := unstructured.NestedFieldNoCopy(r.world.Peek(parent).Object, "status", "conditions")
	conditions, _ := field.([]any)
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["type"] == api.ConditionReady {
			ready := &object{Object: fields}
			generation, _ := fields["observedGeneration"].(int64)
			return readiness{text(ready, "status"), text(ready, "reason"), text(ready, "message"), generation}
		}
	}
	return readiness{}
}

// isAtRest accepts a parent that is not Ready only where its user has made that impossible.
func (r *Runner) isAtRest(parent key) bool {
	ready := r.readiness(parent)
	switch ready.reason {
	case "DataLost", "VolumeLost", "VolumeDeleted", "SnapshotLost":
		return r.did[destroyedData]
	case "JobFailed":
		return r.did[destroyedData] && r.did[toreData]
	case mc.ReasonNameConflict:
		// A claim that was deleted before its adoption lasts as long as its Pod.
		return r.did[destroyedData] && strings.Contains(ready.message, mc.Claims.Kind)
	case "DowngradeNotSupported", "UpgradePathInvalid", "UpgradeTargetChanged":
		return true
	case "WaitingForParent", "ClusterMissing", "WaitingForPrimary":
		return slices.ContainsFunc(r.manifestKeys(), func(k key) bool {
			return k != parent && (k.Kind == "Cinder" || k.Kind == "Cluster") && (r.world.Peek(k) == nil || r.readiness(k).status != "True" && r.isAtRest(k))
		})
	}
	return ready.status == "True" && !isDeleting(r.world.Peek(parent))
}

func (r *Runner) checkPasswords() {
	for _, parent := range r.world.Parents() {
		if r.readiness(parent).status != "True" {
			continue
		}
		switch parent.Kind {
		case "Database":
			stored, _ := base64.StdEncoding.DecodeString(text(r.peek(mc.Secrets.Resource, parent.Name+"-postgres"), "data", "password"))
			r.require(r.databases[parent.Name].password == string(stored), RuleConverges, "%s is Ready, and its Secret does not open it", parent)
		case "Cluster":
			given := text(r.peek(mc.Secrets.Resource, parent.Name+"-input"), "data", "app-password")
			r.require(given == text(r.peek(mc.Secrets.Resource, parent.Name+"-app"), "data", "password"), RuleConverges, "%s is Ready, and its Secret does not open it", parent)
		}
	}
}
