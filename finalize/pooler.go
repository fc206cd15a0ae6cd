package finalize

import (
	"context"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/pooler"
)

// Pooler waits for nothing. The garbage collector takes the children, and each Pod lets its transactions finish.
func Pooler(_ context.Context, _ *pooler.Request, res *mc.Response) {
	finish(res, "NothingToKeep", "A Pooler holds no data.")
}
