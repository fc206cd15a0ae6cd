package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/finalize"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/logical"
	"github.com/statehook/statehook/sync/request"
)

// Publication is the controller that asks a Cluster for one publication.
func Publication() mc.Controller[*v1alpha1.Publication] {
	return mc.Controller[*v1alpha1.Publication]{
		Parent:    logical.Publications,
		Children:  request.Children,
		Related:   request.Related,
		Customize: logical.CustomizePublication,
		Sync:      logical.SyncPublication,
		Invalid:   logical.SyncPublication,
		Adopt:     logical.IgnoringLeftovers(logical.SyncPublication),
		Finalize:  finalize.Publication,
	}
}
