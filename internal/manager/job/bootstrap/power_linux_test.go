package bootstrap

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/disktest"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

const (
	createKept = "CREATE TABLE public.kept AS SELECT n, md5(n::text) FROM generate_series(1, 5000) n"
	// createReplicationRole does what the primary's manager would.
	createReplicationRole = "CREATE ROLE " + contract.ReplicationRole + " LOGIN REPLICATION"
	// checkKept is true if the table has exactly those rows.
	checkKept = "SELECT count(DISTINCT n) = 5000 AND bool_and(md5 = md5(n::text)) FROM public.kept"
)

// mountDisks gives a Pod a disk for its data, one for its WAL, and one for each of those tablespaces.
func mountDisks(p *pgtest.Pod, tablespaces ...string) (data *disktest.Disk) {
	p.MountDisk(contract.WALMount)
	for _, name := range tablespaces {
		p.MountDisk(contract.TablespaceMount(name))
	}
	return p.MountDisk(contract.DataMount)
}

// runThroughCut runs a Job as Kubernetes would: again if it had not succeeded, and never after it has.
func runThroughCut(t *testing.T, cut *pgtest.PowerCut, p *pgtest.Pod, job string) {
	t.Helper()
	p.WriteInput()
	if !cut.Run(p, job) {
		require.Zero(t, p.Do(job), p.Log())
		p.CutPower()
	}
}

// serveKept requires the data to start, and to have the table's rows.
func serveKept(t *testing.T, p *pgtest.Pod, database string) {
	t.Helper()
	serve(t, p)
	require.Equal(t, [][]string{{"t"}}, rows(t, p, database, checkKept))
}

// sourceWithTablespace runs a server that has the table in the tablespace "cold".
func sourceWithTablespace(t *testing.T) *pgtest.Pod {
	t.Helper()
	source := pgtest.NewPod(t)
	source.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	source.Mount(contract.TablespaceMount("cold") + "/data")
	fillAndServe(t, source, "init")
	rows(t, source, "postgres", "CREATE TABLESPACE cold LOCATION '"+source.TablespaceDir("cold")+"'",
		"SET default_tablespace = cold", createKept, createReplicationRole)
	return source
}

func TestPowerCutsDuringAnImport(t *testing.T) {
	disktest.Require(t)
	source := pgtest.NewPod(t)
	fillAndServe(t, source, "init")
	rows(t, source, "postgres", "CREATE DATABASE shop")
	rows(t, source, "shop", createKept)
	pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
		t.Helper()
		p := pgtest.NewPod(t)
		mountDisks(p)
		knowAsOld(p, source)
		p.Spec.Bootstrap.InitDB.Import = &v1alpha1.Import{
			Type:      v1alpha1.ImportMonolith,
			Databases: []string{"shop"},
			Source:    v1alpha1.ImportSource{ExternalCluster: "old"},
		}
		runThroughCut(t, cut, p, "init")
		serveKept(t, p, "shop")
	})
}

func TestPowerCutsDuringAClone(t *testing.T) {
	disktest.Require(t)
	source := sourceWithTablespace(t)
	pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
		t.Helper()
		p := pgtest.NewPod(t)
		mountDisks(p, "cold")
		knowAsOld(p, source)
		p.Spec.Bootstrap = v1alpha1.Bootstrap{PgBaseBackup: &v1alpha1.PgBaseBackup{Source: "old"}}
		runThroughCut(t, cut, p, "pgbasebackup")
		serveKept(t, p, "postgres")
	}, pgtest.BeforeFirst("initdb syncs wal"), pgtest.BeforeLast("manager syncs wal"))
}

func TestPowerCutsDuringAJoin(t *testing.T) {
	disktest.Require(t)
	source := sourceWithTablespace(t)
	pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
		t.Helper()
		p := source.SiblingIn(t, 2)
		mountDisks(p, "cold")
		runThroughCut(t, cut, p, "join-first")
		serveKept(t, p, "postgres")
		require.Equal(t, "t", p.Value("SELECT pg_is_in_recovery()"))
	})
}

func TestPowerCutsDuringARecovery(t *testing.T) {
	disktest.Require(t)
	h := livePast(t)
	h.archiveAllBut(t)
	recoverTo := func(t *testing.T, cut *pgtest.PowerCut, r recovery, to v1alpha1.RecoveryTarget, numbers string) {
		t.Helper()
		r.Spec.Bootstrap = v1alpha1.Bootstrap{Recovery: &v1alpha1.Recovery{Source: serverName, RecoveryTarget: &to}}
		runThroughCut(t, cut, r.Pod, r.job)
		r.requireRows(t, numbers)
		require.Equal(t, "3", r.Value("SELECT timeline_id FROM pg_control_checkpoint()"), "the source has 1 and 2")
	}
	t.Run("from a backup", func(t *testing.T) {
		pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
			t.Helper()
			r := h.fromBackup(t)
			mountDisks(r.Pod)
			recoverTo(t, cut, r, noTarget, "1 2 3 4 5 6")
		})
	})
	t.Run("from a snapshot", func(t *testing.T) {
		pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
			t.Helper()
			r := h.fromBackup(t)
			r.job = "restoresnapshot"
			mountSnapshot(t, r.Pod, h.snapshot)
			// The row 3 is fetched too, and a retry that forgot the target would replay it.
			recoverTo(t, cut, r, at(h.after[2]), "1 2")
		}, pgtest.BeforeLast("postgres syncs wal/pg_wal/#.history"))
	})
}

// mountSnapshot gives a Pod a data volume that was made from a snapshot of a running server, and an empty WAL volume.
func mountSnapshot(t *testing.T, p *pgtest.Pod, snapshot string) *disktest.Disk {
	t.Helper()
	data := mountDisks(p)
	copyDataDir(t, snapshot, p)
	// The copy is pg_basebackup's. A real snapshot has no label in it, and the Job is given that.
	require.NoError(t, os.Remove(p.Path(contract.DataDir, "backup_label")))
	data.Flush()
	label, err := os.ReadFile(filepath.Join(snapshot, "backup_label"))
	require.NoError(t, err)
	p.Env = append(p.Env, contract.EnvVolumeUID+"=copy", envLabel+"="+string(label))
	return data
}

func TestPowerCutsDuringTheRestoreOfASnapshotWithoutAnArchive(t *testing.T) {
	disktest.Require(t)
	source := pgtest.NewPod(t)
	source.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	fillAndServe(t, source, "init")
	rows(t, source, "postgres", createKept, createReplicationRole)
	snapshot := filepath.Join(pgtest.TempDir(t), "data")
	backup := exec.Command(sqltest.PostgresBin(t)+"/pg_basebackup", "--pgdata", snapshot, "--checkpoint=fast",
		"--no-sync", "--dbname", fmt.Sprintf("host=%s port=%d user=postgres sslmode=disable",
			source.Host, source.PostgresPort))
	output, err := testproc.Unprivileged(backup).CombinedOutput()
	require.NoError(t, err, "%s", output)

	t.Run("as a primary whose WAL moves to a volume", func(t *testing.T) {
		pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
			t.Helper()
			p := pgtest.NewPod(t)
			mountSnapshot(t, p, snapshot)
			runThroughCut(t, cut, p, "restoresnapshot")
			serveKept(t, p, "postgres")
		}, pgtest.BeforeFirst("manager syncs data/pgdata/statehook.lineage.statehook-partial"))
	})
	t.Run("as a replica whose WAL volume is empty", func(t *testing.T) {
		pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
			t.Helper()
			p := source.SiblingIn(t, 2)
			data := mountSnapshot(t, p, snapshot)
			require.NoError(t, os.RemoveAll(p.Path(contract.DataDir, "pg_wal")))
			require.NoError(t, os.Symlink(source.Path(contract.WALDir), p.Path(contract.DataDir, "pg_wal")))
			data.Flush()
			runThroughCut(t, cut, p, "restoresnapshot-replica")
			require.DirExists(t, p.Path(contract.DataDir, "pg_wal/archive_status"))
			p.Spec.PostgreSQL.Parameters = map[string]string{"primary_conninfo": p.PeerConnInfo(source.Host)}
			serveKept(t, p, "postgres")
		})
	})
}
