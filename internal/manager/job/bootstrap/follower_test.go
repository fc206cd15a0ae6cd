package bootstrap

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestAReplicaClusterIsClonedWithoutAWrite(t *testing.T) {
	p, source := newPodWithSource(t)
	// As in a data directory of CloudNativePG's.
	source.Write(contract.DataDir+"/postgresql.conf", []byte("include 'override.conf'\n"))
	source.Write(contract.DataDir+"/override.conf", []byte("restore_command = '/controller/manager'\n"))
	p.Spec.Bootstrap = v1alpha1.Bootstrap{PgBaseBackup: &v1alpha1.PgBaseBackup{
		Source: "old", Application: v1alpha1.Application{Database: "absent", Owner: "absent"},
	}}
	p.Spec.ReplicaCluster = &v1alpha1.ReplicaCluster{Source: "old"}
	connInfo := fmt.Sprintf("host=%s port=%d user=postgres sslmode=disable", source.Host, source.PostgresPort)
	p.Spec.PostgreSQL.Parameters = map[string]string{"primary_conninfo": connInfo}
	fillAndServe(t, p, "pgbasebackup")

	rows(t, source, "postgres", "CREATE TABLE later ()")
	awaitTrue(t, p, "SELECT to_regclass('public.later') IS NOT NULL")
	assert.Empty(t, p.Value("SHOW restore_command"))
	assert.Equal(t, "0", p.Value("SELECT count(*) FROM pg_roles WHERE rolname = 'absent'"))
	assert.NotEqual(t, lineageOf(t, source), lineageOf(t, p), "it must not pass for the writer of the source's archive")
}

func lineageOf(t *testing.T, p *pgtest.Pod) string {
	t.Helper()
	lineage, err := os.ReadFile(p.Path(contract.DataDir, barman.LineageFile))
	require.NoError(t, err)
	return string(lineage)
}

func testFollowerFromBackup(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t)
	r := h.fromBackup(t)
	r.Spec.ReplicaCluster = &v1alpha1.ReplicaCluster{Source: serverName}
	require.Zero(t, r.run(noTarget), r.Log())

	// It has no source yet, so it opens with its own WAL alone.
	r.requireRows(t, "")
	assert.Equal(t, "t", r.Value("SELECT pg_is_in_recovery()"))
	r.Stop()
	r.requireToFollow(t, h)
}

func testFollowerFromSnapshot(t *testing.T, h *past) {
	t.Helper()
	r := h.fromSnapshot(t)
	r.Spec.ReplicaCluster = &v1alpha1.ReplicaCluster{Source: serverName}
	require.Zero(t, r.run(noTarget), r.Log())
	r.requireToFollow(t, h)
}

// requireToFollow has the copy replay the source's whole past, which it can only do if it has written nothing.
func (r recovery) requireToFollow(t *testing.T, h *past) {
	t.Helper()
	r.Spec.PostgreSQL.Parameters = map[string]string{"restore_command": "cp " + h.walDir + "/%f %p"}
	serve(t, r.Pod)
	awaitTrue(t, r.Pod, "SELECT count(*) = 6 AND max(n) = 6 AND pg_is_in_recovery() FROM public.t")
}
