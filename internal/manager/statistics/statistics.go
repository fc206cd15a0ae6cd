// Package statistics gathers the planner's statistics after a major upgrade, which keeps none or only some of them.
// It sends SQL to the Pod's own server.
//
// The Job gathers rough ones, and marks each database. The primary then gathers full ones while it serves. The mark is
// a setting in the catalog, so it outlasts a restart and a failover.
package statistics

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// mark is set for the replication role, in each database that waits for its statistics.
const mark = "statehook.after_upgrade"

const (
	listDatabases = "SELECT datname FROM pg_database d WHERE datallowconn AND datconnlimit <> -2"
	listMarked    = listDatabases + ` AND EXISTS (
  SELECT FROM pg_db_role_setting WHERE setdatabase = d.oid AND '` + mark + `=pending' = ANY (setconfig))`
	// The catalogs have their statistics from pg_upgrade. A partitioned table stands for its partitions.
	listTables = `SELECT oid::regclass FROM pg_class
WHERE relkind IN ('r', 'm', 'p') AND relpersistence <> 't' AND NOT relispartition AND oid >= 16384`
)

// verbatim has names come and go as they are stored, whatever a database's encoding is.
func verbatim() map[string]string {
	return map[string]string{"client_encoding": "SQL_ASCII", "role": "none", "lock_timeout": "0"}
}

// MarkAll has [GatherMarked] work on every database.
func MarkAll(ctx context.Context, layout postgres.Layout) error {
	return each(ctx, layout, listDatabases, func(database string) error {
		return changeMark(ctx, layout, database, "SET "+mark+" = pending")
	})
}

// GatherRough reads a few hundred rows of each table, which keeps the planner from its worst guesses.
func GatherRough(ctx context.Context, layout postgres.Layout) error {
	settings := verbatim()
	settings["default_statistics_target"] = "1"
	return each(ctx, layout, listDatabases, func(database string) error {
		return analyze(ctx, layout, database, settings)
	})
}

// GatherMarked analyzes the marked databases, and takes their marks off.
func GatherMarked(ctx context.Context, layout postgres.Layout) error {
	return each(ctx, layout, listMarked, func(database string) error {
		slog.Info("gathering statistics after the upgrade", "database", database)
		if err := analyze(ctx, layout, database, verbatim()); err != nil {
			return err
		}
		return changeMark(ctx, layout, database, "RESET "+mark)
	})
}

// each goes on after a failure, so that one database cannot keep the others waiting.
func each(ctx context.Context, layout postgres.Layout, list string, work func(database string) error) error {
	databases, err := layout.Session(ctx, postgres.MaintenanceDatabase, verbatim(), list)
	if err != nil {
		return fmt.Errorf("listing the databases: %w", err)
	}
	var errs []error
	for _, row := range databases {
		if err := work(row[0]); err != nil {
			errs = append(errs, fmt.Errorf("the database %s: %w", row[0], err))
		}
	}
	return errors.Join(errs...)
}

func changeMark(ctx context.Context, layout postgres.Layout, database, change string) error {
	alter := "ALTER ROLE " + contract.ReplicationRole + " IN DATABASE " + pgtext.Identifier(database) + " " + change
	_, err := layout.Session(ctx, postgres.MaintenanceDatabase, verbatim(), alter)
	return err
}

// analyze passes over a table that has been dropped, or whose index has an expression that fails.
func analyze(ctx context.Context, layout postgres.Layout, database string, settings map[string]string) error {
	conn, err := layout.Connect(ctx, database, settings)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	tables, err := postgres.Rows(ctx, conn, listTables)
	if err != nil {
		return err
	}
	for _, row := range tables {
		_, err := postgres.Rows(ctx, conn, "ANALYZE "+row[0])
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.SeverityUnlocalized == "ERROR" {
			slog.Warn("a table goes without statistics", "database", database, "table", row[0], "error", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
