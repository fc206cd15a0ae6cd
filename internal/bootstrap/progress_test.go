package bootstrap

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtest"
	"github.com/statehook/statehook/internal/pgtext"
	"github.com/statehook/statehook/internal/sqltest"
	"github.com/statehook/statehook/internal/testproc"
)

func writeScript(t *testing.T, p *pgtest.Pod, path, text string) {
	t.Helper()
	p.Write(path, []byte("#!/bin/sh\n"+text))
	require.NoError(t, os.Chmod(p.Path(path), 0o755))
}

// standIn puts a script ahead of any program of that name.
func standIn(t *testing.T, p *pgtest.Pod, program, text string) {
	t.Helper()
	writeScript(t, p, "/bin/"+program, text)
	p.Env = append(p.Env, "PATH="+p.Path("/bin")+":"+sqltest.PostgresBin(t)+":/usr/bin:/bin")
}

// untilPublished is a command that lasts until the Job has published words that match.
func untilPublished(p *pgtest.Pod, pattern string) string {
	return fmt.Sprintf(`timeout 30 sh -c 'until grep -Eq "\"progress\":\"%s\"" %s; do sleep 0.02; done'`, pattern, p.Path("log"))
}

func TestACloneSaysHowMuchItHasCopied(t *testing.T) {
	p, _ := newPodWithSource(t)
	p.Spec.Bootstrap = v1alpha1.Bootstrap{PgBaseBackup: &v1alpha1.PgBaseBackup{Source: "old"}}
	p.WriteInput()
	standIn(t, p, "pg_basebackup", sqltest.PostgresBin(t)+`/pg_basebackup "$@" && `+untilPublished(p, "copied [1-9][0-9] MiB of [1-9][0-9] MiB"))
	require.Zero(t, p.Do("pgbasebackup"), p.Log())
	assert.NotContains(t, p.Log(), "kB (", "the log gets no line for each second")
}

func TestAnImportNamesItsDatabaseAndWhatItHasWritten(t *testing.T) {
	p, source := newPodWithSource(t)
	rows(t, source, "postgres", "CREATE DATABASE shop")
	p.Spec.Bootstrap.InitDB.Import = &v1alpha1.Import{Type: v1alpha1.ImportMonolith, Databases: []string{"shop"}, Source: v1alpha1.ImportSource{ExternalCluster: "old"}}
	p.WriteInput()
	standIn(t, p, "pg_restore", sqltest.PostgresBin(t)+`/pg_restore "$@" && `+untilPublished(p, "importing the database shop .1 of 1.: [1-9][0-9] MiB written"))
	require.Zero(t, p.Do("init"), p.Log())
}

func TestARestoreShowsItsDownloadAndItsReplay(t *testing.T) {
	p, source := newPodWithSource(t)
	first := source.Value("SELECT pg_walfile_name(pg_current_wal_lsn())")
	base := source.Path("base")
	output, err := testproc.Unprivileged(exec.Command(sqltest.PostgresBin(t)+"/pg_basebackup", "--pgdata", base, "--checkpoint=fast", "--no-sync",
		"--dbname", pgtext.ConnInfo(p.Spec.ExternalClusters[0].ConnectionParameters))).CombinedOutput()
	require.NoError(t, err, "%s", output)
	rows(t, source, "postgres", "CREATE TABLE later AS SELECT 7 AS id")
	last := source.Value("SELECT pg_walfile_name(pg_switch_wal())")

	standIn(t, p, "barman-cloud-backup-list", `echo '{"backups_list": [{"backup_id": "b", "status": "DONE", "begin_wal": "`+first+`", "cluster_size": 3221225472,
		"begin_time_iso": "2030-01-01T00:00:00+00:00", "end_time_iso": "2030-01-01T00:00:01+00:00"}]}'`)
	standIn(t, p, "barman-cloud-restore", `for to; do :; done; cp -r `+base+` "$to" && `+untilPublished(p, "downloading the backup b of about 3.0 GiB: [1-9][0-9] MiB written"))
	// The request for what follows the last segment lasts until that one has been published.
	standIn(t, p, "barman-cloud-wal-restore", `shift $(($# - 2))
		case $1 in *.history) exit 1; esac
		if expr "x$1" \> x`+last+` >/dev/null; then `+untilPublished(p, "replaying WAL, at the segment "+last)+` || exit 4; exit 1; fi
		cp `+source.Path(pgpod.DataDir, "pg_wal")+`/$1 "$2"`)
	writeScript(t, p, pgpod.Manager, `shift; exec "$TEST_MANAGER" "$@"`)
	p.Env = append(p.Env, pgpod.EnvRecovery+`={"store": {"destinationPath": "s3://b", "serverName": "old"}}`)
	p.Spec.Bootstrap = v1alpha1.Bootstrap{Recovery: &v1alpha1.Recovery{Source: "old"}}
	fillAndServe(t, p, "restore")
	assert.Equal(t, [][]string{{"7"}}, rows(t, p, "postgres", "SELECT id FROM later"))
}
