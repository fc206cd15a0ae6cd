package verify

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	amcheckProgram = "pg_amcheck"
	// Each connection takes maintenance_work_mem.
	maxConnections = 4
	// quotedLines is how much of pg_amcheck's output goes into the error. The log has all of it.
	quotedLines = 4
)

// checkRelations looks for corruption in every table and B-tree index, and says with what.
func checkRelations(ctx context.Context, layout postgres.Layout, databases []string) (checkedWith string, err error) {
	available, err := layout.Query(ctx, "SELECT 1 FROM pg_available_extensions WHERE name = 'amcheck'")
	if err != nil {
		return "", fmt.Errorf("looking for the extension amcheck: %w", err)
	}
	if len(available) == 0 {
		return "", failure(contract.DrillAmcheckUnavailable,
			"the image lacks the extension amcheck; use one that has it, or set spec.drill.amcheck to false")
	}
	if _, missing := exec.LookPath(amcheckProgram); missing == nil {
		return amcheckProgram, runAmcheck(ctx, layout)
	}
	for _, database := range databases {
		if err := checkWithSQL(ctx, layout, database); err != nil {
			return "", failure(contract.DrillDataCorrupt, "in the database %q, %v", database, err)
		}
	}
	return "bt_index_check", nil
}

func runAmcheck(ctx context.Context, layout postgres.Layout) error {
	slog.Info("checking all tables and indexes with " + amcheckProgram)
	cmd := exec.CommandContext(ctx, amcheckProgram, "--all", "--install-missing", "--heapallindexed",
		"--jobs", strconv.Itoa(min(runtime.GOMAXPROCS(0), maxConnections)),
		"--host", layout.Path(contract.SocketDir),
		"--port", strconv.Itoa(layout.PostgresPort),
		"--username", postgres.Superuser)
	// These hold whatever users have configured.
	cmd.Env = append(os.Environ(),
		"PGOPTIONS=-c default_transaction_read_only=off -c statement_timeout=0 -c lock_timeout=0 -c role=none")

	var findings []string
	err := postgres.RunCommand(cmd, func(line string) bool {
		if len(findings) < quotedLines {
			findings = append(findings, line)
		}
		return false
	})
	// It exits with 2 for a corrupt relation, and also for one whose check has raised an error.
	const exitCorrupt = 2
	switch {
	case err == nil:
		return nil
	case cmd.ProcessState != nil && cmd.ProcessState.ExitCode() == exitCorrupt:
		return failure(contract.DrillDataCorrupt, "%s reports: %s", amcheckProgram, strings.Join(findings, " "))
	}
	return failure(contract.DrillCheckFailed, "%v", err)
}

// listRelations gives each table and B-tree index, and whether it is an index.
const listRelations = `SELECT c.oid::regclass::text, c.oid, c.relkind = 'i'
FROM pg_class c LEFT JOIN pg_index i ON i.indexrelid = c.oid
WHERE c.relpersistence <> 't' AND (
  c.relkind IN ('r', 't') OR (c.relkind = 'm' AND c.relispopulated) OR
  (c.relkind = 'i' AND i.indisvalid AND i.indisready AND c.relam = (SELECT oid FROM pg_am WHERE amname = 'btree')))
ORDER BY 3, 1`

// checkWithSQL stands in for pg_amcheck, which came with PostgreSQL 14. It checks the indexes in the same way. Of the
// tables it only reads every page, which finds a bad header or checksum, but not a bad row.
func checkWithSQL(ctx context.Context, layout postgres.Layout, database string) error {
	slog.Info("checking all tables and indexes with bt_index_check", "database", database)
	conn, err := layout.Connect(ctx, database, map[string]string{
		"role": "none", "enable_indexscan": "off", "enable_indexonlyscan": "off", "enable_bitmapscan": "off",
	})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	schema, err := postgres.Rows(ctx, conn,
		"CREATE EXTENSION IF NOT EXISTS amcheck SCHEMA pg_catalog",
		"SELECT nspname FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace WHERE extname = 'amcheck'")
	if err != nil {
		return fmt.Errorf("amcheck cannot be installed: %w", err)
	}
	relations, err := postgres.Rows(ctx, conn, listRelations)
	if err != nil {
		return fmt.Errorf("the relations cannot be listed: %w", err)
	}
	checkIndex := pgtext.Identifier(schema[0][0]) + ".bt_index_check"
	for _, relation := range relations {
		name, oid, isIndex := relation[0], relation[1], relation[2] == "t"
		statement := "SELECT count(*) FROM ONLY " + name
		if isIndex {
			statement = fmt.Sprintf("SELECT %s(%s::regclass, true)", checkIndex, oid)
		}
		if _, err := postgres.Rows(ctx, conn, statement); err != nil {
			return fmt.Errorf("%s fails its check: %w", name, err)
		}
	}
	return nil
}
