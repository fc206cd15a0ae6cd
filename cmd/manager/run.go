package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/instance"
	"github.com/statehook/statehook/internal/manager/kubeapi"
	"github.com/statehook/statehook/internal/manager/postgres"
)

func newRunCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run",
		Short: "Run PostgreSQL, as the container's first process",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			layout := postgres.PodLayout()
			if err := layout.RequireOwnData(); err != nil {
				return err
			}
			client, err := kubeapi.InCluster()
			if err != nil {
				return err
			}
			pod := instance.Pod{UID: os.Getenv(contract.EnvPodUID), Address: os.Getenv(contract.EnvPodIP)}
			apiServer := &instance.APIServer{
				Client:   client,
				Cluster:  layout.Cluster,
				Instance: layout.Instance,
				PodUID:   pod.UID,
			}
			return instance.Run(cmd.Context(), layout, pod, apiServer)
		},
	}
}
