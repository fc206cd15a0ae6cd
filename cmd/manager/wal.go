package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/internal/barman"
	"github.com/statehook/statehook/internal/postgres"
)

func newWALCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "wal-archive PATH", Short: "Upload a WAL file to the Cluster's archive", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := ownStore()
			// The store may have left the spec before PostgreSQL was told.
			if err != nil || store == nil {
				return err
			}
			return store.Archive(cmd.Context(), args[0])
		},
	}, {
		Use: "wal-restore NAME DESTINATION", Short: "Download a WAL file from the Cluster's archive", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := ownStore()
			if store != nil {
				err = store.RestoreWAL(cmd.Context(), args[0], args[1])
			}
			// A replica asks for files that do not exist yet as a matter of course.
			if store == nil && err == nil || errors.Is(err, barman.ErrNoSuchWAL) {
				os.Exit(1)
			}
			return err
		},
	}}
}

// ownStore is nil for a Cluster without one.
func ownStore() (*barman.Store, error) {
	layout := postgres.PodLayout()
	in, err := layout.ReadInput()
	if err != nil || in.Spec.Backup.BarmanObjectStore == nil {
		return nil, err
	}
	return barman.Open(layout, in.Spec.Backup.BarmanObjectStore.Named(layout.Cluster))
}
