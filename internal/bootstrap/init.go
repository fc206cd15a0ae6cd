// Package bootstrap fills the volumes of a new instance. Each function is the work of one Job.
package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/statehook/statehook/internal/disk"
	"github.com/statehook/statehook/internal/flow"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtext"
	"github.com/statehook/statehook/internal/postgres"
)

// Init makes a data directory with the application's database. It works under another name and renames
// the result, so a directory with the final name is always whole, and Init leaves it alone.
func Init(ctx context.Context, layout postgres.Layout) error {
	in, err := layout.ReadInput()
	if err != nil {
		return err
	}
	lock, err := disk.LockVolume(ctx, layout.Path(pgpod.DataMount))
	if err != nil {
		return err
	}
	defer lock.Close()

	if disk.Exists(layout.Path(pgpod.DataDir, "PG_VERSION")) {
		slog.Info("the data directory exists, and is left as it is")
		return nil
	}
	places := []string{layout.Path(pgpod.DataDir), layout.Path(pgpod.WALDir)}
	for _, tablespace := range in.Spec.Tablespaces {
		places = append(places, layout.TablespaceDir(tablespace.Name))
	}
	for _, place := range places {
		if disk.HasContent(place) {
			return fmt.Errorf("%s holds files that this Job did not write, and is left alone; give the Cluster empty volumes", place)
		}
	}

	draft := layout.Path(pgpod.DataDir) + disk.Partial
	return flow.InOrder(
		func() error { return os.RemoveAll(draft) },
		func() error {
			return postgres.RunProgram(ctx, "initdb", "--pgdata", draft, "--username", postgres.Superuser, "--auth", "reject",
				"--encoding", "UTF8", "--lc-collate", "C", "--lc-ctype", "C", "--no-sync")
		},
		func() error {
			return createApplication(ctx, &postgres.Server{Layout: layout, DataDir: draft, Private: true}, in)
		},
		func() error { return postgres.RunProgram(ctx, "initdb", "--pgdata", draft, "--sync-only") },
		func() error { return disk.Rename(draft, layout.Path(pgpod.DataDir)) })
}

// createApplication leaves the password to the instance's manager, which follows the Secret from then on.
func createApplication(ctx context.Context, server *postgres.Server, in postgres.Input) (err error) {
	if err := server.Start(ctx, postgres.Config{Managed: map[string]string{"fsync": "off"}}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	application, _ := in.Spec.Bootstrap.Application()
	owner := pgtext.Identifier(application.Owner)
	return server.Execute(ctx, "CREATE ROLE "+owner+" LOGIN", "CREATE DATABASE "+pgtext.Identifier(application.Database)+" OWNER "+owner)
}
