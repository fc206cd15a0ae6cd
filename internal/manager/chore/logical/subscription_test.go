package logical_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

func testReplication(s *site) {
	sub := s.subscription("")
	sub.is(contract.LogicalPublicationMissing, `no publication "pub"`)
	s.source("CREATE TABLE items (id int PRIMARY KEY)", "INSERT INTO items VALUES (1)",
		"CREATE PUBLICATION pub FOR ALL TABLES")
	sub.is(contract.LogicalTableMissing, "public.items")
	s.sink("CREATE TABLE items (id int PRIMARY KEY)", "INSERT INTO items VALUES (7)")
	sub.is(contract.LogicalTableNotEmpty, "public.items")
	assert.Empty(s.t, s.stored("subname")+s.slot("slot_name"))

	s.sink("TRUNCATE items")
	sub.restsAt(contract.LogicalReplicating)
	assert.Equal(s.t, "1", s.sink("SELECT id FROM items"), "the first copy has ended by then")
	assert.NotContains(s.t, s.stored("subconninfo"), "se:cr")
	if s.major >= 17 {
		assert.Equal(s.t, "t t", s.stored("subfailover")+" "+s.slot("failover"))
	}

	s.source("CREATE TABLE later (id int PRIMARY KEY)", "INSERT INTO later VALUES (1)")
	assert.True(s.t, sub.is(contract.LogicalTableMissing, "public.later").Applied)
	s.sink("CREATE TABLE later (id int PRIMARY KEY)")
	sub.becomes(contract.LogicalReplicating)
	s.awaitRows("later", "1")

	s.source("ALTER ROLE replicates PASSWORD 'second'")
	sub.is(contract.LogicalPublisherUnavailable, "password authentication failed")
	s.setPassword("second")
	s.source("SELECT pg_terminate_backend("+s.slot("active_pid")+")", "INSERT INTO items VALUES (2)")
	s.awaitRows("items", "1 2")
	sub.becomes(contract.LogicalReplicating)

	s.setConnection("port", testproc.FreePort(s.t))
	drop := sub.with(dropping)
	drop.is(contract.LogicalPublisherUnavailable, `its slot "replicates" would be left`)
	assert.Equal(s.t, "t", s.stored("subenabled"))
	s.setConnection("port", s.Port)
	drop.becomes(contract.LogicalDropped)
	assert.Empty(s.t, s.stored("subname")+s.slot("slot_name"))
	s.awaitRows("items", "1 2")
}

func testEdits(s *site) {
	s.publishItems()
	s.both("CREATE TABLE others (id int PRIMARY KEY)")
	s.subscription(`parameters: {copy_data: "false", enabled: "false"}`).restsAt(contract.LogicalDisabled)
	s.source("INSERT INTO items VALUES (2)")
	s.subscription(`parameters: {synchronous_commit: local}`).restsAt(contract.LogicalReplicating)
	s.awaitRows("items", "2")
	assert.Equal(s.t, "local", s.stored("subsynccommit"))
	s.input.Plan.Members = []string{"pg-1", "pg-2"}
	assert.Contains(s.t, s.subscription("").becomes(contract.LogicalReplicating).Message, "a failover")

	s.source("INSERT INTO others VALUES (1)", "CREATE PUBLICATION "+pgtext.Identifier(odd)+" FOR TABLE others")
	s.input.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{Number: 1}
	s.setConnection("dbname", "postgres")
	renamed := fmt.Sprintf("publicationName: %q, publicationDBName: edits, ", odd)
	s.subscription(renamed).restsAt(contract.LogicalReplicating)
	assert.NotContains(s.t, s.subscription(renamed).becomes(contract.LogicalReplicating).Message, "a failover")
	s.awaitRows("others", "1")
	assert.Equal(s.t, "true", s.stored("subsynccommit"))

	s.subscription(renamed+"parameters: {slot_name: elsewhere}").is(contract.LogicalCannotApply, "slot_name")
	if s.major < 15 {
		s.subscription(renamed+`parameters: {binary: "on"}`).is(contract.LogicalCannotApply, "needs PostgreSQL 14")
		return
	}
	s.subscription(renamed + `parameters: {binary: "on", streaming: "1", disable_on_error: "TRUE"}`).
		restsAt(contract.LogicalReplicating)
	assert.Equal(s.t, "t t t", s.stored("subbinary, substream, subdisableonerr"))
	twoPhase := s.subscription(renamed + `parameters: {two_phase: "true"}`)
	if s.major < 18 {
		twoPhase.is(contract.LogicalCannotApply, "spec.parameters.two_phase")
		return
	}
	twoPhase.restsAt(contract.LogicalReplicating)
	s.subscription(renamed + `parameters: {failover: "false", origin: none, run_as_owner: "true",
		password_required: "false"}`).restsAt(contract.LogicalReplicating)
	assert.Equal(s.t, "f d none t f p",
		s.stored("subfailover, subtwophasestate, suborigin, subrunasowner, subpasswordrequired, substream"))
	assert.Equal(s.t, "f", s.slot("failover"))
}

func testAdoption(s *site) {
	s.publishItems()
	s.source("SELECT pg_create_logical_replication_slot('adoption', 'pgoutput')")
	sub := s.subscription("")
	sub.is(contract.LogicalSlotTaken, `a slot "adoption" already`)

	// Another operator's connection string names files that this Pod lacks.
	foreign := fmt.Sprintf("host=127.0.0.1 port=%d user=adoption dbname=adoption passfile=/none", s.Port)
	s.sink("CREATE SUBSCRIPTION adoption CONNECTION " + pgtext.Literal(foreign+" "+
		pgtext.ConnInfo(map[string]string{"password": password})) + " PUBLICATION pub WITH (create_slot = false)")
	s.awaitRows("items", "1")
	s.sink("ALTER SUBSCRIPTION adoption CONNECTION " + pgtext.Literal(foreign))
	sub.is(contract.LogicalNotOurs, "annotate subscriptions.statehook.dev mine statehook.dev/adopt='adoption'")
	sub.with(dropping).is(contract.LogicalNothingDropped, "mark")
	assert.Equal(s.t, foreign, s.stored("subconninfo"))

	s.source("INSERT INTO items VALUES (2)")
	sub.with(adopting).restsAt(contract.LogicalReplicating)
	s.awaitRows("items", "1 2")
	sub = sub.with(restored)
	sub.becomes(contract.LogicalReplicating)

	// This is what a recovery leaves.
	s.sink("ALTER SUBSCRIPTION adoption DISABLE", "ALTER SUBSCRIPTION adoption SET (slot_name = NONE)")
	sub.restsAt(contract.LogicalDetached)
	sub.with(dropping).is(contract.LogicalDropped, "")
	assert.Equal(s.t, "adoption", s.slot("slot_name"), "the original's slot stays")

	s.awaitSlotIsFree()
	s.source("INSERT INTO items VALUES (3)")
	s.subscription(`parameters: {create_slot: "false", copy_data: "false"}`).becomes(contract.LogicalReplicating)
	s.awaitRows("items", "1 2 3")

	s.source("SELECT pg_copy_logical_replication_slot('adoption', 'renamed')", "INSERT INTO items VALUES (4)")
	renamed := s.subscription("parameters: {slot_name: renamed}")
	renamed.restsAt(contract.LogicalReplicating)
	s.awaitRows("items", "1 2 3 4")
	renamed.with(dropping).becomes(contract.LogicalDropped)
	assert.Equal(s.t, "adoption", s.source("SELECT slot_name FROM pg_replication_slots WHERE database = 'adoption'"))
}

func (s *site) awaitSlotIsFree() {
	require.Eventually(s.t, func() bool { return s.slot("active") == "f" }, pgtest.Patience, 20*time.Millisecond)
}

// staysUnready requires that none of some passes says that the subscription replicates.
func (p parent) staysUnready() {
	p.t.Helper()
	for range 8 {
		outcome := p.keep()
		require.NotEqual(p.t, contract.LogicalReplicating, outcome.Reason, outcome.Message)
	}
}

func testTrouble(s *site) {
	s.publishItems()
	// The cure must not lock the table. On one server, it and the copy's new slot would wait for each other for ever.
	const accepts = "CREATE OR REPLACE FUNCTION accepts() RETURNS boolean LANGUAGE sql AS "
	s.sink(accepts+"'SELECT false'", "ALTER TABLE items ADD CONSTRAINT picky CHECK (accepts())")
	sub := s.subscription("")
	assert.Contains(s.t, sub.becomes(contract.LogicalCopying).Message, "public.items")
	sub.staysUnready()
	s.sink(accepts + "'SELECT true'")
	sub.becomes(contract.LogicalReplicating)

	s.sink("INSERT INTO items VALUES (2)")
	s.source("INSERT INTO items VALUES (2), (3)")
	sub.becomes(contract.LogicalStarting)
	sub.staysUnready()
	s.sink("DELETE FROM items WHERE id = 2")
	sub.becomes(contract.LogicalReplicating)
	s.awaitRows("items", "1 2 3")

	s.source("ALTER PUBLICATION pub RENAME TO away")
	sub.is(contract.LogicalPublicationMissing, "")
	assert.Equal(s.t, "1", s.sink("SELECT count(*) FROM pg_subscription_rel"), "the tables are not let go")
	s.sink("ALTER SUBSCRIPTION trouble DISABLE")
	s.source("ALTER PUBLICATION away RENAME TO pub")
	sub.restsAt(contract.LogicalDisabled)

	s.awaitSlotIsFree()
	s.source("SELECT pg_drop_replication_slot('trouble')")
	s.sink("ALTER SUBSCRIPTION trouble ENABLE")
	sub.restsAt(contract.LogicalSlotMissing)
	assert.Empty(s.t, s.slot("slot_name"))
	sub.with(dropping).is(contract.LogicalDropped, "")
	assert.Empty(s.t, s.stored("subname"))
}

// testCutOff has a first pass stop short of the slot, which leaves what a manager does that dies before or after
// it has made that.
func testCutOff(s *site) {
	const mark = "obj_description(oid, 'pg_subscription')"
	s.publishItems()
	s.source("REVOKE EXECUTE ON FUNCTION pg_create_logical_replication_slot FROM PUBLIC")
	for _, hasSlot := range []bool{false, true} {
		s.source("ALTER ROLE cutoff NOSUPERUSER REPLICATION")
		s.subscription("").is(contract.LogicalSlotNotCreated, "permission denied")
		require.Contains(s.t, s.stored(mark), `"slotPending":true,"paused":true`)
		s.source("ALTER ROLE cutoff SUPERUSER")
		require.Empty(s.t, s.slot("slot_name"))
		if hasSlot {
			s.source("SELECT pg_create_logical_replication_slot('cutoff', 'pgoutput')")
		}
		sub := s.subscription("")
		sub.restsAt(contract.LogicalReplicating)
		s.awaitRows("items", "1")
		assert.NotContains(s.t, s.stored(mark), "slotPending")
		sub.with(dropping).becomes(contract.LogicalDropped)
		s.sink("TRUNCATE items")
	}

	s.subscription(`parameters: {connect: "false"}`).is(contract.LogicalStarting, "")
	assert.Contains(s.t, s.stored(mark), `"paused":true`)
	assert.NotContains(s.t, s.stored(mark), "slotPending", "no slot is to be made")
	assert.Empty(s.t, s.slot("slot_name"))
}

func TestFullASubscriptionNamesWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	s := newServer(t, sqltest.StartPostgres(t)).newSite(t, "waits")
	s.publishItems()
	sub := s.subscription("")

	t.Log("The publisher takes connections, and never answers")
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer mute.Close()
	s.setConnection("port", mute.Addr().(*net.TCPAddr).Port)
	s.setConnection("connect_timeout", 0)
	sub.is(contract.LogicalPublisherUnavailable, "no answer within 10s")
	s.setConnection("port", s.Port)

	t.Log("An open transaction holds up the slot")
	writer := sqltest.Session(t, s.SuperuserIn(s.name), "BEGIN", "INSERT INTO items VALUES (2)")
	assert.False(t, sub.is(contract.LogicalSlotNotCreated, "open transactions").Applied)
	_, err = writer.ExecContext(t.Context(), "COMMIT")
	require.NoError(t, err)
	sub.becomes(contract.LogicalReplicating)
	s.awaitRows("items", "1 2")

	t.Log("A lock holds up the worker")
	s.Exec(t, "ALTER SYSTEM SET wal_receiver_timeout = '3s'", "SELECT pg_reload_conf()")
	locker := sqltest.Session(t, s.SuperuserIn(s.name+"_sink"), "BEGIN", "LOCK items IN SHARE MODE")
	s.source("INSERT INTO items VALUES (3)")
	assert.Contains(t, sub.becomes(contract.LogicalNotAdvancing).Message, "waits for a lock")
	_, err = locker.ExecContext(t.Context(), "COMMIT")
	require.NoError(t, err)
	sub.becomes(contract.LogicalReplicating)
	s.awaitRows("items", "1 2 3")

	sub.with(dropping).becomes(contract.LogicalDropped)
	s.Restart(t, "--wal_level=replica")
	sub.is(contract.LogicalWALLevelTooLow, "publisher waits is replica")
	s.publication("target: {allTables: true}").is(contract.LogicalWALLevelTooLow, "Set it to logical")
}
