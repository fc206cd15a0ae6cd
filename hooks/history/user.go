package history

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/schedule"
)

// user does what a person with kubectl does, and records what that allows or explains.
type user struct {
	world    world
	disks    *disks
	requests *requests
	schema   *schema
}

// create applies one of a start's manifests.
func (u *user) create(o *object) {
	u.requests.manifests[simulator.KeyOf(o)] = o
	u.apply(o)
}

func (u *user) apply(o *object) {
	if _, err := u.world.Apply(o); err != nil {
		panic(fmt.Sprintf("applying a manifest: %v", err))
	}
}

// applyAgain brings back what was deleted, unless the whole namespace was.
func (u *user) applyAgain(k key) {
	if u.requests.did[deletedNamespace] && k.Namespace == namespace {
		return
	}
	u.apply(u.requests.manifests[k])
	delete(u.requests.invalidNow, k)
}

// breakSpec applies an invalid patch to the last valid spec.
func (u *user) breakSpec(parent key, patch string) {
	u.apply(withSpecPatch(u.requests.manifests[parent], patch))
	stored := u.world.Peek(parent)
	u.requests.invalidGenerations[generation{stored.GetUID(), stored.GetGeneration()}] = true
	u.requests.invalidNow[parent] = true
	u.recordPolicyChange(parent, u.requests.manifests[parent], stored)
}

// resume ends the Cluster's hibernation, and lifts its fences.
func (u *user) resume() {
	u.world.Amend(clusterKey, func(cluster *object) {
		annotations := cluster.GetAnnotations()
		delete(annotations, v1alpha1.HibernationAnnotation)
		delete(annotations, v1alpha1.FencedInstancesAnnotation)
		cluster.SetAnnotations(annotations)
	})
}

// edit applies a valid patch to the last valid spec.
func (u *user) edit(parent key, patch string) {
	before := u.requests.manifests[parent]
	after := withSpecPatch(before, strings.ReplaceAll(patch, "OTHER", otherBackend[parent.Name]))
	u.apply(after)
	u.requests.manifests[parent] = after
	delete(u.requests.invalidNow, parent)

	u.recordPolicyChange(parent, before, after)
	from := text(before, "spec", "openStackRelease")
	to := text(after, "spec", "openStackRelease")
	// A later edit may find the upgrade before it still under way.
	isSupported := from == "2025.1" && (to == "2025.2" || to == "2026.1")
	if from != to && !isSupported {
		u.requests.did[askedForInvalidUpgrade] = true
	}
	if strings.Contains(patch, `"enableSuperuserAccess":false`) {
		u.requests.did[disabledSuperuser] = true
	}
	if strings.Contains(patch, "destinationPath") {
		u.requests.did[movedArchive] = true
	}
}

// requestRestore replaces spec.restore, or with null removes it.
func (u *user) requestRestore(cluster key, restore string) {
	u.requests.manifests[cluster] = withSpecPatch(u.requests.manifests[cluster], `{"restore":null}`)
	u.edit(cluster, `{"restore":`+restore+`}`)
}

// amendRestore changes a part of spec.restore, if there is one.
func (u *user) amendRestore(cluster key, patch string) {
	if requestOf(u.requests.manifests[cluster]) != (request{}) {
		u.edit(cluster, `{"restore":`+patch+`}`)
	}
}

// deleteKept runs the manual's command for the volumes that a restore has set aside.
func (u *user) deleteKept() {
	for k, claim := range u.world.All(mc.Claims.Resource) {
		if label(claim, keptLabel) != "" {
			u.requests.did[deletedKeptVolumes] = true
			u.world.Delete(k, metav1.DeletePropagationBackground)
		}
	}
}

// recordPolicyChange notes a change from Delete. The hooks take any other value for Retain, a misspelt one too.
func (u *user) recordPolicyChange(parent key, before, after *object) {
	if policyOf(before) == api.Delete && policyOf(after) != api.Delete {
		uid := u.world.Peek(parent).GetUID()
		u.requests.did[leftWithoutSecondOwner(uid)] = true
		if len(u.world.laggingKinds()) > 0 {
			u.requests.did[changedPolicyInALag(uid)] = true
		}
	}
}

func policyOf(parent *object) api.DeletionPolicy {
	return api.DeletionPolicy(text(parent, "spec", "deletionPolicy"))
}

// withSpecPatch returns a copy of the parent, with the JSON object merged into its spec. A null removes a field.
func withSpecPatch(parent *object, patch string) *object {
	var changes map[string]any
	if err := utiljson.Unmarshal([]byte(`{"spec":`+patch+`}`), &changes); err != nil {
		panic(fmt.Sprintf("decoding the edit %s: %v", patch, err))
	}
	patched := parent.DeepCopy()
	mergeInto(patched.Object, changes)
	return patched
}

func mergeInto(target, changes map[string]any) {
	for name, change := range changes {
		inner, isObject := change.(map[string]any)
		existing, hasObject := target[name].(map[string]any)
		switch {
		case change == nil:
			delete(target, name)
		case isObject && hasObject:
			mergeInto(existing, inner)
		default:
			target[name] = change
		}
	}
}

func (u *user) delete(target key, cascade metav1.DeletionPropagation) {
	stored := u.world.Peek(target)
	isMemory := target.Kind == mc.ConfigMaps.Kind && label(stored, schedule.Type.ParentLabel()) != ""
	if isMemory || target.Kind == kindSchedule {
		u.requests.did[deletedScheduleMemory] = true
	}
	switch {
	case isDeleting(stored):
		return
	case target.Kind == mc.Namespaces.Kind:
		u.requests.did[deletedNamespace] = true
	case u.requests.isUsers(target):
		u.recordOwnDeletion(target, cascade)
	case isScheduled(stored):
		u.requests.did[deletedScheduledBackup] = true
		u.recordOwnDeletion(target, cascade)
	case holdsData(stored):
		u.requests.did[destroyedData] = true
	}
	u.world.Delete(target, cascade)

	hasRollout := u.world.find(mc.ConfigMaps.Resource, "cinder-rollout") != nil
	if !hasRollout && len(u.world.List(mc.Deployments.Resource)) == 0 {
		// Nothing is left that knows the installed release.
		u.schema.served = false
	}
}

// recordOwnDeletion is for an object of the user's manifests, which is about to be deleted.
func (u *user) recordOwnDeletion(target key, cascade metav1.DeletionPropagation) {
	uid := u.world.Peek(target).GetUID()
	u.requests.did[orphanedChildren(uid)] = cascade == metav1.DeletePropagationOrphan
	// A foreground deletion calls no hook before it follows the owners, so the manual says to wait for Ready.
	lackedSecondOwner := u.requests.did[leftWithoutSecondOwner(uid)] || u.ownsRestoredData(uid)
	readyProvesOwners := u.world.isReadyForItsSpec(target) && !u.requests.did[changedPolicyInALag(uid)]
	mayBeUnprotected := lackedSecondOwner && !readyProvesOwners
	if cascade == metav1.DeletePropagationForeground && mayBeUnprotected {
		u.requests.did[askedToDestroy(uid)] = true
	}
	if target.Kind == kindCinder {
		u.schema.served = false
	}
}

// ownsRestoredData reports whether a parent has adopted data that came back from a dump, and has no second owner yet.
func (u *user) ownsRestoredData(parent types.UID) bool {
	for _, k := range u.world.keysInNamespace() {
		stored := u.world.Peek(k)
		owners := stored.GetOwnerReferences()
		hasOnlyThatOwner := len(owners) == 1 && owners[0].UID == parent
		if hasOnlyThatOwner && holdsData(stored) && u.requests.did[leftWithoutSecondOwner(stored.GetUID())] {
			return true
		}
	}
	return false
}

// restoreFromDump is a backup tool's work: the same objects with new UIDs, and with neither owners nor status.
func (u *user) restoreFromDump() {
	if u.requests.did[deletedNamespace] {
		return
	}
	u.world.catchUpAll()
	var dump []*object
	for _, k := range u.world.keysInNamespace() {
		stored := u.world.Get(k)
		if isDumped(stored) {
			dump = append(dump, stored)
		} else if holdsData(stored) {
			u.requests.did[destroyedData] = true
		}
		u.requests.did[orphanedChildren(stored.GetUID())] = true
		u.world.removeFinalizers(k)
		u.world.Delete(k, metav1.DeletePropagationBackground)
	}
	for _, dumped := range dump {
		u.restore(dumped)
	}
}

// isDumped leaves out what backup tools do: what is going, Jobs, and the Pods that a workload makes again.
func isDumped(o *object) bool {
	if isDeleting(o) || o.GetKind() == mc.Jobs.Kind {
		return false
	}
	if o.GetKind() == mc.Pods.Kind {
		owner := metav1.GetControllerOf(o)
		return owner != nil && owner.Kind == kindCluster
	}
	return true
}

func (u *user) restore(dumped *object) {
	oldUID := dumped.GetUID()
	delete(dumped.Object, "status")
	dumped.SetUID("")
	dumped.SetOwnerReferences(nil)
	dumped.SetFinalizers(nil)
	u.apply(dumped)

	newUID := u.world.Peek(simulator.KeyOf(dumped)).GetUID()
	u.disks.move(oldUID, newUID)
	u.requests.did[leftWithoutSecondOwner(newUID)] = true
}
