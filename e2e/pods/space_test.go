//go:build e2e

package pods

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

const writeSegment = "INSERT INTO kept VALUES (1); SELECT pg_switch_wal()"

func TestFullTheLeastManifestSurvivesTwoGiBOfWAL(t *testing.T) {
	requireNode(t)
	c := newNamespace(t, "least")
	c.Apply(t, "{apiVersion: statehook.dev/v1alpha1, kind: Cluster, metadata: {name: pg}, "+
		"spec: {instances: 3, storage: {size: 1Gi}}}")
	c.AwaitReady(t, clusters, "pg")
	before := runningContainers(t, c)
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE kept (id int); CREATE TABLE churn (filler text)")
	for mustSQL(t, c, "pg-1", "app", "SELECT pg_current_wal_lsn() > '0/84000000'") != "t" {
		mustSQL(t, c, "pg-1", "app",
			"TRUNCATE churn; INSERT INTO churn SELECT repeat('x', 1000) FROM generate_series(1, 40000)")
	}
	c.AwaitReady(t, clusters, "pg")
	require.Equal(t, before, runningContainers(t, c))

	t.Log("A replica that is away for more than a volume of WAL does not stop the primary, and is replaced")
	thaw := freeze(t, managerOf(c, "pg-3").container()...)
	for range 70 {
		mustSQL(t, c, "pg-1", "app", writeSegment)
	}
	thaw()
	c.AwaitGone(t, mc.Claims.Resource, "pg-3")
	c.AwaitReady(t, clusters, "pg")
	assert.Equal(t, "70", mustSQL(t, c, "pg-1", "app", "SELECT count(*) FROM kept"))
}

func TestFullInstancesThatTheArchiveFilledReturnWithIt(t *testing.T) {
	c := newNamespace(t, "filled")
	c.Apply(t, plainCluster("pg", 2, "storage: {size: 300Mi}", "backup: {barmanObjectStore: "+startS3(t, c)+"}"))
	c.AwaitReady(t, clusters, "pg")
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE kept (id int)")
	c.Apply(t, backupOfPG("base", "method: barmanObjectStore"))
	awaitBackupStatus(t, c, "base")

	mend := storeRefuses(t, c)
	for !managerOf(c, "pg-1").isFilledTo(82) {
		mustSQL(t, c, "pg-1", "app", writeSegment)
	}
	awaitCondition(t, c, cluster.ConditionDiskSpace, "VolumeNearlyFull", "WAL that waits for the archive")
	awaitCondition(t, c, cluster.ConditionContinuousArchiving, "ArchivingFailed", "connection refused")
	kube.Eventually(t, func() error {
		if _, err := psql(t, c, "pg-1", "app", writeSegment); err == nil {
			return errors.New("the primary still writes")
		}
		return nil
	})
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", "DiskFull"), "WAL that waits for the archive")

	mend()
	c.AwaitReady(t, clusters, "pg")
	mustSQL(t, c, primaryOf(t, c, "pg"), "app", writeSegment)
	awaitEmptyQueues(t, c)
	c.Apply(t, plainCluster("recovered", 1, oneGi, "bootstrap: {recovery: {backup: {name: base}}}"))
	c.AwaitReady(t, clusters, "recovered")
	const count = "SELECT count(*) FROM kept"
	assert.Equal(t, mustSQL(t, c, primaryOf(t, c, "pg"), "app", count), mustSQL(t, c, "recovered-1", "app", count))
}

func (p process) isFilledTo(percent uint64) bool {
	space, err := disk.SpaceOf(p.path(contract.DataMount))
	return err == nil && space.Exceeds(percent)
}
