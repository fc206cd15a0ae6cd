//go:build e2e

package pods

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

func TestAClusterArchivesToAnObjectStoreAndAnotherRecoversFromIt(t *testing.T) {
	t.Parallel()
	const plugin = "name: barman-cloud.cloudnative-pg.io"
	c := newNamespace(t, "plugin")
	store := fmt.Sprintf(`
apiVersion: statehook.dev/v1alpha1
kind: ObjectStore
metadata: {name: store}
spec:
  configuration: %s
  instanceSidecarConfiguration: {env: [{name: AWS_REGION, value: us-east-1}]}`, startS3(t, c))

	t.Log("The Cluster waits for its ObjectStore")
	c.Apply(t, plainCluster("pg", 1, oneGi,
		"plugins: [{"+plugin+", isWALArchiver: true, parameters: {barmanObjectName: store}}]",
		"serviceAccountTemplate: {metadata: {annotations: {example.com/role: archive}}}"))
	c.AwaitReason(t, clusters, "pg", "ObjectStoreMissing")
	c.Apply(t, store)
	c.AwaitReady(t, clusters, "pg")
	assert.Equal(t, "archive", kube.Await(t, c, mc.ServiceAccounts, "pg").Annotations["example.com/role"])
	pod := kube.Await(t, c, mc.Pods, "pg-1")
	c.Apply(t, backupOfPG("base", "method: plugin, pluginConfiguration: {"+plugin+"}"))
	awaitBackupStatus(t, c, "base")

	t.Log("A change of the ObjectStore's Secret reaches the instance")
	mend := storeKeyIsWrong(t, c)
	mend()

	t.Log("Without its ObjectStore, the Cluster is not Ready and goes on archiving")
	c.Kubectl(t, "delete", "objectstores.statehook.dev/store")
	awaitCondition(t, c, cluster.ConditionReferencesFound, "ObjectStoreMissing", "keeps its last archive")
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE kept AS SELECT 'a row' AS content")
	awaitEmptyQueues(t, c)
	c.Apply(t, store)
	c.AwaitReady(t, clusters, "pg")
	assert.Equal(t, pod.UID, kube.Await(t, c, mc.Pods, "pg-1").UID)

	t.Log("Another Cluster recovers from it")
	c.Apply(t, plainCluster("restored", 1, oneGi, "bootstrap: {recovery: {source: origin}}",
		"externalClusters: [{name: origin, plugin: {"+plugin+
			", parameters: {barmanObjectName: store, serverName: pg}}}]"))
	c.AwaitReady(t, clusters, "restored")
	assert.Equal(t, "a row", mustSQL(t, c, "restored-1", "app", "TABLE kept"))
}
