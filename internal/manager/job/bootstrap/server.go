package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/statehook/statehook/internal/manager/job/bootstrap/replay"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/setup"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// withServer runs PostgreSQL, for this container alone, while work lasts. Any replay of WAL comes before the work.
func (a attempt) withServer(ctx context.Context, config postgres.Config, work func(setup.Server) error) error {
	managed := map[string]string{
		"wal_keep_size":             "0",
		"synchronous_standby_names": "",
		// Work in place must outlast a power cut, whatever the user has chosen for the instance.
		"fsync": "on",
		// An attempt that is thrown away must not have consumed a subscription's changes.
		"max_logical_replication_workers": "0",
	}
	if a.volumes.IsDraft() {
		// A draft is synced as a whole, or never used.
		managed["fsync"] = "off"
	}
	maps.Copy(managed, config.Managed)
	config.Managed = managed

	control, err := postgres.ReadControl(ctx, a.volumes.DataDir)
	if err != nil {
		return err
	}
	config.Defaults = a.layout.WALLimits(&a.input.Spec, control.SegmentSize())

	server := &postgres.Server{Layout: a.layout, DataDir: a.volumes.DataDir, Private: true}
	if err := server.Start(ctx, config); err != nil {
		return err
	}
	workErr := work(setup.NewServer(a.layout, a.input))
	stopErr := server.Stop()
	return errors.Join(workErr, stopErr)
}

// becomePrimary starts a copy of another server, which replays WAL as the parameters say. It then makes the
// application's role and database if the copy lacks them, and shuts down.
func (a attempt) becomePrimary(ctx context.Context, recoveryParameters map[string]string) error {
	control, err := postgres.ReadControl(ctx, a.volumes.DataDir)
	if err != nil {
		return err
	}
	config := postgres.UserConfig(&a.input.Spec)
	config.Managed = control.ReplayParameters(config.Parameters)
	// Without an archive_command, new WAL and the new timeline's history wait for the instance to archive them.
	config.Managed["archive_mode"] = "on"
	maps.Copy(config.Managed, recoveryParameters)

	replay.Follow(ctx, a.layout)
	err = a.withServer(ctx, config, func(server setup.Server) error {
		if err := detachSubscriptions(ctx, server); err != nil {
			return fmt.Errorf("detaching the subscriptions: %w", err)
		}
		return server.EnsureApplication(ctx, setup.PostInit{}, "")
	})
	if err != nil {
		return err
	}
	if err := resetArchiveQueue(ctx, a.volumes.DataDir); err != nil {
		return fmt.Errorf("choosing the WAL for this Cluster's archive: %w", err)
	}
	return nil
}

// recoverAsPrimary is [attempt.becomePrimary] with the WAL of an archive. The plan must have been saved.
func (a attempt) recoverAsPrimary(ctx context.Context, plan replay.Plan) error {
	parameters := plan.Parameters(a.layout, a.target())
	if err := a.becomePrimary(ctx, parameters); err != nil {
		return plan.ExplainFailure(err)
	}
	return plan.CheckEnd(ctx, a.volumes.DataDir)
}

// detachSubscriptions keeps a copy from taking changes away from its original, or from dropping the original's slot.
// A publisher sends each change only once, and has moved on since the copy was made.
func detachSubscriptions(ctx context.Context, server setup.Server) error {
	// ALTER SUBSCRIPTION would need a session in each database, also in those that allow none.
	const detach = "UPDATE pg_catalog.pg_subscription SET subenabled = false, subslotname = NULL"
	return server.Execute(ctx, setup.MaintenanceDatabase, detach)
}
