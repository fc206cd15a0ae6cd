package main

import (
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/instance"
	"github.com/statehook/statehook/internal/manager/kubeapi"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// gcPercent halves the heap that Go lets fill before it collects. Next to nothing outlives a tick or a scrape.
const gcPercent = 50

func newRunCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run",
		Short: "Run PostgreSQL, as the container's first process",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			layout := postgres.PodLayout()
			if err := layout.RequireOwnData(); err != nil {
				return err
			}
			client, err := kubeapi.InCluster()
			if err != nil {
				return err
			}
			pod := instance.Pod{
				UID:     os.Getenv(contract.EnvPodUID),
				Address: os.Getenv(contract.EnvPodIP),
				// kube-proxy writes its rules once a second at most, and may just have done so.
				ServiceLag: 2 * time.Second,
			}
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
