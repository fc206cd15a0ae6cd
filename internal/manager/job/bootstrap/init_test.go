package bootstrap

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestInitClearsOnlyItsOwnPartialWorkAndThenChangesNothing(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Write(contract.DataDir+disk.Partial+"/PG_VERSION", []byte("half done"))
	p.Write(contract.DataMount+"/lost+found/file", []byte("not ours"))
	require.Zero(t, p.Do("init"))
	assert.NoDirExists(t, p.Path(contract.DataDir+disk.Partial))
	assert.FileExists(t, p.Path(contract.DataMount, "lost+found/file"))

	before := p.Snapshot()
	require.Zero(t, p.Do("init"))
	assert.Equal(t, before, p.Snapshot())
}

func TestARepeatedJobRefusesDataWhoseWALVolumeWasReplaced(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Mount(contract.WALMount)
	require.Zero(t, p.Do("init"))
	require.Zero(t, p.Do("init"))
	require.NoError(t, os.RemoveAll(p.Path(contract.WALDir)))
	before := p.Snapshot()
	assert.Equal(t, contract.ExitHopeless, p.Do("init"))
	assert.Contains(t, p.Log(), contract.WALDir+" is empty, though the data directory needs it")
	assert.Equal(t, before, p.Snapshot())
}

func TestNothingIsMadeOnTopOfOtherData(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Spec.Tablespaces = []v1alpha1.Tablespace{{Name: "cold"}}
	p.WriteInput()
	for _, dir := range []string{contract.DataDir, contract.WALDir, contract.TablespaceMount("cold") + "/data"} {
		p.Write(dir+"/file", []byte("not ours"))
		before := p.Snapshot()
		assert.Equal(t, contract.ExitHopeless, p.Do("init"))
		assert.Contains(t, p.Log(), dir+" holds files that this Job did not write")
		assert.Equal(t, before, p.Snapshot())
		require.NoError(t, os.RemoveAll(p.Path(dir)))
	}
}

func TestInitdbGetsItsFlagsAndPostInitSQLRunsInOrder(t *testing.T) {
	p := pgtest.NewPod(t)
	secret, configMap := v1alpha1.KeyRef{Name: "s", Key: "sql"}, v1alpha1.KeyRef{Name: "c", Key: "sql"}
	p.Files[contract.SecretFile(secret)] = []byte("INSERT INTO log VALUES ('secret')")
	p.Files[contract.ConfigMapFile(configMap)] = []byte("\ufeffINSERT INTO log VALUES ('configmap')")
	options := p.Spec.Bootstrap.InitDB
	options.DataChecksums, options.Encoding, options.WalSegmentSize = true, "LATIN1", 4
	options.PostInitSQL = []string{"CREATE ROLE early"}
	options.PostInitTemplateSQL = []string{
		"CREATE TABLE log (step text)",
		"ALTER TABLE log OWNER TO early",
		"INSERT INTO log VALUES ('template')",
	}
	options.PostInitApplicationSQL = []string{"INSERT INTO log VALUES ('inline')"}
	options.PostInitApplicationSQLRefs = v1alpha1.SQLRefs{
		SecretRefs:    []v1alpha1.KeyRef{secret},
		ConfigMapRefs: []v1alpha1.KeyRef{configMap},
	}
	fillAndServe(t, p, "init")
	assert.Equal(t, [][]string{{"on", "LATIN1", "4MB", "template,inline,secret,configmap"}}, rows(t, p, pgtest.AppName,
		"SELECT current_setting('data_checksums'), current_setting('server_encoding'), "+
			"current_setting('wal_segment_size'), string_agg(step, ',' ORDER BY ctid) FROM log"))
}

func TestAFailedInitNamesTheCauseButNoSecretAndLeavesNoDataDirectory(t *testing.T) {
	p := pgtest.NewPod(t)
	ref := v1alpha1.KeyRef{Name: "s", Key: "sql"}
	p.Files[contract.SecretFile(ref)] = []byte("hunter2")
	p.Spec.Bootstrap.InitDB.PostInitSQLRefs.SecretRefs = []v1alpha1.KeyRef{ref}
	p.WriteInput()
	require.Equal(t, contract.ExitHopeless, p.Do("init"))
	assert.Contains(t, p.Log(), "postInitSQLRefs.secretRefs[0]: SQLSTATE 42601")
	assert.NotContains(t, p.Log(), "hunter2")
	assert.NoDirExists(t, p.Path(contract.DataDir))

	p.Env = []string{contract.EnvAppUser + "=other"}
	require.Equal(t, contract.ExitHopeless, p.Do("init"))
	assert.Contains(t, p.Log(), `the application's Secret has the username \"other\"`)
}

func TestTheOwnerCanUseTheDatabasePostgresButNotTakeItOver(t *testing.T) {
	p := pgtest.NewPod(t)
	options := p.Spec.Bootstrap.InitDB
	options.Database, options.Owner = "postgres", "shop"
	options.PostInitSQL = []string{"CREATE TABLE log AS SELECT 'server' AS step"}
	options.PostInitApplicationSQL = []string{"INSERT INTO log VALUES ('application')"}
	fillAndServe(t, p, "init")
	assert.Equal(t, [][]string{{"server"}, {"application"}}, rows(t, p, "postgres", "SELECT step FROM log"))

	const asOwner = "SET SESSION AUTHORIZATION shop"
	rows(t, p, "postgres", asOwner, "CREATE TABLE orders (id int)", "CREATE SCHEMA sales",
		"CREATE FUNCTION unnest(text[]) RETURNS text LANGUAGE sql AS $$SELECT 'hijacked'$$")
	for _, statement := range []string{
		"ALTER DATABASE postgres CONNECTION LIMIT 0", "ALTER DATABASE postgres SET role = shop",
		"ALTER ROLE streaming_replica IN DATABASE postgres RESET ALL",
	} {
		_, err := p.Session(t.Context(), "postgres", nil, asOwner, statement)
		require.ErrorContains(t, err, "SQLSTATE 42501", statement)
	}
	rows(t, p, "postgres", asOwner, "REVOKE CONNECT ON DATABASE postgres FROM PUBLIC")

	// A backup logs in like this, and may read every file.
	rows(t, p, "postgres", "ALTER ROLE streaming_replica LOGIN")
	backup, err := pgconn.Connect(t.Context(), p.PeerConnInfo(p.Host))
	require.NoError(t, err)
	defer backup.Close(t.Context())
	answer, err := postgres.Rows(t.Context(), backup, "SELECT unnest('{honest}'::text[])")
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"honest"}}, answer)
}

func TestAnOptionThatInitdbRefusesIsHopeless(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Spec.Bootstrap.InitDB.Locale = "xx_YY"
	p.WriteInput()
	require.Equal(t, contract.ExitHopeless, p.Do("init"), p.Log())
	assert.Contains(t, p.Log(), "invalid locale")
}

func TestAJobsWALIsLimitedByItsVolume(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Spec.Storage.Size = new(resource.MustParse("1Gi"))
	p.Spec.Bootstrap.InitDB.PostInitSQL = []string{"CREATE TABLE seen AS SELECT current_setting('max_wal_size')"}
	fillAndServe(t, p, "init")
	assert.Equal(t, "128MB", p.Value("TABLE public.seen"))
}

func TestAMessageOfPostgreSQLIsOneRecordAtItsLevel(t *testing.T) {
	p := pgtest.NewPod(t)
	fillAndServe(t, p, "init")
	long := strings.Repeat("x", 100_000)
	statement := "DO $$ BEGIN\n RAISE DEBUG 'fine';\n" +
		" RAISE E'one\\ntwo' USING DETAIL = '" + long + "', HINT = 'h';\nEND $$"
	parameters := map[string]string{"log_min_error_statement": "error", "log_min_messages": "debug1"}
	_, err := p.Session(t.Context(), "postgres", parameters, statement)
	require.ErrorContains(t, err, "one\ntwo")
	logged := func() bool { return strings.Contains(p.Log(), `END $$"}`) }
	require.Eventually(t, logged, pgtest.Patience, 20*time.Millisecond)

	type record struct{ Level, Msg, Detail, Hint, Statement string }
	var records []record
	for line := range strings.Lines(p.Log()) {
		var r record
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		records = append(records, r)
	}
	assert.Subset(t, records, []record{
		{Level: "DEBUG", Msg: "fine"}, {Level: "ERROR", Msg: "one\ntwo", Detail: long, Hint: "h", Statement: statement},
	})
}
