package metacontroller

import (
	"fmt"
	"time"

	"github.com/statehook/statehook/api"
)

// Metacontroller's cache of children may lag behind its own writes. A sync corrects itself later, but a finalize hook
// has the last word. It can write a stamp on a child, and then believe only a request that shows the stamp.

// stampAnnotation holds the UID and the generation of the parent.
const stampAnnotation = api.KeyPrefix + "finalized-for"

// uneditedGeneration is that of a deleted parent which has had one spec all its life. The deletion counts as a change.
const uneditedGeneration = 2

// stampPatience is how long after its deletion a parent waits for stamps. By then a cache has caught up, and it is far
// more likely that something refuses the update, such as an admission policy.
const stampPatience = 5 * time.Minute

// AwaitFresh is for a finalize hook. It returns, as "Kind name", the children that the request may show as they were
// before a sync of an earlier spec changed them. It has those stamped, so that a later request can tell.
func (r *Response) AwaitFresh(kinds ...Resource) (stale []string) {
	parent := r.observed.parent
	if parent.GetGeneration() <= uneditedGeneration || parent.GetDeletionTimestamp() == nil {
		return nil
	}
	timeLeft := parent.GetDeletionTimestamp().Add(stampPatience).Sub(r.observed.Now)
	if timeLeft <= 0 {
		return nil
	}
	for _, kind := range kinds {
		for _, child := range r.observed.children[kind.key()] {
			isFresh := child.GetAnnotations()[stampAnnotation] == stampOf(parent)
			if !isFresh && child.GetDeletionTimestamp() == nil {
				r.children.stamp(child)
				stale = append(stale, kind.Kind+" "+child.GetName())
			}
		}
	}
	if len(stale) > 0 {
		r.ResyncAfter(timeLeft)
	}
	return stale
}

func stampOf(parent Object) string { return fmt.Sprint(parent.GetUID(), "/", parent.GetGeneration()) }
