package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job/backup"
	"github.com/statehook/statehook/internal/manager/kubeapi"
	"github.com/statehook/statehook/internal/manager/postgres"
)

func newBackupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup",
		Short: "Take the base backup that " + contract.EnvBackup + " describes",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			job := backup.Job{Layout: postgres.PodLayout()}
			if err := json.Unmarshal([]byte(os.Getenv(contract.EnvBackup)), &job.Plan); err != nil {
				return contract.HopelessError{Err: fmt.Errorf("reading %s: %w", contract.EnvBackup, err)}
			}
			if len(job.Plan.Snapshots) > 0 {
				client, err := kubeapi.InCluster()
				if err != nil {
					return err
				}
				job.Snapshots = backup.APIServer{Client: client, PodUID: os.Getenv(contract.EnvPodUID)}
			}
			return job.Run(withProgress(cmd.Context()), corev1.TerminationMessagePathDefault)
		},
	}
}
