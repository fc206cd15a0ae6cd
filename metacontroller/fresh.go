package metacontroller

import (
	"fmt"
	"slices"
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
// before a sync changed them, or before Metacontroller adopted them.
func (r *Response) AwaitFresh(kinds ...Resource) (stale []string) {
	deleted := r.observed.parent.GetDeletionTimestamp()
	if deleted == nil {
		return nil
	}
	timeLeft := deleted.Add(stampPatience).Sub(r.observed.Now)
	if timeLeft <= 0 {
		return nil
	}
	for _, kind := range kinds {
		stale = slices.Concat(stale, r.stampChildren(kind), r.observed.handedOver(kind))
	}
	if len(stale) > 0 {
		r.ResyncAfter(timeLeft)
	}
	return stale
}

// stampChildren returns those that lack the stamp so far.
func (r *Response) stampChildren(kind Resource) (unstamped []string) {
	parent := r.observed.parent
	if parent.GetGeneration() <= uneditedGeneration {
		return nil
	}
	for _, child := range r.observed.children[kind.key()] {
		if child.GetAnnotations()[stampAnnotation] != stampOf(parent) && child.GetDeletionTimestamp() == nil {
			r.children.stamp(child)
			unstamped = append(unstamped, kind.Kind+" "+child.GetName())
		}
	}
	return unstamped
}

// handedOver returns the objects that have the parent's UID and no owner. They may be its children by now.
func (o *Observed) handedOver(kind Resource) (names []string) {
	for _, object := range o.related[kind.key()] {
		if hasOnlyTheLabelOf(o.parent, object) && object.GetDeletionTimestamp() == nil {
			names = append(names, kind.Kind+" "+object.GetName())
		}
	}
	return names
}

func stampOf(parent Object) string { return fmt.Sprint(parent.GetUID(), "/", parent.GetGeneration()) }
