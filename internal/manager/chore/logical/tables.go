package logical

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

// table is the name of one. Publisher and subscriber match their tables by it.
type table struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
}

func (t table) sqlName() string { return pgtext.Identifier(t.Schema) + "." + pgtext.Identifier(t.Name) }

// tableFields are the arguments of json_build_object for a [table], from the row c of pg_class.
const tableFields = `'schema', (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace), 'name', c.relname`

// listTables names the first few in a message.
func listTables(tables []table) string {
	var names []string
	for _, one := range tables {
		names = append(names, one.Schema+"."+one.Name)
	}
	slices.Sort(names)
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "and more")
	}
	return strings.Join(names, ", ")
}

// without returns the tables that are not among the others.
func without(tables, others []table) []table {
	isOther := make(map[table]bool, len(others))
	for _, one := range others {
		isOther[one] = true
	}
	return slices.DeleteFunc(slices.Clone(tables), func(one table) bool { return isOther[one] })
}

// localTables takes a list of tables. It goes by their size, because a query on a user's relation may run that
// user's code.
const localTables = `
SELECT json_agg(json_build_object('schema', t.schema, 'name', t.name, 'exists', c.oid IS NOT NULL,
  'hasData', pg_relation_size(c.oid) > 0 OR EXISTS (
    SELECT FROM pg_partition_tree(c.oid) WHERE pg_relation_size(relid) > 0)))
FROM json_to_recordset(%s) t(schema text, name text)
LEFT JOIN pg_namespace n ON n.nspname = t.schema
LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.name AND c.relkind IN ('r', 'p')`

// checkNewTables returns nil if the subscription can take these tables on.
func (p *pass) checkNewTables(ctx context.Context, tables []table) error {
	if len(tables) == 0 {
		return nil
	}
	var found []struct {
		table
		Exists, HasData bool
	}
	if err := p.read(ctx, &found, fmt.Sprintf(localTables, jsonLiteral(tables))); err != nil {
		return err
	}
	var missing, filled []table
	for _, one := range found {
		if !one.Exists {
			missing = append(missing, one.table)
		} else if one.HasData {
			filled = append(filled, one.table)
		}
	}
	if len(missing) > 0 {
		return because(contract.LogicalTableMissing,
			"The database %q lacks these tables of the publication: %s. Create them: only rows are replicated.",
			p.object.DBName, listTables(missing))
	}
	if _, isDecided := p.request.Subscription.Parameters["copy_data"]; len(filled) > 0 && !isDecided {
		return because(contract.LogicalTableNotEmpty,
			"These tables hold data, so a first copy could double their rows: %s. TRUNCATE them, or set "+
				"spec.parameters.copy_data: to true to copy all the same, or to false to take only new changes.",
			listTables(filled))
	}
	return nil
}
