package metacontroller

import (
	"fmt"

	"github.com/statehook/statehook/api"
)

// Metacontroller's cache of children may lag behind its own writes. A sync corrects itself later, but a finalize hook
// has the last word. It can write a stamp on a child, and then believe only a request that shows the stamp.

// stampAnnotation holds the UID and the generation of the parent.
const stampAnnotation = api.KeyPrefix + "finalized-for"

// uneditedGeneration is that of a deleted parent which has had one spec all its life. The deletion counts as a change.
const uneditedGeneration = 2

// AwaitFresh is for a finalize hook. It returns, as "Kind name", the children that the request may show as they were
// before a sync of an earlier spec changed them. It has those stamped, so that a later request can tell.
func (r *Response) AwaitFresh(kinds ...Resource) (stale []string) {
	if r.observed.parent.GetGeneration() <= uneditedGeneration {
		return nil
	}
	for _, kind := range kinds {
		for _, child := range r.observed.children[kind.key()] {
			isFresh := child.GetAnnotations()[stampAnnotation] == stampOf(r.observed.parent)
			if !isFresh && child.GetDeletionTimestamp() == nil {
				r.children.stamp(child)
				stale = append(stale, kind.Kind+" "+child.GetName())
			}
		}
	}
	return stale
}

func stampOf(parent Object) string { return fmt.Sprint(parent.GetUID(), "/", parent.GetGeneration()) }
