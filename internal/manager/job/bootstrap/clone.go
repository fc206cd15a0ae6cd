package bootstrap

import (
	"context"
	"fmt"

	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// PgBaseBackup clones an external server, as a new primary or as the first instance of a replica cluster.
func PgBaseBackup(ctx context.Context, layout postgres.Layout) error {
	return bootstrapBy(ctx, layout, func(a attempt) error {
		options := a.input.Spec.Bootstrap.PgBaseBackup
		if options == nil {
			return errMethodNotInSpec("pg_basebackup")
		}
		external, err := source.AwaitExternal(ctx, layout, a.input, options.Source)
		if err != nil {
			return err
		}
		if err := external.Clone(ctx, a.volumes); err != nil {
			return fmt.Errorf("copying the source: %w", err)
		}
		if a.isForReplicaCluster() {
			return detachAsFollower(a.volumes.DataDir)
		}
		if err := detachFromSource(a.volumes.DataDir); err != nil {
			return err
		}
		return a.becomePrimary(ctx, nil)
	})
}
