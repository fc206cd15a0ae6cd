// Package verify checks the data that a drill has restored.
//
// It sends SQL to the PostgreSQL in this container, as the superuser, and runs pg_amcheck. It touches nothing else.
package verify

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// liftTimeouts overrides the spec and the databases' settings, in those versions of PostgreSQL that have these limits.
const liftTimeouts = `DO $$ DECLARE timeout text; BEGIN
  FOR timeout IN SELECT name FROM pg_settings WHERE name IN ('idle_session_timeout', 'transaction_timeout') LOOP
    EXECUTE format('ALTER ROLE SESSION_USER SET %I = 0', timeout);
  END LOOP;
END $$`

// Server runs the plan's checks, and returns [contract.DrillResult.CheckedWith]. What a check finds is a
// [contract.DrillError].
func Server(
	ctx context.Context, layout postgres.Layout, applicationDatabase string, plan contract.DrillPlan,
) (checkedWith string, err error) {
	if _, err := layout.Query(ctx, liftTimeouts); err != nil {
		return "", fmt.Errorf("lifting the timeouts of sessions: %w", err)
	}
	// The limit -2 marks what an interrupted DROP DATABASE has left.
	databases, err := layout.Query(ctx, "SELECT datname FROM pg_database WHERE datallowconn AND datconnlimit <> -2")
	if err != nil {
		return "", fmt.Errorf("listing the databases: %w", err)
	}
	if !slices.Contains(databases, applicationDatabase) {
		return "", failure(contract.DrillCheckFailed,
			"the restored data lacks the application's database %q, or that allows no connections", applicationDatabase)
	}
	if plan.Amcheck {
		if checkedWith, err = checkRelations(ctx, layout, databases); err != nil {
			return "", err
		}
	}
	for _, check := range plan.Checks {
		if check.Database == "" {
			check.Database = applicationDatabase
		}
		slog.Info("running a check", "name", check.Name, "database", check.Database)
		if err := runCheck(ctx, layout, check); err != nil {
			return "", failure(contract.DrillCheckFailed,
				"the check %s fails in the database %q: %v", check.Name, check.Database, err)
		}
	}
	return checkedWith, nil
}

func failure(reason contract.DrillReason, format string, args ...any) error {
	return &contract.DrillError{Reason: reason, Cause: fmt.Sprintf(format, args...)}
}
