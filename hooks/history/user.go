package history

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// deed is something that a user did, to one object or to none in particular.
type deed struct {
	what string
	to   types.UID
}

var (
	deletedNamespace = deed{what: "deleted the namespace"}
	endedSuperuser   = deed{what: "switched superuser access off"}
	// These explain a parent that needs a person.
	destroyedData = deed{what: "deleted something that held data"}
	toreData      = deed{what: "deleted one volume of a data directory as its Job ended"}
	leftThePath   = deed{what: "asked for a release that is not the next"}
)

func deletedUnderDelete(parent types.UID) deed {
	return deed{"deleted it under the policy Delete", parent}
}
func askedToDestroy(parent types.UID) deed {
	return deed{"deleted it under that policy, with its children", parent}
}
func strippedOwners(parent types.UID) deed {
	return deed{"restored it from a dump, or changed its policy from Delete to Retain", parent}
}
func madeTooLate(child types.UID) deed { return deed{"deleted its parent before it was made", child} }
func orphaned(parent types.UID) deed   { return deed{"deleted it with --cascade=orphan", parent} }

func text(o *object, path ...string) string {
	if o == nil {
		return ""
	}
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	found, _ := value.(string)
	return found
}

func label(o *object, name string) string      { return text(o, "metadata", "labels", name) }
func annotation(o *object, name string) string { return text(o, "metadata", "annotations", name) }
func isDeleting(o *object) bool                { return text(o, "metadata", "deletionTimestamp") != "" }

func (r *Runner) apply(o *object) {
	if _, err := r.world.Apply(o); err != nil {
		panic(err)
	}
}

// applyAgain brings back what was deleted, unless the whole namespace was.
func (r *Runner) applyAgain(k key) {
	if !r.did[deletedNamespace] || k.Namespace != namespace {
		r.apply(r.manifests[k])
		delete(r.broken, k)
	}
}

func (r *Runner) annotate(k key, name, value string) {
	r.world.Amend(k, func(o *object) { _ = unstructured.SetNestedField(o.Object, value, "metadata", "annotations", name) })
}

// edit starts from the last valid spec.
func (r *Runner) edit(parent key, patch string, valid bool) {
	next := r.manifests[parent].DeepCopy()
	var changes map[string]any
	if err := utiljson.Unmarshal([]byte(`{"spec":`+patch+`}`), &changes); err != nil {
		panic(err)
	}
	mergeInto(next.Object, changes)
	r.apply(next)
	stored := r.world.Peek(parent)
	if !valid {
		r.invalid[generation{stored.GetUID(), stored.GetGeneration()}], r.broken[parent] = true, true
		return
	}
	change := func(field string) [2]string {
		return [2]string{text(r.manifests[parent], "spec", field), text(next, "spec", field)}
	}
	if change("deletionPolicy") == [2]string{string(api.Delete), string(api.Retain)} {
		r.did[strippedOwners(stored.GetUID())] = true
	}
	if release := change("openStackRelease"); release[0] != release[1] && release != [2]string{"2025.1", "2025.2"} {
		r.did[leftThePath] = true
	}
	r.manifests[parent] = next
	delete(r.broken, parent)
	r.did[endedSuperuser] = r.did[endedSuperuser] || strings.Contains(patch, `"enableSuperuserAccess":false`)
}

func mergeInto(target, changes map[string]any) {
	for name, change := range changes {
		inner, isObject := change.(map[string]any)
		if existing, ok := target[name].(map[string]any); ok && isObject {
			mergeInto(existing, inner)
		} else {
			target[name] = change
		}
	}
}

func (r *Runner) delete(target key, cascade metav1.DeletionPropagation) {
	switch stored := r.world.Peek(target); {
	case isDeleting(stored):
		return
	case target.Kind == mc.Namespaces.Kind:
		r.did[deletedNamespace] = true
	case r.manifests[target] != nil:
		r.did[orphaned(stored.GetUID())] = cascade == metav1.DeletePropagationOrphan
		// A foreground deletion calls no hook before it follows the owners, so the manual says to wait for Ready.
		if cascade == metav1.DeletePropagationForeground && r.did[strippedOwners(stored.GetUID())] && !r.isReadyForItsSpec(target) {
			r.did[askedToDestroy(stored.GetUID())] = true
		}
		r.schema.served = r.schema.served && target.Kind != "Cinder"
	case holdsData(stored):
		r.did[destroyedData] = true
	}
	r.world.Delete(target, cascade)
	if r.peek(mc.ConfigMaps.Resource, "cinder-rollout") == nil && len(r.world.List(mc.Deployments.Resource)) == 0 {
		// Nothing is left that knows the installed release.
		r.schema.served = false
	}
}

// restoreFromDump is a backup tool's work: the same objects with new UIDs, and with neither owners nor status.
func (r *Runner) restoreFromDump() {
	if r.did[deletedNamespace] {
		return
	}
	r.eachCache(r.world.CatchUp, r.laggingKinds()...)
	var dump []*object
	for _, k := range slices.DeleteFunc(r.world.Keys(), func(k key) bool { return k.Namespace != namespace }) {
		stored := r.world.Get(k)
		// Such tools skip what is going, Jobs, and the Pods that a workload makes again.
		if owner := metav1.GetControllerOf(stored); isDeleting(stored) || k.Kind == mc.Jobs.Kind || k.Kind == mc.Pods.Kind && (owner == nil || owner.Kind != "Cluster") {
			r.did[destroyedData] = r.did[destroyedData] || holdsData(stored)
		} else {
			dump = append(dump, stored)
		}
		r.did[orphaned(stored.GetUID())] = true
		r.world.Amend(k, func(o *object) { o.SetFinalizers(nil) })
		r.world.Delete(k, metav1.DeletePropagationBackground)
	}
	for _, one := range dump {
		k, uid := simulator.KeyOf(one), one.GetUID()
		delete(one.Object, "status")
		one.SetUID("")
		one.SetOwnerReferences(nil)
		one.SetFinalizers(nil)
		r.apply(one)
		r.moveDisk(uid, r.world.Peek(k).GetUID())
		r.did[strippedOwners(r.world.Peek(k).GetUID())] = true
	}
}

func (r *Runner) upgradeStatehook() {
	r.calm()
	r.release = 1 - r.release
	done := len(r.world.Events)
	r.syncAll()
	r.settle()
	for _, event := range r.world.Events[done:] {
		restarts := event.Object.Kind == mc.Deployments.Kind || event.Object.Kind == mc.Pods.Kind && event.Verb != simulator.Update
		r.require(!restarts, RuleUpgradeIsGentle, "%s", event)
	}
}

func (r *Runner) syncAll() {
	r.as(metacontroller, func() {
		for _, parent := range r.world.Parents() {
			err := r.world.Sync(r.ctx, parent)
			r.require(err == nil, RuleAnswers, "%v", err)
		}
	})
}
