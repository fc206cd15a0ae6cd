package logical

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

// This file compares spec.target.objects with what a publication has.

// schemasSince is the first PostgreSQL that can publish a schema, or some of a table's columns.
const schemasSince = 15

// member is a table of a publication, or with an empty name a schema.
type member struct {
	table
	Columns []string `json:"columns"`
	Only    bool     `json:"only"`
	// IsMissing is for one that the spec lists, and HasFilter for one that PostgreSQL has.
	IsMissing bool `json:"isMissing"`
	HasFilter bool `json:"hasFilter"`
}

func declaredMembers(target v1alpha1.PublicationTarget) (members []member) {
	for _, object := range target.Objects {
		if one := object.Table; one != nil {
			name := table{Schema: cmp.Or(one.Schema, "public"), Name: one.Name}
			members = append(members, member{table: name, Columns: one.Columns, Only: one.Only})
		} else {
			members = append(members, member{table: table{Schema: object.TablesInSchema}})
		}
	}
	return members
}

// targetClause follows FOR or SET. Before PostgreSQL 15, the word TABLE may come only once.
func targetClause(target v1alpha1.PublicationTarget) string {
	var tables, schemas, lists []string
	for _, one := range declaredMembers(target) {
		if one.Name == "" {
			schemas = append(schemas, pgtext.Identifier(one.Schema))
		} else {
			tables = append(tables, one.tableClause())
		}
	}
	if len(tables) > 0 {
		lists = append(lists, "TABLE "+strings.Join(tables, ", "))
	}
	if len(schemas) > 0 {
		lists = append(lists, "TABLES IN SCHEMA "+strings.Join(schemas, ", "))
	}
	return strings.Join(lists, ", ")
}

func (m member) tableClause() string {
	clause := m.sqlName()
	if m.Only {
		clause = "ONLY " + clause
	}
	if len(m.Columns) > 0 {
		clause += " (" + m.columnList() + ")"
	}
	return clause
}

func (m member) columnList() string {
	var names []string
	for _, column := range slices.Sorted(slices.Values(m.Columns)) {
		names = append(names, pgtext.Identifier(column))
	}
	return strings.Join(names, ", ")
}

// expandMembers takes the declared members, and adds the tables that inherit from them, as PostgreSQL does. The
// partitions of a table are no members of their own.
const expandMembers = `
WITH RECURSIVE listed AS (
  SELECT t.*, c.oid, c.relkind, CASE WHEN t.name = '' THEN n.oid ELSE c.oid END IS NULL AS missing
  FROM json_to_recordset(%s) t(schema text, name text, columns json, "only" bool)
  LEFT JOIN pg_namespace n ON n.nspname = t.schema
  LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.name
), heirs AS (
  SELECT inhrelid, columns FROM listed JOIN pg_inherits ON inhparent = oid WHERE NOT "only" AND relkind = 'r'
  UNION ALL
  SELECT i.inhrelid, columns FROM heirs JOIN pg_inherits i ON i.inhparent = heirs.inhrelid
)
SELECT json_agg(member) FROM (
  SELECT json_build_object('schema', schema, 'name', name, 'columns', columns, 'isMissing', missing) FROM listed
  UNION ALL
  SELECT json_build_object(` + tableFields + `, 'columns', columns) FROM heirs JOIN pg_class c ON c.oid = inhrelid
) members(member)`

// wantedMembers refuses a target that the server cannot publish.
func (p *pass) wantedMembers(ctx context.Context, major int) ([]member, error) {
	declared := declaredMembers(p.request.Publication.Target)
	needsSchemas := func(one member) bool { return one.Name == "" || len(one.Columns) > 0 }
	if major < schemasSince && slices.ContainsFunc(declared, needsSchemas) {
		return nil, because(contract.LogicalCannotApply,
			"tablesInSchema and columns in spec.target.objects need PostgreSQL %d, and this is %d.",
			schemasSince, major)
	}
	var members []member
	if err := p.read(ctx, &members, fmt.Sprintf(expandMembers, jsonLiteral(declared))); err != nil {
		return nil, err
	}
	var missing []table
	for _, one := range members {
		if one.IsMissing {
			missing = append(missing, table{one.Schema, cmp.Or(one.Name, "*")})
		}
	}
	if len(missing) > 0 {
		return nil, because(contract.LogicalTableMissing,
			"The database %q lacks these of spec.target.objects: %s. Create them.",
			p.object.DBName, listTables(missing))
	}
	return members, nil
}

// These take a publication's OID. to_jsonb reads the columns that an older server lacks.
const (
	publishedTables = `
SELECT json_build_object(` + tableFields + `, 'hasFilter', to_jsonb(r) ->> 'prqual' IS NOT NULL, 'columns', (
    SELECT json_agg(attname) FROM pg_attribute
    WHERE attrelid = c.oid AND to_jsonb(r) -> 'prattrs' @> to_jsonb(attnum)))
FROM pg_publication_rel r JOIN pg_class c ON c.oid = r.prrelid WHERE r.prpubid = %[1]s`
	publishedSchemas = `
SELECT json_build_object('schema', nspname)
FROM pg_publication_namespace JOIN pg_namespace n ON n.oid = pnnspid WHERE pnpubid = %[1]s`
)

func (p *pass) hasWantedMembers(ctx context.Context, found *publication) (bool, error) {
	wanted, err := p.wantedMembers(ctx, found.Major)
	if err != nil {
		return false, err
	}
	query := publishedTables
	if found.Major >= schemasSince {
		query += " UNION ALL " + publishedSchemas
	}
	query = "SELECT json_agg(member) FROM (" + fmt.Sprintf(query, found.Columns["oid"]) + ") members(member)"
	var current []member
	if err := p.read(ctx, &current, query); err != nil {
		return false, err
	}
	hasFilter := slices.ContainsFunc(current, func(one member) bool { return one.HasFilter })
	return !hasFilter && maps.Equal(columnLists(wanted), columnLists(current)), nil
}

func columnLists(members []member) map[table]string {
	lists := map[table]string{}
	for _, one := range members {
		lists[one.table] = one.columnList()
	}
	return lists
}
