package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/instance"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/kubeapi"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// newJobCommands are those that fill an instance's volumes.
func newJobCommands() []*cobra.Command {
	return []*cobra.Command{
		newJobCommand("init", "Make the data directory, unless there is one", bootstrap.Init),
		newJobCommand("restore", "Recover from an object store", bootstrap.Restore),
		newJobCommand("pgbasebackup", "Clone an external server", bootstrap.PgBaseBackup),
		newJoinCommand(),
		newRestoreSnapshotCommand(),
		newDrillCommand(),
		newFetchWALCommand(),
	}
}

func newJoinCommand() *cobra.Command {
	var primary string
	join := func(ctx context.Context, layout postgres.Layout) error {
		from := source.Primary{Service: primary}
		// The Service alone will do.
		if client, err := kubeapi.InCluster(); err == nil {
			apiServer := &instance.APIServer{Client: client, Cluster: layout.Cluster, Instance: layout.Instance}
			from.ReadLease = apiServer.ReadLease
		}
		return bootstrap.Join(ctx, layout, from)
	}
	cmd := newJobCommand("join", "Clone the primary, as a replica", join)
	cmd.Flags().StringVar(&primary, "parent-node", "", "the primary's host name")
	cobra.CheckErr(cmd.MarkFlagRequired("parent-node"))
	return cmd
}

func newRestoreSnapshotCommand() *cobra.Command {
	var snapshot bootstrap.Snapshot
	restore := func(ctx context.Context, layout postgres.Layout) error {
		if err := layout.RequireOwnData(); err != nil {
			return job.Hopeless("%w", err)
		}
		return bootstrap.RestoreSnapshot(ctx, layout, snapshot)
	}
	cmd := newJobCommand("restoresnapshot", "Recover volumes that were made from snapshots", restore)
	cmd.Flags().BytesBase64Var(&snapshot.Label, "backuplabel", nil, "the backup's label")
	cmd.Flags().BytesBase64Var(&snapshot.TablespaceMap, "tablespacemap", nil, "the backup's tablespace map")
	cmd.Flags().BoolVar(&snapshot.Replica, "immediate", false, "make a replica, and leave the replay to it")
	return cmd
}

func newDrillCommand() *cobra.Command {
	drill := func(ctx context.Context, layout postgres.Layout) error {
		return bootstrap.Drill(ctx, layout, corev1.TerminationMessagePathDefault)
	}
	return newJobCommand("drill", "Restore a backup on scratch volumes, and check its data", drill)
}

func newJobCommand(name, summary string, work func(context.Context, postgres.Layout) error) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: summary,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return work(withProgress(cmd.Context()), postgres.PodLayout())
		},
	}
}

func newFetchWALCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fetch-wal NAME DESTINATION",
		Short: "Download a WAL file from the archive that a Job recovers from",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := bootstrap.FetchWAL(cmd.Context(), postgres.PodLayout(), args[0], args[1])
			if errors.Is(err, barman.ErrNoSuchWAL) {
				os.Exit(bootstrap.ExitNoSuchWAL)
			}
			return err
		},
	}
}
