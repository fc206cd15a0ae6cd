package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtext"
)

// Init makes a data directory with the application's database. It works under another name and renames
// the result, so a directory with the final name is always whole, and Init leaves it alone.
func Init(ctx context.Context, layout Layout) error {
	in, err := layout.readInput()
	if err != nil {
		return err
	}
	lock, err := lockVolume(ctx, layout.path(pgpod.DataMount))
	if err != nil {
		return err
	}
	defer lock.Close()

	if exists(layout.path(pgpod.DataDir, "PG_VERSION")) {
		slog.Info("the data directory exists, and is left as it is")
		return nil
	}
	places := []string{layout.path(pgpod.DataDir), layout.path(pgpod.WALDir)}
	for _, tablespace := range in.spec.Tablespaces {
		places = append(places, layout.tablespaceDir(tablespace.Name))
	}
	for _, place := range places {
		if hasContent(place) {
			return fmt.Errorf("%s holds files that this Job did not write, and is left alone; give the Cluster empty volumes", place)
		}
	}

	draft := layout.path(pgpod.DataDir) + partial
	return inOrder(
		func() error { return os.RemoveAll(draft) },
		func() error {
			return runProgram(ctx, "initdb", "--pgdata", draft, "--username", superuser, "--auth", "reject",
				"--encoding", "UTF8", "--lc-collate", "C", "--lc-ctype", "C", "--no-sync")
		},
		func() error {
			return createApplication(ctx, &server{Layout: layout, dataDir: draft, private: true}, in.spec.Bootstrap.InitDB)
		},
		func() error { return runProgram(ctx, "initdb", "--pgdata", draft, "--sync-only") },
		func() error { return renameDurably(draft, layout.path(pgpod.DataDir)) })
}

// createApplication leaves the password to Run, which follows the Secret from then on.
func createApplication(ctx context.Context, postgres *server, application *v1alpha1.InitDB) (err error) {
	if err := postgres.start(ctx, v1alpha1.PostgreSQL{Parameters: map[string]string{"fsync": "off"}}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.stop()) }()
	owner := pgtext.Identifier(application.Owner)
	return postgres.execute(ctx, "CREATE ROLE "+owner+" LOGIN", "CREATE DATABASE "+pgtext.Identifier(application.Database)+" OWNER "+owner)
}
