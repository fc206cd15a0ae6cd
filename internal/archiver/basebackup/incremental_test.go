package basebackup

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/archiver/replication"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

func TestAChainOfIncrementalBackupsIsRestored(t *testing.T) {
	bin := sqltest.NewestPostgresBin(t)
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	d := newDatabase(t, bin, map[string]string{"summarize_wal": "on"})
	d.Mount("/dropped")
	execute(t, d.Pod, "CREATE TABLESPACE dropped LOCATION '"+d.Path("dropped")+"'",
		"CREATE TABLE public.gone TABLESPACE dropped AS SELECT 1",
		// This is more than pg_combinebackup gets at a time.
		"CREATE TABLE public.large (n int, filler text) WITH (fillfactor = 10)",
		"INSERT INTO public.large SELECT generate_series(1, 9000), repeat('x', 700)", "VACUUM FREEZE")
	request := d.request()
	request.Incremental = true
	full := take(t, d.settings(), request)
	assert.Equal(t, "the store has no backup to build on", full.WhyFull)

	execute(t, d.Pod, "DROP TABLE public.gone", "DROP TABLESPACE dropped",
		"UPDATE public.here SET n = -n WHERE n < 100",
		"DELETE FROM public.there WHERE n > 20000", "VACUUM public.there")
	first := take(t, d.settings(), request)
	atFirst := content(d.Pod)
	assert.Equal(t, full.Backup.ID, first.Backup.ParentID)
	assert.Empty(t, first.WhyFull)
	assert.Empty(t, d.store.keys(t, fullPrefix+first.Backup.ID), "barman-cloud must not see it")

	execute(t, d.Pod, "INSERT INTO public.there SELECT generate_series(1, 5000)", "VACUUM FULL public.here")
	second := take(t, d.settings(), request)
	assert.Equal(t, first.Backup.ID, second.Backup.ParentID)
	all, err := readCatalog(t.Context(), d.store)
	require.NoError(t, err)
	assert.Less(t, all[second.Backup.ID].info.extras.FileBytes, second.Backup.Size/5)
	assert.Equal(t, atFirst, d.recovered(t, first.Backup.ID))

	p := d.Sibling(8)
	var runs int
	require.NoError(t, Restore(t.Context(), d.store, restoreInto(p, second.Backup.ID), func(p protocol.Progress) {
		if p.Finished == protocol.AllObjects {
			runs++
		}
	}))
	assert.Greater(t, runs, 1)
	assert.NoDirExists(t, p.Path(contract.DataDir, workDirName))
	assert.NoDirExists(t, p.Path("space", workDirName))
	changes, err := findChangedFiles(tree{dataDirOID: p.Path(contract.DataDir), 1: p.Path("space")})
	require.NoError(t, err)
	assert.Empty(t, changes)
	assert.Equal(t, content(d.Pod), d.recoveredIn(t, p))
	output, err := exec.Command(filepath.Join(bin, "pg_checksums"), p.Path(contract.DataDir)).CombinedOutput()
	require.NoError(t, err, "%s", output)

	t.Log("Without its summaries, PostgreSQL refuses")
	execute(t, d.Pod, "CHECKPOINT")
	awaitTrue(t, d.Pod,
		"SELECT summarized_lsn >= (pg_control_checkpoint()).redo_lsn FROM pg_get_wal_summarizer_state()")
	summaries, err := filepath.Glob(d.Path(contract.DataDir, "pg_wal/summaries/*"))
	require.NoError(t, err)
	for _, summary := range summaries {
		require.NoError(t, os.Remove(summary))
	}
	anew := take(t, d.settings(), request)
	assert.Empty(t, anew.Backup.ParentID)
	assert.Contains(t, anew.WhyFull, "PostgreSQL cannot build on the backup "+second.Backup.ID+": WAL summaries")

	t.Log("A backup is listed only with all that it builds on")
	missing := incrementalPrefix + first.Backup.ID + "/data.tar"
	require.NoError(t, d.store.Delete(t.Context(), missing))
	assert.Equal(t, []string{full.Backup.ID, anew.Backup.ID}, d.store.listed(t))
	err = Restore(t.Context(), d.store, restoreInto(d.Sibling(7), second.Backup.ID), ignore)
	require.EqualError(t, err, "the object "+missing+" is missing")

	t.Log("A damaged manifest does not keep later backups from being taken")
	key := fullPrefix + anew.Backup.ID + "/" + manifestName
	d.store.write(t, key, flipByte(d.store.read(t, key), 1000))
	assert.Contains(t, take(t, d.settings(), request).WhyFull, key+" is damaged")
}

func TestWhichBackupAnIncrementalOneBuildsOn(t *testing.T) {
	server := replication.Facts{System: "7", Version: 170002, Timeline: 2, SummarizesWAL: true}
	good := sketch{id: "a", day: 1, timeline: 2}
	long := []sketch{{id: "0", timeline: 2}}
	for n := range maxIncrementals {
		long = append(long, sketch{id: fmt.Sprint(n + 1), parent: fmt.Sprint(n), day: n + 1, timeline: 2})
	}
	for want, backups := range map[string][]sketch{
		"b":                                 {good, {id: "b", parent: "a", day: 2, timeline: 2}},
		"a":                                 {good, {id: "b", day: 2}, {id: "c", parent: "x", day: 3, timeline: 2}},
		"29":                                long[:maxIncrementals],
		"30 incremental backups":            long,
		"no backup of the present timeline": {{id: "a", timeline: 1}},
		"has no manifest":                   {good, {id: "b", day: 2, timeline: 2, isBarmans: true}},
		"more than half":                    {good, {id: "b", parent: "a", day: 2, timeline: 2, fileBytes: 1 << 30}},
	} {
		parent, whyNone := chooseParent(sketchCatalog(t, backups), server)
		if parent != nil {
			assert.Equal(t, want, parent.id)
		} else {
			assert.Contains(t, whyNone, want)
			assert.Greater(t, len(want), 2, whyNone)
		}
	}
	all := sketchCatalog(t, []sketch{good})
	for want, server := range map[string]replication.Facts{
		"PostgreSQL 16 has no incremental backups": {System: "7", Version: 160009, Timeline: 2},
		"the parameter summarize_wal is off":       {System: "7", Version: 170002, Timeline: 2},
		"the store has no backup to build on":      {System: "8", Version: 170002, Timeline: 2, SummarizesWAL: true},
	} {
		_, whyNone := chooseParent(all, server)
		assert.Equal(t, want, whyNone)
	}
}
