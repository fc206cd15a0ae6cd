package finalize

import (
	"strings"

	mc "github.com/statehook/statehook/metacontroller"
)

// A child outlives its parent if it has a second owner, the Namespace kube-system. The deletion policy
// Retain adds that owner, and Delete takes it off.

// howToRelease tells the user what removing the finalizer does to the children of the kind that is retained.
func howToRelease(parent mc.Resource, retainedKind string) string {
	return "You can remove the finalizer " + mc.Definition{Parent: parent}.Finalizer() +
		" by hand; each " + retainedKind + " is then deleted unless it lists kube-system among its owners."
}

// ownersAreSet reports whether the children of these kinds have the owners that the policy asks for, and otherwise
// waits for that. The pending ones are known to have others.
func ownersAreSet(res *mc.Response, pending []string, wayOut string, kinds ...mc.Resource) bool {
	if len(pending) == 0 {
		// The policy may have changed and changed back, and the cache may not show the first change yet.
		pending = res.AwaitFresh(kinds...)
	}
	if len(pending) > 0 {
		res.Wait(mc.ConditionFinalized, "WaitingForOwners",
			"Waiting for an update of %s to confirm the deletion policy. If that takes long, see the Events. %s",
			strings.Join(pending, ", "), wayOut)
	}
	return len(pending) == 0
}
