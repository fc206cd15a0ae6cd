package finalize

import (
	"context"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/schedule"
)

// ScheduledBackup lets a schedule go.
func ScheduledBackup(_ context.Context, _ *schedule.Request, res *mc.Response) { res.Finalized() }
