package main

import (
	"github.com/spf13/cobra"

	"github.com/statehook/statehook/internal/bootstrap"
	"github.com/statehook/statehook/internal/postgres"
)

func newJobCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "init", Short: "Make the data directory, unless there is one", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return bootstrap.Init(cmd.Context(), postgres.PodLayout()) },
	}}
}
