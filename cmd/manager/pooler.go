package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/kubeapi"
	"github.com/statehook/statehook/internal/manager/pooler"
)

func newPoolerCommand() *cobra.Command {
	command := &cobra.Command{Use: "pooler", Short: "Act in the Pod of a Pooler"}
	command.AddCommand(&cobra.Command{
		Use:   "run",
		Short: "Run PgBouncer, as the container's first process",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			pod, err := poolerPod()
			if err != nil {
				return err
			}
			client, err := kubeapi.InCluster()
			if err != nil {
				return err
			}
			return pooler.Run(cmd.Context(), pod, pooler.APIServer{
				Client: client,
				Pooler: os.Getenv(contract.EnvPooler),
				Pod:    os.Getenv(contract.EnvPodName),
			})
		},
	})
	return command
}

func poolerPod() (pooler.Pod, error) {
	seconds, err := strconv.Atoi(os.Getenv(contract.EnvGracePeriod))
	if err != nil {
		return pooler.Pod{}, fmt.Errorf("reading %s: %w", contract.EnvGracePeriod, err)
	}
	pod := pooler.Pod{
		InputDir:    contract.InputMount,
		RunDir:      contract.SocketDir,
		Port:        contract.PostgresPort,
		ServerPort:  contract.PostgresPort,
		StatusPort:  contract.StatusPort,
		MetricsPort: contract.PoolerMetricsPort,
		GracePeriod: time.Duration(seconds) * time.Second,
	}
	parameters := cmp.Or(os.Getenv(contract.EnvStartParameters), "{}")
	if err := json.Unmarshal([]byte(parameters), &pod.StartParameters); err != nil {
		return pooler.Pod{}, fmt.Errorf("reading %s: %w", contract.EnvStartParameters, err)
	}
	return pod, nil
}
