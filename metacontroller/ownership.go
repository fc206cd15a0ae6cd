package metacontroller

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/statehook/statehook/api"
)

// ControllerUIDLabel is the label by which Metacontroller finds a parent's children.
const ControllerUIDLabel = "controller-uid"

// AddresseeLabel is on a child that carries the [Resource.ParentLabel] of another kind of parent so as
// to be seen by it. It holds that kind, which then does not take the child for a leftover of its own.
const AddresseeLabel = api.KeyPrefix + "for-kind"

// Reasons for a false [ConditionChildrenOwned].
const (
	ReasonUnclaimedChildren     = "UnclaimedChildren"
	ReasonWaitingForPredecessor = "WaitingForPredecessor"
	ReasonRelatedUnknown        = "RelatedUnknown"
	ReasonNameConflict          = "NameConflict"
)

// ParentLabel is the label that every child of this kind of parent carries, with the [LabelValue]
// of the parent's name. Unlike the UID, it survives a restore. A child of another kind of parent may
// carry it only together with the [AddresseeLabel].
func (r Resource) ParentLabel() string { return api.KeyPrefix + strings.ToLower(r.Kind) }

// LabelValue returns the name itself if a label can hold it, and else a stand-in that is as distinct.
func LabelValue(name string) string {
	if len(validation.IsValidLabelValue(name)) == 0 {
		return name
	}
	return fmt.Sprintf("sha256-%.20x", sha256.Sum256([]byte(name)))
}

// leftoverKinds are those whose leftovers matter. During a deletion all do, since any child may show an orphaning.
func (d Definition) leftoverKinds(parent Object) []Resource {
	if parent.GetDeletionTimestamp() != nil {
		return d.Children
	}
	return slices.DeleteFunc(slices.Clone(d.Children), func(resource Resource) bool { return resource.transient })
}

// leftoverRules asks for objects that carry the parent's name, but are not its children.
func leftoverRules(definition Definition, observed *Observed) []Rule {
	parent := observed.parent
	var rules []Rule
	for _, resource := range definition.leftoverKinds(observed.parent) {
		parentLabel := map[string]string{definition.Parent.ParentLabel(): LabelValue(parent.GetName())}
		rule := resource.Labelled(parent.GetNamespace(), parentLabel)
		// Leaving the children out keeps requests small. During deletion they show whether they were orphaned.
		if parent.GetDeletionTimestamp() == nil && parent.GetUID() != "" {
			rule.LabelSelector.MatchExpressions = []metav1.LabelSelectorRequirement{{
				Key:      ControllerUIDLabel,
				Operator: metav1.LabelSelectorOpNotIn,
				Values:   []string{string(parent.GetUID())},
			}}
		}
		rules = append(rules, rule)
	}
	return rules
}

// Leftover is an object that carries the parent's name, but is not its child.
type Leftover struct {
	Resource Resource
	Object   Object
}

// String gives "kind/name" as kubectl spells it.
func (l Leftover) String() string {
	kind := strings.ToLower(l.Resource.Kind)
	if group := l.Resource.Group(); group != "" {
		kind += "." + group
	}
	return kind + "/" + l.Object.GetName()
}

// HandOverCommand is the command that makes leftovers the parent's children.
func (o *Observed) HandOverCommand(leftovers []Leftover) string {
	return fmt.Sprintf("kubectl -n %s label %s %s=%s --overwrite",
		o.parent.GetNamespace(), leftoverList(leftovers).join(" "), ControllerUIDLabel, o.parent.GetUID())
}

// predecessorResync is how soon a parent looks again while an earlier one of its name still owns objects.
const predecessorResync = 2 * time.Second

// kindWithUnknownLeftovers returns a child kind that the request's related objects do not cover.
func kindWithUnknownLeftovers(definition Definition, observed *Observed) (resource Resource, found bool) {
	for _, resource := range definition.leftoverKinds(observed.parent) {
		_, known := observed.related[resource.key()]
		// A hand-written body declares no children, and nobody applies its answer.
		if !known && observed.declares(resource) && !mayBeNewKind(resource, observed) {
			return resource, true
		}
	}
	return Resource{}, false
}

// mayBeNewKind excuses a kind that an upgrade has added. Metacontroller may keep the old service's customize answer for
// twenty minutes, and a parent that already has its Secrets must not be held for that long.
func mayBeNewKind(resource Resource, observed *Observed) bool {
	return resource.Dataless && len(observed.children[Secrets.key()]) > 0 && Secrets.Known(observed)
}

// leftoverList is what an earlier parent of the same name left behind, as after a restore from backup.
type leftoverList []Leftover

// findLeftovers returns the objects that [leftoverRules] found.
func findLeftovers(definition Definition, observed *Observed) leftoverList {
	parent := observed.parent
	parentLabel := definition.Parent.ParentLabel()
	parentName := LabelValue(parent.GetName())
	var found leftoverList
	for _, resource := range definition.leftoverKinds(observed.parent) {
		for _, object := range observed.related[resource.key()] {
			labels := object.GetLabels()
			if object.GetNamespace() != parent.GetNamespace() || labels[parentLabel] != parentName {
				continue
			}
			if labels[AddresseeLabel] == definition.Parent.Kind {
				continue
			}
			if observed.child(resource, object.GetName()) == nil {
				found = append(found, Leftover{resource, object})
			}
		}
	}
	return found
}

// unclaimed returns those that have no controller, and are going to stay.
func (l leftoverList) unclaimed() leftoverList {
	var found leftoverList
	for _, leftover := range l {
		if metav1.GetControllerOfNoCopy(leftover.Object) == nil && leftover.Object.GetDeletionTimestamp() == nil {
			found = append(found, leftover)
		}
	}
	return found
}

// ownedByPredecessor returns those that the garbage collector has yet to delete or release.
func (l leftoverList) ownedByPredecessor(kind string, parent Object) leftoverList {
	var found leftoverList
	for _, leftover := range l {
		owner := metav1.GetControllerOfNoCopy(leftover.Object)
		if owner != nil && owner.Kind == kind && owner.Name == parent.GetName() && owner.UID != parent.GetUID() {
			found = append(found, leftover)
		}
	}
	return found
}

// wereOrphanedBy detects an orphan deletion whose finalizer came and went between two calls.
func (l leftoverList) wereOrphanedBy(parent Object) bool {
	return slices.ContainsFunc(l, func(leftover Leftover) bool { return hasOnlyTheLabelOf(parent, leftover.Object) })
}

// hasOnlyTheLabelOf is true of a child that was orphaned, and of an object that is about to be adopted.
func hasOnlyTheLabelOf(parent, object Object) bool {
	return object.GetLabels()[ControllerUIDLabel] == string(parent.GetUID()) && len(object.GetOwnerReferences()) == 0
}

func (l leftoverList) join(separator string) string {
	names := make([]string, len(l))
	for i, leftover := range l {
		names[i] = leftover.String()
	}
	slices.Sort(names)
	return strings.Join(names, separator)
}
