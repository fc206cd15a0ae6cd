package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job/upgrade"
	"github.com/statehook/statehook/internal/manager/job/upgrade/handover"
	"github.com/statehook/statehook/internal/manager/kubeapi"
	"github.com/statehook/statehook/internal/manager/postgres"
)

func newUpgradeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "upgrade", Short: "Go to another major version of PostgreSQL"}
	cmd.AddCommand(
		newJobCommand("hand-over", "Copy this image's PostgreSQL to where the new image finds it", handOver),
		newJobCommand("run", "Copy the primary, and upgrade the copy once the primary has shut down", runUpgrade),
	)
	return cmd
}

func handOver(ctx context.Context, layout postgres.Layout) error {
	return handover.Give(ctx, layout.Path(contract.OldPostgresMount))
}

func runUpgrade(ctx context.Context, layout postgres.Layout) error {
	var work contract.Upgrade
	if err := json.Unmarshal([]byte(os.Getenv(contract.EnvUpgrade)), &work); err != nil {
		return fmt.Errorf("reading %s: %w", contract.EnvUpgrade, err)
	}
	client, err := kubeapi.InCluster()
	if err != nil {
		return fmt.Errorf("reaching the API server: %w", err)
	}
	return upgrade.Run(ctx, layout, work, upgrade.ReportsOnPods(client))
}
