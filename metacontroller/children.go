package metacontroller

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// desiredChildren works out the children of a response: those that the hook wants, and every
// observed one that it has not released.
type desiredChildren struct {
	definition Definition
	observed   *Observed

	wanted   map[childID]Object
	released map[childID]bool
	// stamped get the [stampAnnotation], whether they are wanted or kept.
	stamped map[childID]bool
	// bugs are the children that the hook should never have mentioned. One of them fails the call.
	bugs []error
}

// childID is a child's kind, as an index into Definition.Children, and its name.
type childID struct {
	kindIndex int
	name      string
}

func newDesiredChildren(definition Definition, observed *Observed) desiredChildren {
	return desiredChildren{
		definition: definition,
		observed:   observed,
		wanted:     map[childID]Object{},
		released:   map[childID]bool{},
		stamped:    map[childID]bool{},
	}
}

func (d *desiredChildren) want(child Object) {
	if id, ok := d.identify(child); ok {
		d.wanted[id] = child
		delete(d.released, id)
	}
}

func (d *desiredChildren) release(child Object) {
	if id, ok := d.identify(child); ok {
		d.released[id] = true
		delete(d.wanted, id)
	}
}

func (d *desiredChildren) stamp(child Object) {
	if id, ok := d.identify(child); ok {
		d.stamped[id] = true
	}
}

// identify refuses a child that this parent must not have, and records that as a bug.
func (d *desiredChildren) identify(child Object) (id childID, ok bool) {
	kindIndex := slices.IndexFunc(d.definition.Children, func(resource Resource) bool {
		return resource.goType == reflect.TypeOf(child) && d.observed.Manages(resource)
	})
	var fault string
	switch namespace := child.GetNamespace(); {
	case kindIndex < 0:
		fault = "is of a kind that the controller does not declare"
	case namespace != "" && namespace != d.observed.parent.GetNamespace():
		fault = "is in another namespace"
	case child.GetName() == "":
		fault = "has no name"
	default:
		return childID{kindIndex, child.GetName()}, true
	}
	d.bugs = append(d.bugs, fmt.Errorf("child %T %q %s", child, child.GetName(), fault))
	return childID{}, false
}

// withholdConflicts drops each new child whose name another owner's object has taken, and each new child
// that would use that object. It returns those objects as "Kind name", since Metacontroller itself would
// say nothing. It sees only the names that Customize relates.
func (d *desiredChildren) withholdConflicts() []string {
	parent := d.observed.parent
	taken := map[reference]bool{}
	var names []string
	for id := range d.wanted {
		resource := d.definition.Children[id.kindIndex]
		namesake := find(d.observed.related[resource.key()], parent.GetNamespace(), id.name)
		if namesake != nil && d.isNew(id) && !metav1.IsControlledBy(namesake, parent) {
			taken[reference{resource.Kind, id.name}] = true
			names = append(names, resource.Kind+" "+id.name)
			delete(d.wanted, id)
		}
	}
	if len(names) == 0 {
		return nil
	}
	isTaken := func(used reference) bool { return taken[used] }
	for id, child := range d.wanted {
		if d.isNew(id) && slices.ContainsFunc(references(child), isTaken) {
			delete(d.wanted, id)
		}
	}
	slices.Sort(names)
	return names
}

func (d *desiredChildren) isNew(id childID) bool {
	return d.observed.child(d.definition.Children[id.kindIndex], id.name) == nil
}

// list returns what is wanted and what is kept, in the order of the declared kinds and then by name.
func (d *desiredChildren) list() []fields {
	var children []fields
	for kindIndex, resource := range d.definition.Children {
		byName := map[string]fields{}
		for id, child := range d.wanted {
			if id.kindIndex == kindIndex {
				byName[id.name] = canonical(d.withoutFixedSpec(id, child))
			}
		}
		for _, observed := range d.observed.children[resource.key()] {
			name := observed.GetName()
			if d.released[childID{kindIndex, name}] {
				continue
			}
			if byName[name] == nil {
				byName[name] = asLastApplied(resource, observed)
			}
			if pod, isPod := observed.(*corev1.Pod); isPod {
				d.keepPodSpec(byName[name], pod)
			}
			if d.stamped[childID{kindIndex, name}] {
				annotations := section(section(byName[name], "metadata"), "annotations")
				annotations[stampAnnotation] = stampOf(d.observed.parent)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			d.setIdentity(byName[name], resource, name)
			children = append(children, byName[name])
		}
	}
	return children
}

// withoutFixedSpec saves encoding the spec of a Pod that exists, which keeps its own.
func (d *desiredChildren) withoutFixedSpec(id childID, child Object) Object {
	if pod, isPod := child.(*corev1.Pod); isPod && !d.isNew(id) {
		return &metav1.PartialObjectMetadata{ObjectMeta: pod.ObjectMeta}
	}
	return child
}

func (d *desiredChildren) keepPodSpec(wanted fields, observed *corev1.Pod) {
	delete(wanted, "spec")
	if spec := keptPodSpec(observed, d.observed.reader.specOf(observed)); spec != nil {
		wanted["spec"] = spec
	}
}

// setIdentity sets a child's kind, name, namespace and parent, whatever the hook or a last-applied annotation said.
func (d *desiredChildren) setIdentity(child fields, resource Resource, name string) {
	parent := d.observed.parent
	child["apiVersion"] = resource.APIVersion
	child["kind"] = resource.Kind
	metadata := section(child, "metadata")
	metadata["name"] = name
	metadata["namespace"] = parent.GetNamespace()
	labels := section(metadata, "labels")
	labels[d.definition.Parent.ParentLabel()] = LabelValue(parent.GetName())
	delete(labels, ControllerUIDLabel)
	if parent.GetUID() != "" {
		labels[ControllerUIDLabel] = string(parent.GetUID())
	}
}
