package decide

import "github.com/statehook/statehook/sync/cluster/internal/observe"

// passOnLogical hands Publications and Subscriptions to the primary.
func passOnLogical(*observe.State, *draft) {}
