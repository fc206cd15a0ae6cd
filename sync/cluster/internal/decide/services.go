package decide

import (
	"slices"
	"strconv"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// offerServices plans the Services through which clients reach the instances.
func offerServices(state *observe.State, d *draft) {
	if clientsReachStaged(state) {
		// They are ahead of the record, and stay as they are until that has caught up.
		return
	}
	// Of two with one name the later counts, so no entry of the spec can take the place of a default Service.
	offerAdditionalServices(state, d)

	offerDefaultService(names.WriteService(state.Name), v1alpha1.SelectPrimary, state, d)
	offerDefaultService(names.ReadOnlyService(state.Name), v1alpha1.SelectReplicas, state, d)
	offerDefaultService(names.ReadService(state.Name), v1alpha1.SelectAll, state, d)
	offerAnyService(state, d)
	offerStagedService(state, d)
}

// clientsReachStaged is true if the record of a cut-over's end is lost, but the Service still shows it. That counts
// only for a new generation, which no Service can have selected before.
func clientsReachStaged(state *observe.State) bool {
	staged := state.Restores.Staged
	if !state.Restores.IsCuttingOver() || !staged.MayHaveServed || staged.Request == "" {
		return false
	}
	service := mc.Services.Child(state.Objects, names.WriteService(state.Name))
	return service != nil && service.Spec.Selector[names.GenerationLabel] == strconv.Itoa(staged.Generation)
}

func offerDefaultService(name string, selector v1alpha1.ServiceSelector, state *observe.State, d *draft) {
	if slices.Contains(state.Spec.ManagedObjects.Services.DisabledDefaultServices, selector) {
		d.Release(mc.Services.Child(state.Objects, name))
		return
	}
	wanted := plan.Service{Name: name, Selector: servingLabels(selector, state)}
	d.Services = append(d.Services, wanted)
	if state.Initialized {
		awaitDefaultService(wanted, state, d)
	}
}

// awaitDefaultService keeps a Cluster from being Ready while its clients cannot reach it.
func awaitDefaultService(wanted plan.Service, state *observe.State, d *draft) {
	switch observed := mc.Services.Child(state.Objects, wanted.Name); {
	case observed == nil:
		awaitService(wanted.Name, "The API server keeps refusing it, as for a quota. "+seeEvents, state, d)
	case observed.Spec.Selector[names.GenerationLabel] != wanted.Selector[names.GenerationLabel]:
		awaitService(wanted.Name, "The API server keeps refusing its new selector. "+seeEvents, state, d)
	}
}

func offerAnyService(state *observe.State, d *draft) {
	name := names.AnyService(state.Name)
	if !state.Settings.CreateAnyService {
		d.Release(mc.Services.Child(state.Objects, name))
		return
	}
	d.Services = append(d.Services, plan.Service{
		Name:            name,
		Selector:        servingLabels(v1alpha1.SelectAll, state),
		IncludesUnready: true,
	})
}

func offerStagedService(state *observe.State, d *draft) {
	name := names.StagedService(state.Name)
	if state.Staged == nil {
		d.Release(mc.Services.Child(state.Objects, name))
		return
	}
	d.Services = append(d.Services, plan.Service{Name: name, Selector: map[string]string{
		contract.ClusterLabel: state.Name,
		contract.RoleLabel:    contract.StagedPrimary,
		names.GenerationLabel: strconv.Itoa(state.Staged.Generation),
	}})
}

// servingLabels are those of the serving Pods that a selector means.
func servingLabels(selector v1alpha1.ServiceSelector, state *observe.State) map[string]string {
	// statehook's own label keeps out the Pods of a CloudNativePG Cluster of the same name.
	labels := map[string]string{contract.ClusterLabel: state.Name}
	switch selector {
	case v1alpha1.SelectPrimary:
		labels[contract.RoleLabel] = contract.Primary
	case v1alpha1.SelectReplicas:
		labels[contract.RoleLabel] = contract.Replica
	case v1alpha1.SelectAll:
		labels[names.PodRoleLabel] = names.PodRoleInstance
	}
	if selectsGeneration(state) {
		labels[names.GenerationLabel] = strconv.Itoa(state.Generation)
	}
	return labels
}

// selectsGeneration is true well before the first cut-over, so that one write moves a Service from one primary to the
// other. The former one may still have its role then: on a lost node, or in a Pod that the cache does not show yet.
func selectsGeneration(state *observe.State) bool {
	if state.HasHadRestore() {
		return true
	}
	isUnlabelled := func(one *observe.Instance) bool {
		return one.Pod != nil && one.Pod.Labels[names.GenerationLabel] == ""
	}
	return state.Restores.HighestGeneration > 0 && !state.Instances.Any(isUnlabelled)
}
