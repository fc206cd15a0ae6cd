package bootstrap

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/disk"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtest"
)

func TestInitClearsOnlyItsOwnPartialWorkAndThenChangesNothing(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Write(pgpod.DataDir+disk.Partial+"/PG_VERSION", []byte("half done"))
	p.Write(pgpod.DataMount+"/lost+found/file", []byte("not ours"))
	require.Zero(t, p.Do("init"))
	assert.NoDirExists(t, p.Path(pgpod.DataDir+disk.Partial))
	assert.FileExists(t, p.Path(pgpod.DataMount, "lost+found/file"))

	before := p.Snapshot()
	require.Zero(t, p.Do("init"))
	assert.Equal(t, before, p.Snapshot())
}

func TestARepeatedJobRefusesDataWhoseWALVolumeWasReplaced(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Mount(pgpod.WALMount)
	require.Zero(t, p.Do("init"))
	require.Zero(t, p.Do("init"))
	require.NoError(t, os.RemoveAll(p.Path(pgpod.WALDir)))
	before := p.Snapshot()
	assert.Equal(t, 1, p.Do("init"))
	assert.Contains(t, p.Log(), pgpod.WALDir+" is empty, though the data directory needs it")
	assert.Equal(t, before, p.Snapshot())
}

func TestNothingIsMadeOnTopOfOtherData(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Spec.Tablespaces = []v1alpha1.Tablespace{{Name: "cold"}}
	p.WriteInput()
	for _, dir := range []string{pgpod.DataDir, pgpod.WALDir, pgpod.TablespaceMount("cold") + "/data"} {
		p.Write(dir+"/file", []byte("not ours"))
		before := p.Snapshot()
		assert.Equal(t, 1, p.Do("init"))
		assert.Contains(t, p.Log(), dir+" holds files that this Job did not write")
		assert.Equal(t, before, p.Snapshot())
		require.NoError(t, os.RemoveAll(p.Path(dir)))
	}
}

func TestInitdbGetsItsFlagsAndPostInitSQLRunsInOrder(t *testing.T) {
	p := pgtest.NewPod(t)
	secret, configMap := v1alpha1.KeyRef{Name: "s", Key: "sql"}, v1alpha1.KeyRef{Name: "c", Key: "sql"}
	p.Files[pgpod.SecretFile(secret)], p.Files[pgpod.ConfigMapFile(configMap)] = []byte("INSERT INTO log VALUES ('secret')"), []byte("INSERT INTO log VALUES ('configmap')")
	options := p.Spec.Bootstrap.InitDB
	options.DataChecksums, options.Encoding, options.WalSegmentSize = true, "LATIN1", 4
	options.PostInitSQL = []string{"CREATE ROLE early"}
	options.PostInitTemplateSQL = []string{"CREATE TABLE log (step text)", "ALTER TABLE log OWNER TO early", "INSERT INTO log VALUES ('template')"}
	options.PostInitApplicationSQL = []string{"INSERT INTO log VALUES ('inline')"}
	options.PostInitApplicationSQLRefs = v1alpha1.SQLRefs{SecretRefs: []v1alpha1.KeyRef{secret}, ConfigMapRefs: []v1alpha1.KeyRef{configMap}}
	fillAndServe(t, p, "init")
	assert.Equal(t, [][]string{{"on", "LATIN1", "4MB", "template,inline,secret,configmap"}}, rows(t, p, pgtest.AppName,
		"SELECT current_setting('data_checksums'), current_setting('server_encoding'), current_setting('wal_segment_size'), string_agg(step, ',' ORDER BY ctid) FROM log"))
}

func TestAFailedInitNamesTheCauseButNoSecretAndLeavesNoDataDirectory(t *testing.T) {
	p := pgtest.NewPod(t)
	ref := v1alpha1.KeyRef{Name: "s", Key: "sql"}
	p.Files[pgpod.SecretFile(ref)], p.Spec.Bootstrap.InitDB.PostInitSQLRefs.SecretRefs = []byte("hunter2"), []v1alpha1.KeyRef{ref}
	p.WriteInput()
	require.Equal(t, 1, p.Do("init"))
	assert.Contains(t, p.Log(), "postInitSQLRefs.secretRefs[0]: SQLSTATE 42601")
	assert.NotContains(t, p.Log(), "hunter2")
	assert.NoDirExists(t, p.Path(pgpod.DataDir))

	p.Env = []string{pgpod.EnvAppUser + "=other"}
	require.Equal(t, 1, p.Do("init"))
	assert.Contains(t, p.Log(), `the application's Secret has the username \"other\"`)
}
