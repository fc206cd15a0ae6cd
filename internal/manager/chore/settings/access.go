package settings

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// firstVersionWithMapView is the first PostgreSQL that has pg_ident_file_mappings.
const firstVersionWithMapView = 15

// checkAccessRules names a bad rule by its place in the spec.
func checkAccessRules(ctx context.Context, server *postgres.Server, config postgres.Config) error {
	rows, err := server.Session(ctx, postgres.MaintenanceDatabase, nil,
		"SELECT line_number, error FROM pg_hba_file_rules WHERE error IS NOT NULL")
	if err != nil {
		return err
	}
	rules := config.AccessRules()
	var faults []string
	for _, row := range rows {
		// The line of a file that a rule includes may have any number.
		field := "pg_hba"
		if line, _ := strconv.Atoi(row[0]); line >= 1 && line <= len(rules) && rules[line-1].Field != "" {
			field = rules[line-1].Field
		}
		faults = append(faults, field+": "+postgres.HideBindPassword(row[1]))
	}
	// A rule with a selector is there once for each Pod.
	return refusalOf(slices.Compact(faults))
}

// checkUserMaps names a bad line of pg_ident. PostgreSQL would only log it, and ignore the whole file, without which
// no replica can log in.
func checkUserMaps(ctx context.Context, server *postgres.Server, config postgres.Config) error {
	if len(config.Ident) == 0 {
		return nil
	}
	if major, _ := postgres.MajorVersionOf(server.DataDir); major < firstVersionWithMapView {
		return checkUserMapsByHand(ctx, server, config.Ident)
	}
	faults, err := server.Query(ctx, "SELECT format('pg_ident[%s]: %s', line_number - 1, error) "+
		"FROM pg_ident_file_mappings WHERE error IS NOT NULL")
	if err != nil {
		return err
	}
	return refusalOf(faults)
}

// mapField is a comment, or a field of pg_ident.conf. That may have quotes, and goes on after a comma.
var mapField = regexp.MustCompile(`#.*|(?:"[^"]*"|,\s*|[^\s"#,])+`)

func checkUserMapsByHand(ctx context.Context, server *postgres.Server, lines []string) error {
	var faults []string
	for i, line := range lines {
		fault, err := findMapFault(ctx, server, line)
		if err != nil {
			return err
		}
		if fault != "" {
			faults = append(faults, fmt.Sprintf("pg_ident[%d]: %s", i, fault))
		}
	}
	return refusalOf(faults)
}

func findMapFault(ctx context.Context, server *postgres.Server, line string) (string, error) {
	isComment := func(field string) bool { return field[0] == '#' }
	fields := slices.DeleteFunc(mapField.FindAllString(line, -1), isComment)
	isList := func(field string) bool { return !strings.Contains(field, `"`) && strings.Contains(field, ",") }
	switch {
	case len(fields) == 0:
		return "", nil
	case len(fields) < 3:
		return "missing entry at end of line", nil
	case slices.ContainsFunc(fields[:3], isList):
		return "multiple values in ident field", nil
	}
	pattern, isPattern := strings.CutPrefix(strings.ReplaceAll(fields[1], `"`, ""), "/")
	if !isPattern {
		return "", nil
	}
	const invalidRegularExpression = "2201B"
	err := server.Execute(ctx, "SELECT '' ~ "+pgtext.Literal(pattern))
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok && fault.Code == invalidRegularExpression {
		return fault.Message, nil
	}
	return "", err
}

// refusalOf is nil if there are no faults.
func refusalOf(faults []string) error {
	if len(faults) == 0 {
		return nil
	}
	return refusal(errors.New(strings.Join(faults, "; ")))
}
