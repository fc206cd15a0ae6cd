package decide

import "github.com/statehook/statehook/sync/cluster/internal/observe"

// servePoolers gives the Cluster's Poolers what they need of it.
func servePoolers(*observe.State, *draft) {}
