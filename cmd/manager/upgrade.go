package main

import "github.com/spf13/cobra"

func newUpgradeCommand() *cobra.Command {
	return &cobra.Command{Use: "upgrade"}
}
