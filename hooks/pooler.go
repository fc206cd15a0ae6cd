package hooks

import (
	"context"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Pooler is the controller of that kind.
func Pooler(_ cluster.Settings) mc.Controller[*v1alpha1.Pooler] {
	return mc.Controller[*v1alpha1.Pooler]{
		Parent: mc.NewType[v1alpha1.Pooler](mc.Resource{
			APIVersion: v1alpha1.APIVersion, Kind: "Pooler", Plural: "poolers",
		}),
		Children:  []mc.Resource{mc.Secrets.Resource},
		Customize: func(*v1alpha1.Pooler) []mc.Rule { return nil },
		Sync:      func(context.Context, *mc.Request[*v1alpha1.Pooler], *mc.Response) {},
	}
}
