package history

import (
	"encoding/json"
	"slices"
	"strings"

	mc "github.com/statehook/statehook/metacontroller"
)

const componentLabel = "app.kubernetes.io/component"

// upgradeJobs are the steps of an upgrade, in their order.
var upgradeJobs = []string{"db-expand", "db-migrate", "db-contract"}

// schema is the state of Cinder's database: its release, and how many steps towards the next have succeeded.
type schema struct {
	release, next string
	steps         int
	// served is set once a process has used it. Before that, or after the Cinder was deleted, there is nothing to upgrade.
	served bool
}

func (r *Runner) checkCinderJob(before, job *object) {
	component, runs := label(job, componentLabel), before != nil && !hasEnded(before) && hasEnded(job) && !hasFailed(job)
	if process := text(job, "spec", "template", "metadata", "labels", "statehook.dev/job-of"); (runs || before == nil) && strings.HasSuffix(component, "service-remove") {
		for k, pod := range r.world.All(mc.Pods.Resource) {
			r.require(label(pod, componentLabel) != process, RuleRemoveAlone, "Job %s runs beside %s", job.GetName(), k)
		}
	}
	release := text(job, "spec", "template", "metadata", "annotations", "cinder.c5c3.io/release")
	switch step := slices.Index(upgradeJobs, component); {
	case !runs:
	case component == "db-sync":
		r.require(!r.schema.served || r.schema.release == release || r.schema.finished(release), RuleEveryPhase, "Job %s takes the schema from %s to %s at once", job.GetName(), r.schema.release, release)
		r.schema = schema{release: release, served: r.schema.served}
	case step == 0 && r.schema.next != release:
		if r.schema.finished(r.schema.next) {
			r.schema.release = r.schema.next
		}
		r.schema.next, r.schema.steps = release, 1
	case step >= 0:
		r.require(r.schema.next == release && r.schema.steps >= step, RuleEveryPhase, "Job %s runs after %d steps", job.GetName(), r.schema.steps)
		r.schema.steps = max(r.schema.steps, step+1)
	}
}

func (s schema) finished(release string) bool {
	return s.next == release && s.steps == len(upgradeJobs)
}

// checkRelease holds the Cinder's memory, and the images of its processes, to the Jobs that have really run.
func (r *Runner) checkRelease(o *object) {
	if r.writer != metacontroller {
		return
	}
	var rollout struct{ Schema struct{ Release string } }
	if content := text(o, "data", "rollout.json"); content != "" && json.Unmarshal([]byte(content), &rollout) == nil {
		installed := rollout.Schema.Release
		r.require(installed <= r.schema.release || r.schema.finished(installed), RuleEveryPhase, "%s counts as installed, and the schema is %+v", installed, r.schema)
	}
	if image := imageOf(o, "spec", "template", "spec"); image != "" {
		r.schema.served = r.schema.served || o.GetName() == "cinder"
		_, release, _ := strings.Cut(image, ":")
		r.require(release <= r.schema.release || r.schema.next == release && r.schema.steps >= 2, RuleEveryPhase, "Deployment %s gets release %s, and the schema is %+v", o.GetName(), release, r.schema)
	}
}
