package history

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"

	mc "github.com/statehook/statehook/metacontroller"
)

var (
	handOver = regexp.MustCompile(`kubectl -n \S+ label (.*) controller-uid=(\S+) --overwrite`)
	// These name what is to be deleted, as "kind/name" or as "Kind name".
	removals = regexp.MustCompile(`kubectl -n \S+ delete (.*)$|(Job \S+) failed|^(Deployment \S+) is out of date|do not belong to this \w+: (.*)\. Remove them`)
)

// cure does what a parent's Ready condition says, and no more.
func (r *Runner) cure(parent key) {
	ready := r.readiness(parent)
	r.trace("(%s is %+v)", parent, ready)
	if command := handOver.FindStringSubmatch(ready.Message); command != nil {
		for _, k := range r.namedIn(command[1]) {
			r.world.Amend(k, func(o *object) {
				_ = unstructured.SetNestedField(o.Object, command[2], "metadata", "labels", mc.ControllerUIDLabel)
			})
		}
	} else if advice := removals.FindStringSubmatch(ready.Message); advice != nil {
		for _, k := range r.namedIn(strings.Join(advice[1:], " ")) {
			r.require(!holdsData(r.world.Peek(k)), RuleNothingLost, "%s advises to delete %s", parent, k)
			r.world.Delete(k, metav1.DeletePropagationBackground)
		}
	}
}

func (r *Runner) namedIn(list string) []key {
	list = " " + strings.ReplaceAll(list, ",", "") + " "
	return slices.DeleteFunc(r.world.Keys(), func(k key) bool {
		kind := strings.ToLower(k.Kind)
		spellings := []string{k.Kind + " ", kind + "/", kind + "." + kubeschema.FromAPIVersionAndKind(k.APIVersion, k.Kind).Group + "/"}
		return !slices.ContainsFunc(spellings, func(prefix string) bool { return strings.Contains(list, " "+prefix+k.Name+" ") })
	})
}
