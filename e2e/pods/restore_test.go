//go:build e2e

package pods

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/database"
)

// withoutBarman puts a manifest's Clusters on an image that lacks barman-cloud.
func withoutBarman(manifest string) string {
	return strings.ReplaceAll(manifest, image("statehook-postgres:17"), image("statehook-official:17"))
}

// gitRepository is all files of a namespace, for a store that runs in another one.
func gitRepository(storeNamespace, store string, clusterFields ...string) string {
	store = strings.Replace(store, "//s3:", "//s3."+storeNamespace+":", 1)
	plugin := "plugins: [{name: " + v1alpha1.BarmanCloudPlugin +
		", isWALArchiver: true, parameters: {barmanObjectName: store}}]"
	fields := append([]string{oneGi, plugin, "bootstrap: {fromOwnArchive: true}"}, clusterFields...)
	return fmt.Sprintf(`
{apiVersion: v1, kind: Secret, metadata: {name: s3}, stringData: {id: tester, key: %q}}
---
{apiVersion: statehook.dev/v1alpha1, kind: ObjectStore, metadata: {name: store},
  spec: {retentionPolicy: 7d, configuration: %s}}
---
{apiVersion: statehook.dev/v1alpha1, kind: ScheduledBackup, metadata: {name: yearly},
  spec: {cluster: {name: pg}, schedule: "0 0 29 2 *", immediate: true}}
`, s3SecretKey, store) + withoutBarman(plainCluster("pg", 2, fields...)) + databaseManifest("orders", "")
}

func awaitRange(t *testing.T, c *kube.Client) v1alpha1.ClusterStatus {
	t.Helper()
	return kube.Await(t, c, cluster.Type, "pg", func(c *v1alpha1.Cluster) bool {
		return c.Status.LastSuccessfulBackup != nil && c.Status.FirstRecoverabilityPoint != nil
	}).Status
}

func TestFullADeletedNamespaceComesBackFromTheSameFiles(t *testing.T) {
	t.Parallel()
	outside := newNamespace(t, "store")
	// The request for a restore has stayed in the files from an earlier day.
	files := gitRepository(outside.Namespace, startS3(t, outside),
		`restore: {recoveryTarget: {targetTime: "2020-01-02T03:04:05Z"}}`)
	c := newNamespace(t, "git")
	const digest = "SELECT count(*), md5(string_agg(id::text, ' ' ORDER BY id)) FROM rows"
	var written string
	for life := range 3 {
		t.Log("The files are applied, time", life+1)
		c.Apply(t, files)
		c.AwaitReady(t, clusters, "pg")
		c.AwaitReady(t, database.Databases.Resource, "orders")
		startClient(t, c)
		if life == 0 {
			asClient(t, c, "orders-postgres", "CREATE TABLE rows (id uuid DEFAULT gen_random_uuid())")
		} else {
			require.Equal(t, written, asClient(t, c, "orders-postgres", digest))
		}
		awaitRange(t, c)
		asClient(t, c, "orders-postgres", "INSERT INTO rows SELECT FROM generate_series(1, 1000)")
		written = asClient(t, c, "orders-postgres", digest)
		awaitEmptyQueues(t, c)
		if life == 2 {
			break
		}
		require.NoError(t, deleteNamespace(t.Context(), c))
		c.Kubectl(t, "create", "namespace", c.Namespace)
	}
	assert.True(t, strings.HasPrefix(written, "3000|"), written)

	t.Log("The same files in a second namespace are refused while the first Cluster runs")
	rival := newNamespace(t, "rival")
	rival.Apply(t, files)
	assert.Contains(t, rival.AwaitReason(t, clusters, "pg", "JobFailed"), "is in use by a running Cluster")
	c.AwaitReady(t, clusters, "pg")
}

func setRestore(t *testing.T, c *kube.Client, restore string) {
	t.Helper()
	c.Kubectl(t, "patch", theCluster, "--type=json", "--patch", "- {op: add, path: /spec/restore, value: "+restore+"}")
}

func TestFullADroppedTableIsRestoredInPlaceAndThatIsUndone(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "inplace")
	c.Apply(t, withoutBarman(plainCluster("pg", 2, oneGi, "walStorage: {size: 1Gi}",
		"postgresql: {synchronous: {method: any, number: 1}}",
		"backup: {barmanObjectStore: "+startS3(t, c)+"}"))+databaseManifest("orders", ""))
	c.AwaitReady(t, clusters, "pg")
	c.AwaitReady(t, database.Databases.Resource, "orders")
	startClient(t, c)
	// The client keeps these, and the authority that its Pod has mounted.
	uri := string(kube.Await(t, c, mc.Secrets, "pg-app").Data["uri"])
	ordersURI := string(kube.Await(t, c, mc.Secrets, "orders-postgres").Data["uri"])
	run := func(sql string) string { return mustSQL(t, c, "client", uri, sql) }
	requireTables := func(want string) {
		awaitAnswer(t, c, "client", uri,
			"SELECT string_agg(tablename, ' ' ORDER BY tablename) FROM pg_tables WHERE schemaname = 'public'", want)
		awaitAnswer(t, c, "client", ordersURI, "SELECT current_user", "orders")
		c.AwaitReady(t, database.Databases.Resource, "orders")
	}

	asClient(t, c, "pg-app", "CREATE TABLE old AS SELECT")
	c.Apply(t, backupOfPG("base", "method: barmanObjectStore"))
	assert.Equal(t, "pg-2", awaitBackupStatus(t, c, "base").Instance)
	run("CREATE TABLE precious AS SELECT generate_series(1, 1000) AS id")
	target := fmt.Sprintf("recoveryTarget: {targetTime: %q}", run("SELECT clock_timestamp()"))
	run("DROP TABLE precious")
	run("CREATE TABLE since AS SELECT")

	t.Log("The old instances serve, and even change roles, while the restore waits for a store that hangs")
	mend := storeHangs(t, c)
	setRestore(t, c, "{"+target+"}")
	kube.Await(t, c, mc.Jobs, "pg-101-full-recovery")
	askForSwitchover(t, c, "pg-2")
	awaitAnswer(t, c, "pg-2", "postgres", "SELECT pg_is_in_recovery()", "f")
	requireTables("old since")
	mend()
	c.AwaitReady(t, clusters, "pg")
	requireTables("old precious")
	assert.Equal(t, "500500", run("SELECT sum(id) FROM precious"))
	run("CREATE TABLE restored AS SELECT")
	assert.Equal(t, []string{"pg-1", "pg-1-wal", "pg-2", "pg-2-wal"}, awaitRange(t, c).KeptPVC)

	t.Log("The restore is undone")
	setRestore(t, c, "{undo: true, "+target+"}")
	c.AwaitReady(t, clusters, "pg")
	requireTables("old since")
	run("CREATE TABLE undone AS SELECT")
	c.Kubectl(t, "delete", "pvc", "-l", "statehook.dev/kept=pg")
	c.AwaitReady(t, clusters, "pg")

	t.Log("The archive leads to the data that serves")
	awaitEmptyQueues(t, c)
	c.Apply(t, withoutBarman(plainCluster("copy", 1, oneGi, "bootstrap: {recovery: {backup: {name: base}}}")))
	c.AwaitReady(t, clusters, "copy")
	assert.Equal(t, "t|t|f", mustSQL(t, c, "copy-1", "app", "SELECT to_regclass('since') IS NOT NULL, "+
		"to_regclass('undone') IS NOT NULL, to_regclass('restored') IS NOT NULL"))

	t.Log("A restore to a Backup gives the data as it was at its end")
	setRestore(t, c, "{backup: {name: base}}")
	c.AwaitReady(t, clusters, "pg")
	requireTables("old")
}

func TestFullARestoreInPlaceStartsFromSnapshots(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "inplace")
	c.Apply(t, withoutBarman(plainCluster("pg", 2, oneGi, "backup: {barmanObjectStore: "+startS3(t, c)+"}")))
	c.AwaitReady(t, clusters, "pg")
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE rows AS SELECT 1 AS id")
	c.Apply(t, backupOfPG("before", "method: volumeSnapshot"))
	awaitBackupStatus(t, c, "before")
	mustSQL(t, c, "pg-1", "app", "INSERT INTO rows VALUES (10)")
	moment := mustSQL(t, c, "pg-1", "app", "SELECT clock_timestamp()")
	mustSQL(t, c, "pg-1", "app", "INSERT INTO rows VALUES (100)")
	c.Apply(t, backupOfPG("after", "method: volumeSnapshot"))
	awaitBackupStatus(t, c, "after")

	setRestore(t, c, fmt.Sprintf("{backup: {name: before}, recoveryTarget: {targetTime: %q}}", moment))
	c.AwaitReady(t, clusters, "pg")
	awaitAnswer(t, c, "pg-102", "app", "SELECT sum(id) FROM rows", "11")

	t.Log("A further replica is not made from the snapshot that the restore has left behind")
	c.Kubectl(t, "scale", theCluster, "--replicas=3")
	c.AwaitReady(t, clusters, "pg")
	awaitAnswer(t, c, "pg-103", "app", "SELECT sum(id) FROM rows", "11")
}
