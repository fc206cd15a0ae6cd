package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/plugin/status"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
)

const (
	primaryAnswer = `echo '{"lsn": "0/5000000", "archiver": {"lastWAL": "000000010000000000000004",
  "lastWALTime": "2020-01-02T03:04:05.6+00:00", "waitingWAL": 2}, "streams": [
  {"name": "pg-2", "state": "streaming", "syncState": "quorum", "replayLSN": "0/4E80000", "replayLag": 1.25}]}'`
	replicaAnswer = `echo '{"inRecovery": true, "lsn": "0/4000000", "streaming": false}'`

	nightly = `
---
{apiVersion: statehook.dev/v1alpha1, kind: ScheduledBackup, metadata: {name: nightly, namespace: demo},
  spec: {cluster: {name: pg}, schedule: "0 0 29 2 *", immediate: true, drill: {}}}
---
{apiVersion: statehook.dev/v1alpha1, kind: Backup, metadata: {name: of-another, namespace: demo},
  spec: {cluster: {name: another}}}`
)

func newAnsweringSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t, clusterManifest(withArchive)+nightly)
	s.isPaused = true
	s.write("pg-1", primaryAnswer)
	s.write("pg-2", replicaAnswer)
	s.write("pg-3", replicaAnswer)
	return s
}

func TestStatusShowsInstancesLagArchiveBackupsAndDrills(t *testing.T) {
	t.Parallel()
	s := newAnsweringSite(t)
	screen := s.succeed("status pg --timeout=1m")
	for _, line := range []string{
		`State +Ready\n`,
		`Archive +s3://backups/, working\n`,
		`Last WAL +000000010000000000000004, \S+ ago, 2 waiting\n`,
		`pg-1 +primary +Ready +node +0/5000000 +- +- `,
		`pg-2 +replica +Ready +node +0/4000000 +quorum +1.5 MiB, 1.25s `,
		`pg-3 +replica +Ready +node +0/4000000 +not streaming +16.0 MiB `,
		`nightly-\d+ +barmanObjectStore +completed `,
		`nightly +0 0 29 2 \* +\d+-02-29T00:00:00Z .* passed \S+ ago\n`,
	} {
		assert.Regexp(t, line, screen)
	}
	assert.NotContains(t, screen, "of-another")
	assert.NotContains(t, screen, "Unknown")

	found := decode[status.Status](t, s.succeed("status pg --timeout=1m -o json"))
	assert.True(t, found.Ready)
	assert.Equal(t, uint64(3<<19), *found.Instances[1].LagBytes)
	assert.Empty(t, s.writes)
}

func TestStatusShowsTheOthersWhileThePrimaryAndTheAPIServerHang(t *testing.T) {
	t.Parallel()
	s := newAnsweringSite(t)
	s.write("pg-1", "exec sleep 600")
	s.write("pg-3", "echo 'psql: error: the database system is starting up' >&2; exit 2")
	s.intercept = func(_ http.ResponseWriter, r *http.Request, request string) bool {
		if request == "list backups" {
			<-r.Context().Done()
		}
		return request == "list backups"
	}
	screen := s.succeed("status pg --timeout=3s")
	assert.Regexp(t, `pg-1 +primary +NoAnswer `, screen)
	assert.Regexp(t, `pg-2 +replica `, screen)
	assert.Contains(t, screen, "Ready at the last report, but an instance does not answer")
	assert.Contains(t, screen, "The position of pg-1: no answer within --timeout")
	assert.Contains(t, screen, "The Backups: the API server did not answer in time")
}

func TestStatusNamesMissingRightsAndAnOutdatedStatus(t *testing.T) {
	t.Parallel()
	s := newAnsweringSite(t)
	for _, pod := range []string{"pg-1", "pg-2", "pg-3"} {
		s.write(pod, `echo 'Error from server (Forbidden): User "u" cannot create resource "pods/exec"' >&2; exit 1`)
	}
	s.deny("list scheduledbackups")
	s.ApplyYAML(clusterManifest(withArchive, "postgresUID: 26", "stopDelay: -1"))
	screen := s.succeed("status pg --timeout=1m")
	assert.Regexp(t, `State +Unknown: statehook has not answered for the present spec`, screen)
	assert.Regexp(t, `pg-1 +primary +Ready `, screen)
	assert.Equal(t, 1, strings.Count(screen, "you lack the right to create pods/exec in the namespace demo"), screen)
	assert.Contains(t, screen, "you lack the right to list scheduledbackups.statehook.dev in the namespace demo")

	s.MustSettle()
	screen = s.succeed("status pg --timeout=1m")
	assert.Regexp(t, `State +Stalled \(InvalidSpec\)`, screen)
	assert.Regexp(t, `Awaited or wrong:\n  InvalidSpec: .*stopDelay`, screen)
	assert.Equal(t, "there is no Cluster \"pg\" in the namespace other\n", s.fail("status pg -n other"))
}

func TestPsqlPicksItsInstanceAndPassesArgumentsInputAndExitCode(t *testing.T) {
	t.Parallel()
	s := newSite(t, clusterManifest())
	s.isPaused = true
	for _, pod := range []string{"pg-1", "pg-2", "pg-3"} {
		s.write(pod, `echo `+pod+`; printf '[%s]' "$@"; cat; test "$2" != fail || exit 3`)
	}
	ended := s.execute(t.Context(), strings.NewReader("input"), io.Discard, "psql", "pg", "--", "-n", "-c", "a '$b'")
	assert.Equal(t, outcome{out: "pg-1\n[psql][-n][-c][a '$b']input"}, ended)
	assert.Equal(t, "pg-2\n[psql][app]", s.succeed("psql pg --replica app"))
	assert.Equal(t, outcome{code: 3, out: "pg-3\n[psql][fail]"}, s.run("psql pg --instance 3 -- fail"))
	assert.Contains(t, s.fail("psql pg -c x"), "psql's own flags go after --")
	assert.Contains(t, s.fail("psql pg --instance 4"), "it has pg-1, pg-2, pg-3")

	hooktest.Edit(s.Harness, mc.Pods, "demo", "pg-1", func(pod *corev1.Pod) { pod.Status.Conditions = nil })
	require.Contains(t, s.fail("psql pg"), "has no ready primary", "a replica must not stand in")
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	s := newAnsweringSite(t)
	for line, want := range map[string]string{
		"status ":             "pg\n:4\n",
		"promote pg ":         "pg-1\npg-2\npg-3\n:4\n",
		"promote pg pg-2 ":    ":4\n",
		"fence o":             "on\noff\n:4\n",
		"fence on pg pg-3":    "pg-3\n:4\n",
		"status -n other ":    ":4\n",
		"psql pg --instance ": "pg-1\npg-2\npg-3\n:4\n",
		"why data":            "databaserole/\ndatabase/\n:6\n",
		"why pgsb/":           "pgsb/nightly\n:4\n",
		"status --context ":   "test\n:4\n",
	} {
		args := arguments(append([]string{"/bin/kubectl_complete-statehook"}, strings.Split(line, " ")...))
		assert.Equal(t, want, s.execute(t.Context(), nil, io.Discard, args...).out, line)
	}
}

func TestStatusAndWhyShowAReplicaCluster(t *testing.T) {
	t.Parallel()
	s := newSite(t, clusterManifest("replica: {source: east}", "bootstrap: {pg_basebackup: {source: east}}",
		"externalClusters: [{name: east, connectionParameters: {host: east}}]"))
	s.isPaused = true
	s.write("pg-1", strings.Replace(primaryAnswer, "{", `{"inRecovery": true, `, 1))
	s.write("pg-2", replicaAnswer)
	s.write("pg-3", replicaAnswer)
	screen := s.succeed("status pg --timeout=1m")
	assert.Regexp(t, `Site +Replica, with the source east, streaming, at most about a minute behind\n`, screen)
	assert.Regexp(t, `pg-2 +replica +Ready +node +0/4000000 +quorum +1.5 MiB`, screen)
	assert.Contains(t, s.succeed("why cluster/pg"), "The Cluster streams from east")
}
