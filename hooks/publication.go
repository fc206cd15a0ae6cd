package hooks

import (
	"context"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// Publication is the controller of that kind.
func Publication() mc.Controller[*v1alpha1.Publication] {
	return mc.Controller[*v1alpha1.Publication]{
		Parent: mc.NewType[v1alpha1.Publication](mc.Resource{
			APIVersion: v1alpha1.APIVersion, Kind: "Publication", Plural: "publications",
		}),
		Children:  []mc.Resource{mc.Secrets.Resource},
		Customize: func(*v1alpha1.Publication) []mc.Rule { return nil },
		Sync:      func(context.Context, *mc.Request[*v1alpha1.Publication], *mc.Response) {},
	}
}
