package logical_test

import (
	"encoding/json"
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

func testTargets(s *site) {
	published := func() string { return s.source(`SELECT tablename FROM pg_publication_tables ORDER BY 1`) }
	oddTable := fmt.Sprintf("{table: {schema: %q, name: %[1]q}}", odd)
	first := s.publication("target: {objects: [{table: {name: parent}}, " + oddTable + "]}")
	assert.False(s.t, first.is(contract.LogicalTableMissing, "public.parent").Applied)

	quoted := pgtext.Identifier(odd)
	s.source("CREATE TABLE parent (id int PRIMARY KEY, a int, b int)", "CREATE SCHEMA "+quoted,
		"CREATE TABLE "+quoted+"."+quoted+" (id int PRIMARY KEY)")
	first.restsAt(contract.LogicalApplied)
	assert.Equal(s.t, odd+" parent", published())

	s.source("CREATE TABLE child () INHERITS (parent)")
	assert.True(s.t, first.is(contract.LogicalApplied, "REPLICA IDENTITY: public.child").Applied)
	first.restsAt(contract.LogicalApplied)

	const flags = "SELECT pubinsert, pubupdate, pubdelete, pubtruncate, pubviaroot FROM pg_publication"
	s.source("CREATE TABLE split (id int PRIMARY KEY) PARTITION BY RANGE (id)",
		"CREATE TABLE part PARTITION OF split DEFAULT")
	s.publication(`target: {objects: [{table: {name: parent, only: true}}, {table: {name: split}}]},
		parameters: {publish: "Delete,insert", publish_via_partition_root: "on"}`).restsAt(contract.LogicalApplied)
	assert.Equal(s.t, "parent split", published())
	assert.Equal(s.t, "t f t f t", s.source(flags))
	first.restsAt(contract.LogicalApplied)
	assert.Equal(s.t, "t t t t f", s.source(flags), "a parameter that is removed goes back to its default")

	s.publication("target: {allTables: true}").is(contract.LogicalCannotApply, "spec.target.allTables")
	s.publication("dbname: nowhere, target: {allTables: true}").is(contract.LogicalDatabaseMissing, "nowhere")
	generated := s.publication("target: {objects: [" + oddTable + "]}, parameters: {publish_generated_columns: stored}")
	if s.major < 18 {
		generated.is(contract.LogicalCannotApply, "spec.parameters.publish_generated_columns needs PostgreSQL 18")
	} else {
		generated.restsAt(contract.LogicalApplied)
		assert.Equal(s.t, "s", s.source("SELECT pubgencols FROM pg_publication"))
	}

	schema := s.publication(fmt.Sprintf("target: {objects: [{tablesInSchema: %q}, {table: {name: child}}]}", odd))
	if s.major < 15 {
		schema.is(contract.LogicalCannotApply, "need PostgreSQL 15")
		return
	}
	schema.restsAt(contract.LogicalApplied)
	assert.Equal(s.t, "child "+odd, published())
	columns := s.publication("target: {objects: [{table: {name: parent, only: true, columns: [id, b]}}]}")
	columns.restsAt(contract.LogicalApplied)
	s.source("ALTER PUBLICATION " + quoted + " SET TABLE ONLY parent (id, b) WHERE (id > 1)")
	columns.restsAt(contract.LogicalApplied)
	assert.Equal(s.t, "{id,b} t", s.source("SELECT attnames, rowfilter IS NULL FROM pg_publication_tables"))
	s.publication("target: {objects: [{table: {name: parent, columns: [c]}}]}").
		is(contract.LogicalRefused, `column "c"`)
}

func testPublicationOwnership(s *site) {
	name := "PUBLICATION " + pgtext.Identifier(odd)
	const state = "SELECT pubupdate, pubowner::regrole FROM pg_publication"
	s.source("CREATE "+name+" FOR ALL TABLES WITH (publish = 'insert')", "ALTER "+name+" OWNER TO ownership")
	mine := s.publication("target: {allTables: true}")
	mine.is(contract.LogicalNotOurs, "kubectl -n demo annotate publications.statehook.dev mine statehook.dev/adopt=")
	mine.with(dropping).is(contract.LogicalNothingDropped, "mark")
	assert.Equal(s.t, "f ownership", s.source(state))

	mine.with(adopting).restsAt(contract.LogicalApplied)
	assert.Equal(s.t, "t postgres", s.source(state))
	mine.with(stranger).is(contract.LogicalNotOurs, "the mark of demo/mine")
	mine.with(stranger).with(dropping).is(contract.LogicalNothingDropped, "mark")

	input, err := json.Marshal(contract.LogicalInput{Requests: []contract.LogicalRequest{mine.request}})
	require.NoError(s.t, err)
	s.input.Files[contract.LogicalFile] = input
	mine.with(stranger).with(adopting).is(contract.LogicalNotOurs, "belongs to the object mine")

	again := mine.with(restored)
	again.with(dropping).is(contract.LogicalNothingDropped, "mark")
	again.restsAt(contract.LogicalApplied)
	mine.with(dropping).is(contract.LogicalNothingDropped, "mark")
	comment := s.source("SELECT obj_description(oid, 'pg_publication') FROM pg_publication")
	again.with(dropping).is(contract.LogicalDropped, "")
	assert.Empty(s.t, s.source(state))
	again.with(dropping).is(contract.LogicalDropped, "")

	s.source("CREATE "+name, "COMMENT ON "+name+" IS "+pgtext.Literal(comment), "ALTER "+name+" OWNER TO admin")
	again.is(contract.LogicalNotOurs, "has no ownership mark")
	s.source("ALTER "+name+" OWNER TO postgres", "COMMENT ON "+name+` IS '{"statehook":2}'`)
	again.with(adopting).is(contract.LogicalUnknownMark, "")
}
