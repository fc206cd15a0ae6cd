package decide

import (
	"strconv"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// offerServices plans the Services through which clients reach the instances.
func offerServices(state *observe.State, d *draft) {
	d.Services = []plan.Service{
		{Name: names.WriteService(state.Name), Label: contract.RoleLabel, Value: contract.Primary},
		{Name: names.ReadOnlyService(state.Name), Label: contract.RoleLabel, Value: contract.Replica},
		{Name: names.ReadService(state.Name), Label: names.PodRoleLabel, Value: names.PodRoleInstance},
	}
	if state.Settings.CreateAnyService {
		d.Services = append(d.Services, plan.Service{
			Name:            names.AnyService(state.Name),
			Label:           names.PodRoleLabel,
			Value:           names.PodRoleInstance,
			IncludesUnready: true,
		})
	} else {
		d.Release(mc.Services.Child(state.Objects, names.AnyService(state.Name)))
	}
	if state.HasHadRestore() {
		// A former primary on a lost node keeps its label.
		for i := range d.Services {
			d.Services[i].Generation = strconv.Itoa(state.Generation)
		}
	}
	offerStagedService(state, d)
}

func offerStagedService(state *observe.State, d *draft) {
	name := names.StagedService(state.Name)
	if state.Staged == nil {
		d.Release(mc.Services.Child(state.Objects, name))
		return
	}
	d.Services = append(d.Services, plan.Service{
		Name:       name,
		Label:      contract.RoleLabel,
		Value:      contract.StagedPrimary,
		Generation: strconv.Itoa(state.Staged.Generation),
	})
}
