// Command manager runs inside a Cluster's Pods, in whatever PostgreSQL image the Cluster names.
// It holds only flags and wiring. The work is in internal/manager.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/statehook/statehook/internal/common/version"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/logging"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/reaper"
)

func main() {
	logging.Start()
	postgres.HideLibpqVariables()
	// The official PostgreSQL images name SIGINT as their stop signal.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	messageFile := claimTerminationLog()
	// In an instance's Pod and in a Job's, this is the container's first process, which inherits all orphans.
	err := reaper.While(func() error { return newRootCommand().ExecuteContext(ctx) })
	stop()
	if err != nil {
		os.Exit(reportFailure(err, messageFile))
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "manager",
		Short:         "Look after PostgreSQL in a Pod of a statehook Cluster",
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	instance := &cobra.Command{Use: "instance", Short: "Act on this Pod's data directory"}
	instance.AddCommand(newRunCommand())
	instance.AddCommand(newJobCommands()...)
	root.AddCommand(
		instance,
		newAdoptCommand(),
		newBackupCommand(),
		newBootstrapCommand(),
		newPoolerCommand(),
		newSelftestCommand(),
		newUpgradeCommand(),
		newWALArchiveCommand(),
		newWALRestoreCommand(),
	)
	return root
}

func newBootstrapCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "bootstrap DESTINATION",
		Short: "Copy this binary to where the Pod's main container finds it, with the archiver and a passwd file",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := disk.CopySelf(args[0]); err != nil {
				return err
			}
			if err := copyArchiver(filepath.Dir(args[0])); err != nil {
				return fmt.Errorf("copying the archiver: %w", err)
			}
			// Both containers run as the same user, whoever has chosen it.
			passwd := filepath.Join(filepath.Dir(args[0]), contract.PasswdFile)
			return os.WriteFile(passwd, postgres.Passwd(os.Geteuid(), os.Getegid()), 0o644)
		},
	}
}

// copyArchiver takes the archiver from beside this binary, where statehook's image has it.
func copyArchiver(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	name := filepath.Base(contract.Archiver)
	return disk.CopyProgram(filepath.Join(filepath.Dir(self), name), filepath.Join(dir, name))
}
