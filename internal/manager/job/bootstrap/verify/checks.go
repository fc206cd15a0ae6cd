package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// runCheck runs one of the user's checks in a session of its own. It keeps no rows, however many there are.
func runCheck(ctx context.Context, layout postgres.Layout, check v1alpha1.DrillCheck) error {
	conn, err := layout.Connect(ctx, check.Database, map[string]string{
		"search_path": `"$user", public`,
		// A check changes neither what the next one sees, nor the server behind a foreign table.
		"default_transaction_read_only": "on",
	})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()

	results := conn.Exec(ctx, usertext.WithoutMark(check.SQL))
	for results.NextResult() {
		if err := requireTrue(results.ResultReader()); err != nil {
			return err
		}
	}
	return results.Close()
}

// requireTrue reads the result of one statement. Only its columns of the type boolean count.
func requireTrue(result *pgconn.ResultReader) error {
	columns := slices.Clone(result.FieldDescriptions())
	isBoolean := func(column pgconn.FieldDescription) bool { return column.DataTypeOID == pgtype.BoolOID }
	var rows int
	for result.NextRow() {
		rows++
		for i, value := range result.Values() {
			switch {
			case !isBoolean(columns[i]), string(value) == "t":
			case value == nil:
				return fmt.Errorf("the column %q is NULL in row %d", columns[i].Name, rows)
			default:
				return fmt.Errorf("the column %q is false in row %d", columns[i].Name, rows)
			}
		}
	}
	if _, err := result.Close(); err != nil {
		return err
	}
	if rows == 0 && slices.ContainsFunc(columns, isBoolean) {
		return errors.New("a query for a boolean has returned no row")
	}
	return nil
}
