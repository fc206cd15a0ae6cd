package bootstrap

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestColdSnapshotsOfAReplicaAreRestoredWithAndWithoutTheArchive(t *testing.T) {
	h := &past{store: pgtest.NewStore(t)}
	primary := pgtest.NewPod(t)
	primary.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	primary.Spec.PostgreSQL.Parameters = map[string]string{
		"archive_mode": "on", "archive_command": h.store.ArchiveCommand(serverName), "wal_keep_size": "64",
	}
	h.store.Admit(primary)
	fillAndServe(t, primary, "init")
	primary.Stop()
	replica := primary.Sibling(2)
	copyDataDir(t, primary.Path(contract.DataDir), replica)
	replica.Write(contract.DataDir+"/"+standbySignal, nil)
	replica.Spec.PostgreSQL.Parameters = map[string]string{
		"primary_conninfo": fmt.Sprintf("host=%s port=%d user=postgres", primary.Host, primary.PostgresPort),
	}
	serve(t, primary)
	serve(t, replica)

	commitAndArchive := func(statement string) {
		rows(t, primary, "postgres", statement, "SELECT pg_switch_wal()")
		awaitTrue(t, primary, "SELECT count(*) = 0 FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'")
	}
	commitAndArchive("CREATE TABLE t AS SELECT 1 AS n")
	rows(t, primary, "postgres", "INSERT INTO t VALUES (2)")
	awaitTrue(t, replica, "SELECT pg_last_wal_replay_lsn() >= '"+primary.Value("SELECT pg_current_wal_lsn()")+"'")
	replica.Stop()

	fromSnapshots := func() recovery {
		p := h.fromBackup(t).Pod
		copyDataDir(t, replica.Path(contract.DataDir), p)
		return recovery{p, "restoresnapshot"}
	}
	alone := fromSnapshots()
	alone.Env = []string{contract.EnvVolumeUID + "=copy"}
	alone.WriteInput()
	require.Zero(t, alone.Do(alone.job), alone.Log())
	alone.requireRows(t, "1 2")
	t.Log("The archive is behind the snapshots")
	fromSnapshots().gives(t, v1alpha1.RecoveryTarget{}, "1 2")
	t.Log("A restore in place asks for no more than that they are consistent")
	fromSnapshots().gives(t, v1alpha1.RecoveryTarget{TargetImmediate: true}, "1 2")
	commitAndArchive("INSERT INTO t VALUES (3)")
	fromSnapshots().gives(t, v1alpha1.RecoveryTarget{}, "1 2 3")
}
