package hooks

import (
	"context"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// Subscription is the controller of that kind.
func Subscription() mc.Controller[*v1alpha1.Subscription] {
	return mc.Controller[*v1alpha1.Subscription]{
		Parent: mc.NewType[v1alpha1.Subscription](mc.Resource{
			APIVersion: v1alpha1.APIVersion, Kind: "Subscription", Plural: "subscriptions",
		}),
		Children:  []mc.Resource{mc.Secrets.Resource},
		Customize: func(*v1alpha1.Subscription) []mc.Rule { return nil },
		Sync:      func(context.Context, *mc.Request[*v1alpha1.Subscription], *mc.Response) {},
	}
}
