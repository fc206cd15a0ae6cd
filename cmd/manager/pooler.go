package main

import "github.com/spf13/cobra"

func newPoolerCommand() *cobra.Command {
	return &cobra.Command{Use: "pooler"}
}
