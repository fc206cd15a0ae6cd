package decide

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

const seeEvents = "`kubectl describe` shows its answer among the Cluster's Events."

// offerAdditionalServices carries out spec.managed.services.additional. While the spec is invalid it deletes none:
// the last valid one may be seen late, and a load balancer's address does not come back.
func offerAdditionalServices(state *observe.State, d *draft) {
	for _, entry := range state.Spec.ManagedObjects.Services.Additional {
		offerAdditionalService(entry, state, d)
	}
	wanted := state.Spec.AdditionalServiceNames()
	for _, service := range mc.Services.Children(state.Objects) {
		isAdditional := service.Annotations[names.TemplateHashAnnotation] != ""
		if isAdditional && !slices.Contains(wanted, service.Name) && !state.SpecInvalid {
			d.Release(service)
		}
	}
}

func offerAdditionalService(entry v1alpha1.AdditionalService, state *observe.State, d *draft) {
	wanted := plan.Service{
		Name:         entry.ServiceTemplate.Metadata.Name,
		Selector:     servingLabels(entry.SelectorType, state),
		Template:     entry.ServiceTemplate,
		TemplateHash: spechash.Service(entry),
	}
	observed := mc.Services.Child(state.Objects, wanted.Name)
	isOutdated := observed != nil && observed.Annotations[names.TemplateHashAnnotation] != wanted.TemplateHash
	if isOutdated && entry.UpdateStrategy == v1alpha1.ReplaceService && !state.SpecInvalid {
		// A later sync makes the new one.
		d.Release(observed)
	} else {
		d.Services = append(d.Services, wanted)
	}

	switch {
	case observed == nil && isNameTaken(wanted.Name, state):
		d.conditions.Hold(condition.ServicesReady, mc.ReasonNameConflict,
			"Service %s exists, and is not this Cluster's. Delete it, or choose another name.", wanted.Name)
	case observed == nil:
		awaitService(wanted.Name, "The API server keeps refusing it, as for a quota or a nodePort that is taken. "+
			seeEvents, state, d)
	case observed.DeletionTimestamp != nil:
		awaitService(wanted.Name, "Its deletion waits for its finalizers, such as a load balancer's.", state, d)
	case isOutdated || !maps.Equal(observed.Spec.Selector, wanted.Selector):
		awaitService(wanted.Name, "The API server keeps refusing the change. "+seeEvents+
			" For a field that cannot change, such as clusterIP, write updateStrategy: replace.", state, d)
	default:
		d.conditions.Pass(condition.ServicesReady, "Applied", "The additional Services are as the spec asks.")
	}
}

func isNameTaken(service string, state *observe.State) bool {
	namesake := mc.Services.Related(state.Objects, state.Namespace, service)
	return namesake != nil && !state.Controls(namesake)
}

// awaitService gives the cause once the wait is long. Metacontroller tells the hooks nothing of a refused write.
func awaitService(name, cause string, state *observe.State, d *draft) {
	since := state.Objects.Now
	last := meta.FindStatusCondition(state.LastConditions, condition.ServicesReady)
	if last != nil && last.Status == metav1.ConditionFalse {
		since = last.LastTransitionTime.Time
	}
	if d.conditions.Overdue(since) {
		d.conditions.Hold(condition.ServicesReady, "ServiceNotApplied",
			"Service %s is not as the spec asks. %s", name, cause)
		return
	}
	d.conditions.Wait(condition.ServicesReady, "Applying", "Waiting for Service %s.", name)
}
