package instance

import (
	"encoding/json"
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/sqltest"
	"github.com/statehook/statehook/internal/testproc"
)

func runningPod(t *testing.T) *pod {
	t.Helper()
	p := newPod(t)
	require.Zero(t, p.initialize())
	require.Empty(t, p.run())
	return p
}

const startTime = "SELECT pg_postmaster_start_time()"

func TestDataOutlivesAStopACrashAndNewVolumes(t *testing.T) {
	p := runningPod(t)
	assert.Equal(t, http.StatusOK, p.probe("/readyz"))
	require.NoError(t, sqltest.Login(p.uri(firstPassword), "CREATE TABLE kept AS SELECT 1 AS id"))
	sqltest.Session(t, p.uri(firstPassword), "BEGIN")
	p.stop()
	assert.FileExists(t, p.path("released"))
	assert.False(t, p.awaitReport(func(Report) bool { return true }).Primary)
	for line := range strings.Lines(p.log()) {
		assert.True(t, json.Valid([]byte(line)), line)
	}
	assert.Contains(t, p.log(), `"msg":"database system is shut down","logger":"postgres","severity":"LOG"`)

	p.spec.Tablespaces = []v1alpha1.Tablespace{{Name: "Cold$1"}}
	p.writeInput()
	p.mount(pgpod.WALMount, pgpod.TablespaceMount("Cold$1"))
	require.NoError(t, os.Chmod(p.path(pgpod.DataDir), 0o770))
	require.Empty(t, p.run())
	require.NoError(t, sqltest.Login(p.uri(firstPassword), `ALTER TABLE kept SET TABLESPACE "Cold$1"`, "INSERT INTO kept VALUES (2)"))
	assert.True(t, hasContent(p.path(pgpod.WALDir)))

	postmaster, err := strconv.Atoi(p.value("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)"))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(postmaster, syscall.SIGQUIT))
	assert.Equal(t, 1, p.wait(), "the container ends with PostgreSQL")
	require.Empty(t, p.run())
	require.NoError(t, sqltest.Login(p.uri(firstPassword), "SELECT 1 / (sum(id) = 3)::int FROM kept"))
}

func TestPasswordCertificateAndSettingsAreReloaded(t *testing.T) {
	const text = "it's \\ \"text\"\nport = 1 # $x"
	p := runningPod(t)
	started := p.value(startTime)

	p.files.Password = []byte("second-password")
	p.issueCertificate()
	p.spec.PostgreSQL = v1alpha1.PostgreSQL{
		Parameters: map[string]string{"app.text": text, "log_statement": "all"},
		PgHBA:      []string{"hostnossl all all all reject"},
	}
	require.Empty(t, p.apply())
	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.NoError(t, sqltest.Login(p.uri("second-password"))) }, patience, 20*time.Millisecond)
	require.ErrorContains(t, sqltest.Login(p.uri(firstPassword)), "28P01")
	require.ErrorContains(t, sqltest.Login(strings.Replace(p.uri("second-password"), "verify-ca&sslrootcert", "disable&application_name", 1)), "rejects connection")
	assert.Equal(t, text, p.value("SHOW app.text"))
	assert.Equal(t, started, p.value(startTime))

	p.files.Password = []byte("third-password\n")
	assert.Contains(t, p.apply(), "keeps its old password")
	require.NoError(t, sqltest.Login(p.uri("second-password")))
	assert.NotContains(t, p.log(), "-password")
	assert.NotContains(t, p.log(), "SCRAM-SHA-256$")
}

func TestABadSettingIsReportedAndCausesNoOutage(t *testing.T) {
	p := runningPod(t)
	p.spec.PostgreSQL.Parameters = map[string]string{"max_connections": "33"}
	require.Empty(t, p.apply())
	require.Equal(t, "33", p.value("SHOW max_connections"), "this one needs a restart")

	started := p.value(startTime)
	for cause, settings := range map[string]v1alpha1.PostgreSQL{
		`invalid value for parameter "work_mem"`:         {Parameters: map[string]string{"work_mem": "plenty"}},
		`unrecognized configuration parameter "wrk_mem"`: {Parameters: map[string]string{"wrk_mem": "8MB"}},
		`pg_hba[1]: invalid authentication method`:       {PgHBA: []string{"# fine", "host all all all sesame"}},
	} {
		p.spec.PostgreSQL = settings
		assert.Contains(t, p.apply(), cause)
		assert.Equal(t, started, p.value(startTime))
	}

	for name, cause := range map[string]string{"ssl_ciphers": "could not set the cipher list", "session_preload_libraries": `could not access file "misspelt"`} {
		p.spec.PostgreSQL = v1alpha1.PostgreSQL{Parameters: map[string]string{name: "misspelt"}}
		assert.Contains(t, p.apply(), cause, "a reload would have accepted this")
		require.NoError(t, sqltest.Login(p.uri(firstPassword)))
	}

	p.spec.PostgreSQL = v1alpha1.PostgreSQL{Parameters: map[string]string{"shared_preload_libraries": "absent"}}
	assert.Contains(t, p.apply(), `could not access file "absent"`)
	p.stop()
	assert.Contains(t, p.run(), `could not access file "absent"`, "the next Pod falls back as well")
	assert.Equal(t, "33", p.value("SHOW max_connections"))
	assert.Equal(t, http.StatusOK, p.probe("/readyz"))

	p.spec.PostgreSQL = v1alpha1.PostgreSQL{}
	require.Empty(t, p.apply())
	assert.Equal(t, "100", p.value("SHOW max_connections"))
}

func TestPostgresRunsOnlyWithTheLease(t *testing.T) {
	p := newPod(t)
	require.Zero(t, p.initialize())
	p.write("/holder", []byte("pg-2"))
	p.start("run")
	waiting := p.awaitReport(func(Report) bool { return true })
	assert.Equal(t, Report{Problem: "PostgreSQL starts once the Lease is taken: the Lease is held by pg-2"}, waiting)
	assert.Equal(t, []int{200, 503, 503}, []int{p.probe("/healthz"), p.probe("/startupz"), p.probe("/readyz")})
	require.Error(t, p.ping(t.Context()))

	p.write("/holder", nil)
	require.Empty(t, p.awaitApplied())
	assert.Equal(t, http.StatusOK, p.probe("/startupz"))

	p.write("/holder", []byte("pg-2"))
	assert.Equal(t, 1, p.wait())
	require.Error(t, p.ping(t.Context()))
	assert.False(t, p.awaitReport(func(Report) bool { return true }).Primary)
	assert.NoFileExists(t, p.path("released"))
}

func TestASecondPodWaitsForTheVolume(t *testing.T) {
	p := newPod(t)
	lock, err := lockVolume(t.Context(), p.path(pgpod.DataMount))
	require.NoError(t, err)
	require.NoError(t, testproc.HandOver(lock.Name()))
	p.start("init")
	require.Eventually(t, func() bool { return strings.Contains(p.log(), "waiting for another Pod") }, patience, 20*time.Millisecond)
	assert.NoDirExists(t, p.path(pgpod.DataDir+partial))
	require.NoError(t, lock.Close())
	assert.Zero(t, p.wait())
}
