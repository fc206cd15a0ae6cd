package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/logical"
	"github.com/statehook/statehook/sync/request"
)

// Subscription is the controller that asks a Cluster for one subscription.
func Subscription() mc.Controller[*v1alpha1.Subscription] {
	return mc.Controller[*v1alpha1.Subscription]{
		Parent:    logical.Subscriptions,
		Children:  request.Children,
		Related:   request.Related,
		Customize: logical.CustomizeSubscription,
		Sync:      logical.SyncSubscription,
		Invalid:   logical.SyncSubscription,
		Adopt:     logical.IgnoringLeftovers(logical.SyncSubscription),
		Finalize:  finalize.Subscription,
	}
}
