package bootstrap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/flow"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtext"
	"github.com/statehook/statehook/internal/postgres"
	"github.com/statehook/statehook/internal/progress"
)

type importer struct {
	*job
	*v1alpha1.Import
	from source
}

func (j *job) runImport(ctx context.Context, options *v1alpha1.Import) error {
	from, err := j.awaitExternal(ctx, options.Source.ExternalCluster)
	if err != nil {
		return err
	}
	i := importer{job: j, Import: options, from: from}
	if options.Type == v1alpha1.ImportMicroservice {
		return i.microservice(ctx)
	}
	return i.monolith(ctx)
}

func (i importer) microservice(ctx context.Context) error {
	application, _ := i.spec.Bootstrap.Application()
	alterOwner := "ALTER ROLE " + pgtext.Identifier(application.Owner)
	i.trackWritten(ctx, "importing the database %s", i.Databases[0])
	return flow.InOrder(
		// The owner makes every object, and only a superuser can make most extensions.
		func() error { return i.Execute(ctx, alterOwner+" SUPERUSER") },
		func() error {
			return i.copyDatabase(ctx, i.Databases[0], application.Database, "--no-owner", "--no-privileges", "--role="+application.Owner)
		},
		func() error { return i.Execute(ctx, alterOwner+" NOSUPERUSER") },
		func() error {
			return i.runScripts(ctx, application.Database, scriptsOf(application.Database, "postImportApplicationSQL", i.PostImportApplicationSQL, v1alpha1.SQLRefs{}))
		},
		func() error { return i.analyze(ctx, application.Database) })
}

func (i importer) analyze(ctx context.Context, database string) error {
	progress.Say(ctx, "analyzing the database %s", database)
	return i.execute(ctx, database, "ANALYZE")
}

func (i importer) monolith(ctx context.Context) error {
	if err := i.copyRoles(ctx); err != nil {
		return err
	}
	databases, err := i.databaseNames(ctx)
	if err != nil {
		return err
	}
	for n, name := range databases {
		i.trackWritten(ctx, "importing the database %s (%d of %d)", name, n+1, len(databases))
		exists, err := i.hasDatabase(ctx, name)
		if err != nil {
			return err
		}
		if exists {
			err = i.copyDatabase(ctx, name, name)
		} else {
			// This keeps the database's owner, encoding, locale and settings.
			err = i.copyDatabase(ctx, name, "postgres", "--create")
		}
		if err != nil {
			return err
		}
		if err := i.analyze(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (i importer) databaseNames(ctx context.Context) (names []string, err error) {
	if !slices.Contains(i.Databases, "*") {
		return i.Databases, nil
	}
	var databases []struct{ Name string }
	err = i.from.query(ctx, &databases, "SELECT datname AS name FROM pg_database WHERE datallowconn AND NOT datistemplate AND datname <> 'postgres' ORDER BY 1")
	for _, database := range databases {
		names = append(names, database.Name)
	}
	return names, err
}

// copyDatabase uses a pipe, so that the volume needs no room for a dump.
func (i importer) copyDatabase(ctx context.Context, name, into string, restoreOptions ...string) error {
	slog.Info("importing a database", "name", name)
	dump := i.from.with("dbname", name).command(ctx, "pg_dump", "--no-password", "--format=custom", "--compress=0")
	if i.SchemaOnly {
		dump.Args = append(dump.Args, "--schema-only")
	}
	local := source{conninfo: pgtext.ConnInfo(map[string]string{
		"host": i.Path(pgpod.SocketDir), "port": strconv.Itoa(i.PostgresPort), "user": postgres.Superuser, "dbname": into,
	})}
	restore := local.command(ctx, "pg_restore", append(restoreOptions, "--exit-on-error", "--no-tablespaces")...)

	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	var complaints bytes.Buffer
	dump.Stdout, dump.Stderr, restore.Stdin = writer, &complaints, reader
	if err := errors.Join(dump.Start(), writer.Close()); err != nil {
		return errors.Join(err, reader.Close())
	}
	// Closing ends a dump that nobody reads any more.
	err = errors.Join(postgres.RunCommand(restore, nil), reader.Close())
	if failed := dump.Wait(); failed != nil && (err == nil || complaints.Len() > 0) {
		err = errors.Join(fmt.Errorf("pg_dump: %w: %s", failed, bytes.TrimSpace(complaints.Bytes())), err)
	}
	if err != nil {
		return fmt.Errorf("the import of the database %s: %w", name, err)
	}
	return nil
}
