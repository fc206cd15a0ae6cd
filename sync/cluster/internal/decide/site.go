package decide

import "github.com/statehook/statehook/sync/cluster/internal/observe"

// followSite decides whether the Cluster follows another, and says how that goes.
func followSite(*observe.State, *draft) {}
