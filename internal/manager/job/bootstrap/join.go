package bootstrap

import (
	"context"
	"fmt"

	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Join clones the Cluster's primary, as a replica. It may start before there is a primary.
func Join(ctx context.Context, layout postgres.Layout, from source.Primary) error {
	return workOnDraft(ctx, layout, func(a attempt) error {
		primary, err := from.Await(ctx, layout)
		if err != nil {
			return err
		}
		if err := primary.Clone(ctx, a.volumes); err != nil {
			return fmt.Errorf("copying the primary: %w", err)
		}
		if err := removeSourceState(a.volumes.DataDir); err != nil {
			return err
		}
		return writeSignal(a.volumes.DataDir, standbySignal)
	})
}
