package history

import (
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"

	mc "github.com/statehook/statehook/metacontroller"
)

var (
	// handOverAdvice has the objects, and the UID to label them with.
	handOverAdvice = regexp.MustCompile(`kubectl -n \S+ label (.*) controller-uid=(\S+) --overwrite`)
	// deletionAdvice has what is to be deleted, as "kind/name" or as "Kind name".
	deletionAdvice = regexp.MustCompile(strings.Join([]string{
		`kubectl -n \S+ delete (.*)$`,
		`(Job \S+) failed`,
		`^(Deployment \S+) is out of date`,
		`do not belong to this \w+: (.*)\. Remove them`,
	}, "|"))
)

// followAdvice does what a parent's Ready condition says, and no more.
func (h *healer) followAdvice(parent key) {
	ready := h.world.readyCondition(parent)
	h.verdict.trace("(%s is %+v)", parent, ready)
	if h.giveWord(parent, ready.Message) || h.steerUpgrade(ready.Message) {
		return
	}
	if match := handOverAdvice.FindStringSubmatch(ready.Message); match != nil {
		names, uid := match[1], match[2]
		for _, k := range namedIn(names, h.world.Keys()) {
			h.world.setLabel(k, mc.ControllerUIDLabel, uid)
		}
		return
	}
	if match := deletionAdvice.FindStringSubmatch(ready.Message); match != nil {
		names := strings.Join(match[1:], " ")
		for _, k := range namedIn(names, h.world.Keys()) {
			if holdsData(h.world.Peek(k)) {
				h.verdict.fail(RuleNothingLost, "%s advises to delete %s", parent, k)
			}
			h.world.Delete(k, metav1.DeletePropagationBackground)
		}
	}
}

// namedIn returns the keys that a list names, as "Kind name", "kind/name" or "kind.group/name".
func namedIn(list string, keys []key) []key {
	list = " " + strings.ReplaceAll(list, ",", "") + " "
	return filterKeys(keys, func(k key) bool {
		kind := strings.ToLower(k.Kind)
		group := kubeschema.FromAPIVersionAndKind(k.APIVersion, k.Kind).Group
		for _, prefix := range []string{k.Kind + " ", kind + "/", kind + "." + group + "/"} {
			if strings.Contains(list, " "+prefix+k.Name+" ") {
				return true
			}
		}
		return false
	})
}
