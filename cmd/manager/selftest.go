package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/internal/kubeapi"
	"github.com/statehook/statehook/internal/selftest"
)

// syncPatience covers Metacontroller's discovery of new CRDs, and ends before Helm's own 5 minutes.
const syncPatience = 2 * time.Minute

func newAwaitSyncCommand() *cobra.Command {
	return &cobra.Command{
		Use: "await-sync PARENT...", Short: "Wait until Metacontroller has synced these parents, for helm test", Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := kubeapi.InCluster()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), syncPatience)
			defer cancel()
			return selftest.AwaitSync(ctx, client, args)
		},
	}
}
