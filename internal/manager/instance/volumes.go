package instance

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// probeInterval is the pause between two writes to a volume.
const probeInterval = 2 * time.Second

// watchVolumes tells the mailbox of a volume that takes no writes, until ctx ends. PostgreSQL would wait for such a
// volume for ever, while the elector goes on renewing the Lease. This goroutine touches no volume itself.
func watchVolumes(ctx context.Context, layout postgres.Layout, mailbox *mailbox) {
	watchers := map[string]*disk.Watcher{}
	for flow.Pause(ctx, time.Second) == nil {
		current := mailbox.readStatus()
		var failure string
		for _, volume := range contract.Volumes(&current.input.Spec) {
			if watchers[volume.Mount] == nil {
				watchers[volume.Mount] = disk.Watch(ctx, layout.Path(volume.Mount), probeInterval)
			}
			err := watchers[volume.Mount].Check(current.timing().HangLimit())
			if err != nil && failure == "" {
				failure = fmt.Sprintf("its volume %s takes no writes: %v", layout.Instance+volume.Suffix, err)
			}
		}
		if isNews := mailbox.postVolumeFailure(failure); isNews && failure != "" {
			slog.Error(failure)
		}
	}
}
